"""What passes between the flash controller, the firmware and the board."""

from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

#: The chip's pins, as seen by the controller. Each output comes straight from a register and
#: ``dq_i`` goes straight into one, so a board adds only its pads.
FlashPins = wiring.Signature(
    {
        "cs_n": Out(1, init=1),
        "sck": Out(1),
        "dq_o": Out(4),
        "dq_oe": Out(4),
        "dq_i": In(4),
    }
)


class Command(data.Struct):
    """One step of a raw frame: select the chip and exchange ``byte``, or else deselect it."""

    byte: 8
    deselect: 1
