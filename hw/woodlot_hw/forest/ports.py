"""What passes between the engine and the blocks around it."""

import enum
from typing import Any

from amaranth import Cat, Const, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..format.image import TABLE_BITS, Section
from ..format.nodes import CODE_BITS, OUTPUT_BITS, SCORE_BITS, WORD_BITS

FLASH_ADDRESS_BITS = 24
#: In a load of ``Section.NODES``, the lane is the part of the index above this many bits.
LANE_SHIFT = 16
#: Enough to count the words of a lane that are on chip.
RESIDENT_BITS = LANE_SHIFT + 1
SLOT_BITS = 2
#: The most samples in flight.
SLOTS = 1 << SLOT_BITS


class Schedule(enum.IntEnum):
    """Which trees are walked, in what order. The label is the same under all three."""

    BEST_FIRST = 0
    ROUNDS = 1
    ALL = 2


class TableWord(data.Struct):
    """One word of an image, on its way into the engine."""

    word: WORD_BITS
    index: 20
    section: TABLE_BITS


class Options(data.Struct):
    """How to run. Change these only while the engine is idle."""

    schedule: Schedule
    #: Start a tree only when the last has ended, exactly as the golden model does.
    serial: 1
    #: Follow each answer with the scores. They are complete only under ``Schedule.ALL``.
    scores: 1
    #: Words of each lane that were loaded. It must cover the directory; the rest come from flash.
    resident: RESIDENT_BITS
    #: The flash address of ``Section.NODES``.
    nodes_address: FLASH_ADDRESS_BITS


class Answer(data.Struct):
    """The output with the highest score, the lowest of them in a tie."""

    label: OUTPUT_BITS
    #: A walk left the image: it is damaged, and the label means nothing.
    fault: 1


class Score(data.Struct):
    """One output's score. ``last`` marks the end of a sample's."""

    score: SCORE_BITS
    last: 1


class Readings(data.Struct):
    """What the latest sample took. It holds from its answer until the next sample's first value.

    The figures belong to one sample only if no other was in flight beside it.
    """

    #: From the last value entering to the answer being valid.
    cycles: 32
    #: From the first value entering to the answer being valid.
    total_cycles: 32
    #: From the first node being read to the last vote.
    walk_cycles: 32
    #: Trees started.
    trees: 32
    #: Decision nodes visited.
    visits: 32
    flash_bytes: 32


#: Loads a model, a word in any cycle.
Load = wiring.Signature({"valid": Out(1), "payload": Out(TableWord)})

#: Reads flash in bursts, as seen by the reader. A pulse on ``start`` ends any burst and begins one
#: at ``address``; a pulse on ``stop`` only ends it. From the next cycle on, no byte of the old
#: burst appears on ``data``.
FlashReads = wiring.Signature(
    {
        "start": Out(1),
        "address": Out(FLASH_ADDRESS_BITS),
        "stop": Out(1),
        "data": In(stream.Signature(8)),
    }
)

#: What the SoC sees of an engine, or of a detector in its place.
EnginePorts = wiring.Signature(
    {
        "load": In(Load),
        "options": In(Options),
        "values": In(stream.Signature(CODE_BITS)),
        "answers": Out(stream.Signature(Answer)),
        "scores": Out(stream.Signature(Score)),
        "flash": Out(FlashReads),
        "readings": Out(Readings),
        "idle": Out(1),
    }
)

#: Asks a feature source which way a split goes, as seen by the walker. There is a question in
#: every cycle, and ``left`` answers it the source's ``latency`` cycles later.
Query = wiring.Signature(
    {
        "slot": Out(SLOT_BITS),
        "group": Out(OUTPUT_BITS),
        "column": Out(14),
        "threshold": Out(CODE_BITS),
        "left": In(1),
    }
)


def in_slot(slot: Any, index: Any, bits: int) -> Value:
    """The address of a slot's entry in a memory of ``2 ** bits`` entries that the slots share.

    The slot's bits go on top in reverse, so the same wiring serves one, two or four slots.
    """
    return index[:bits] | Cat(Const(0, bits - SLOT_BITS), slot[::-1])


def loading(load: Any, section: Section) -> Any:
    """Whether ``load`` carries a word of this section."""
    return load.valid & (load.payload.section == section)


def loaded_as(load: Any, record: Any) -> Any:
    """The word that ``load`` carries, seen as this record."""
    return record(load.payload.word[: record.as_shape().size])
