"""The core's streams. Each carries packets, as AXI4-Stream does."""

from amaranth.lib import data, stream

from ..format.nodes import CODE_BITS

BEAT_BITS = 64
#: Stands for the label of a sample that has no answer.
NO_LABEL = (1 << BEAT_BITS) - 1


def packets(bits: int) -> stream.Signature:
    """A stream of ``data`` of this width, in which ``last`` ends a packet."""
    return stream.Signature(data.StructLayout({"data": bits, "last": 1}))


#: Each beat is a ``TableWord``.
Models = packets(BEAT_BITS)
Samples = packets(CODE_BITS)
Answers = packets(BEAT_BITS)
