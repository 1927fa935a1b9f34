"""The core's streams. Each carries packets, as AXI4-Stream does."""

from amaranth.lib import data, stream

from ..forest.ports import LANE_SHIFT
from ..format.nodes import CODE_BITS, LANES, WORD_BITS

BEAT_BITS = 64
#: Stands for the label of a sample that has no answer.
NO_LABEL = (1 << BEAT_BITS) - 1


class ModelWord(data.Struct):
    """One beat of a model's packet: word ``index`` of one of the image's sections."""

    word: WORD_BITS
    index: LANE_SHIFT + (LANES - 1).bit_length()
    section: 4


def packets(bits: int) -> stream.Signature:
    """A stream of ``data`` of this width, in which ``last`` ends a packet."""
    return stream.Signature(data.StructLayout({"data": bits, "last": 1}))


Models = packets(BEAT_BITS)
Samples = packets(CODE_BITS)
Answers = packets(BEAT_BITS)
