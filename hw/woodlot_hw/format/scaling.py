"""``Section.SCALING``: a :class:`ScalingHeader`, then a :class:`ChannelScale` per channel.

A reading becomes the code ``floor(reading * 2 ** shift) + offset``, saturated to 16 bits: for an
integer reading, one shift and one addition.

A recording of ``length`` frames is then cut into ``frames`` equal parts. Counting each of its
frames ``frames`` times over, a part is ``length`` codes in a row, and its value is
``(their sum + length // 2) // length``.
"""

from amaranth import signed
from amaranth.lib import data

MAX_READINGS = 0xFFFF


class ScalingHeader(data.Struct):
    """The shape of what goes in and of what comes out."""

    #: Values in a frame as the sensor gives it.
    readings: 16
    #: How many of them the model uses.
    channels: 8
    frames: 8


class ChannelScale(data.Struct):
    """Where a channel comes from and how it is scaled."""

    reading: 16
    shift: signed(16)
    offset: signed(64)
