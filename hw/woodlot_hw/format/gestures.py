"""What the trees of a gesture model can ask about a recording, and the tables that align it."""

import enum

from amaranth import signed
from amaranth.lib import data

MAX_CHANNELS = 96
MAX_FRAMES = 32
MAX_TEMPLATES = 32
#: A recording takes ``channels * (frames + SUMMARY_ROWS)`` of these on chip.
FEATURE_WORDS = 2048
SUMMARY_ROWS = 2

GUIDES = 8
GUIDE_BITS = 8
#: Guide weights are fixed-point numbers with this many fraction bits.
WEIGHT_SHIFT = 16
#: ``Section.RECIPROCAL`` is two to this power, divided by the number of frames.
RECIPROCAL_SHIFT = 17
#: Added to a signed feature to make it a code.
MIDDLE = 1 << 15
#: A change is measured from this many frames before the span.
CHANGE_LAG = 2
#: Deviation and RMS are floating-point codes of their squares, with this many fraction bits.
MANTISSA_BITS = 10


class View(enum.IntEnum):
    """How a channel is seen. A *span* is the run of frames matched to one template frame."""

    #: The mean over the span, rounded up.
    MEAN = 0
    #: That mean, less the channel's mean over the recording, plus ``MIDDLE``.
    CENTRED = 1
    #: Half the code at the span's end, less half the code ``CHANGE_LAG`` frames before its start,
    #: plus ``MIDDLE``.
    CHANGE = 2
    #: A :class:`Summary` of the whole recording, named by the ``frame`` field.
    SUMMARY = 3


class Summary(enum.IntEnum):
    """The five statistics. The ``MEAN`` of channel ``channels + k`` is template k's DTW cost."""

    MINIMUM = 0
    MAXIMUM = 1
    DEVIATION = 2
    RMS = 3
    MEAN = 4


class GestureColumn(data.Struct):
    """``Split.column`` of a gesture model. A tree of group k sees the spans of template k."""

    channel: 7
    frame: 5
    view: View


class Alignment(data.Struct):
    """The word of ``Section.ALIGNMENT``."""

    channels: 7
    frames: 6
    templates: 6
    #: A frame is matched at most this far from its own place; zero turns warping off.
    band: 5
    #: The cost of a step that repeats a frame of the recording or of the template.
    penalty: 10


class WeightPair(data.Struct):
    """``Section.WEIGHTS``, word ``channel * 4 + n``: its weights in guides 2n and 2n + 1."""

    weights: data.ArrayLayout(signed(16), 2)


class TemplateHalf(data.Struct):
    """``Section.TEMPLATES``, word ``(template * MAX_FRAMES + frame) * 2 + n``: guides 4n and on."""

    guides: data.ArrayLayout(GUIDE_BITS, 4)
