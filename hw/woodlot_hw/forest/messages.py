"""What the blocks of the engine say to one another."""

from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..format.nodes import (
    ADDRESS_BITS,
    LANES,
    MAX_TREES,
    OUTPUT_BITS,
    REACH_BITS,
    SCORE_BITS,
    TOTAL_REACH_BITS,
    VALUE_BITS,
    WORD_BITS,
)
from .config import EngineConfig
from .ports import SLOT_BITS


class Order(data.Struct):
    """Start trees of a slot's group; or, with ``wipe``, zero the slot's entry for that output."""

    valid: 1
    wipe: 1
    slot: SLOT_BITS
    group: OUTPUT_BITS


class Start(data.Struct):
    """An order for one walker. ``tree`` counts that walker's own trees."""

    order: Order
    tree: range(MAX_TREES)


class Credit(data.Struct):
    """A leaf's value for an output. The reach of the tree's group is spent when the tree ends."""

    adds: 1
    ends: 1
    wipe: 1
    slot: SLOT_BITS
    output: OUTPUT_BITS
    value: VALUE_BITS
    group: OUTPUT_BITS
    reach: REACH_BITS


class Bounds(data.Struct):
    """What one output's score is at least and at most. A *pass* gives each output in turn."""

    valid: 1
    first: 1
    last: 1
    #: None of the slot's trees has been under way since these bounds were read.
    quiet: 1
    slot: SLOT_BITS
    output: OUTPUT_BITS
    low: SCORE_BITS
    high: SCORE_BITS


class Verdict(data.Struct):
    """A slot's answer is certain."""

    valid: 1
    slot: SLOT_BITS
    label: OUTPUT_BITS


def walk_layout(config: EngineConfig) -> data.StructLayout:
    """One tree's walk for one sample: where it is, and whose it is."""
    return data.StructLayout(
        {
            # The bit to spare catches a link that runs off the end of a lane.
            "address": (ADDRESS_BITS if config.flash else config.lane_words.bit_length() - 1) + 1,
            # Which of the walker's lanes.
            "lane": range(LANES // config.walkers),
            "slot": SLOT_BITS,
            "group": OUTPUT_BITS,
            "reach": REACH_BITS,
        }
    )


#: Reads a ledger, as seen by the reader. The figures follow one cycle after the entries.
LedgerRead = wiring.Signature(
    {
        "output_entry": Out(OUTPUT_BITS),
        "group_entry": Out(OUTPUT_BITS),
        "earned": In(SCORE_BITS),
        "spent": In(TOTAL_REACH_BITS),
    }
)

#: Asks for a word that is not on chip, as seen by the walker. ``wants`` stays high until
#: ``arrives``, unless the sample is answered first. ``holds`` stays high until the tree ends, and
#: then falls for at least a cycle; ``word`` is steady until the walker next wants one.
Fetch = wiring.Signature(
    {
        "holds": Out(1),
        "wants": Out(1),
        "lane": Out(range(LANES)),
        "address": Out(ADDRESS_BITS + 1),
        "arrives": In(1),
        "word": In(WORD_BITS),
    }
)
