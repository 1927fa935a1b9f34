"""One walker's copy of the samples, in an engine built with alignment."""

import enum
from typing import Any

from amaranth import Array, Cat, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In
from amaranth.utils import exact_log2

from ..forest.ports import Query, in_slot
from ..format.gestures import (
    CHANGE_LAG,
    FEATURE_WORDS,
    MAX_FRAMES,
    MAX_TEMPLATES,
    MIDDLE,
    SUMMARY_ROWS,
    GestureColumn,
    Summary,
    View,
)
from ..format.nodes import CODE_BITS, MAX_COLUMNS, MISSING, PlainColumn
from ..pipeline import delayed, peek, read, write
from .ports import (
    ADDRESS_BITS,
    CHANNEL_BITS,
    FRAME_BITS,
    TEMPLATE_BITS,
    TOTAL_BITS,
    FeatureWord,
    MeanWrite,
    Span,
    WordWrite,
    span_writes,
)
from .tables import has_block_tables, table


class Part(enum.IntEnum):
    """The part of a :class:`~.ports.FeatureWord` that a query is about."""

    EVEN = 0
    ODD = 1
    TOTAL = 2
    HALF = 3


class Lookup(wiring.Component):
    """Answer a query of either kind in every cycle, ``latency(aligners)`` cycles later.

    Every query becomes ``late - early <= limit * count``, where ``late`` and ``early`` come from
    the two ports of one block RAM or are zero. So a mean over a span needs no divider.

    A query sees the ``writes`` made up to its own cycle, and the ``mean`` and ``spans`` made before
    it. A write borrows a port: plain queries need only the second, so the first is free for the
    next sample.
    """

    @staticmethod
    def latency(aligners: int) -> int:
        """Tables in block RAM need a cycle more, for their output registers."""
        return 5 + has_block_tables(aligners)

    def __init__(self, aligners: int) -> None:
        self._aligners = aligners
        super().__init__(
            {
                "query": In(Query),
                "aligned": In(1),
                "frames": In(range(MAX_FRAMES + 1)),
                #: ``frames + SUMMARY_ROWS``
                "rows": In(range(MAX_FRAMES + SUMMARY_ROWS + 1)),
                "writes": In(WordWrite).array(2),
                "mean": In(MeanWrite),
                "spans": In(span_writes(aligners)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        query = self.query

        # Cycle 0: look up the span, the channel's mean and the channel's first word.
        asked = GestureColumn(query.column)
        span = self._span(m, asked.frame)
        means = table(m, "means", CODE_BITS, 1 << CHANNEL_BITS, self._aligners)
        write(m, means, self.mean.channel, self.mean.mean, self.mean.valid)
        mean = read(m, means, asked.channel)
        base = delayed(m, (asked.channel * self.rows)[:ADDRESS_BITS])
        place = delayed(
            m, in_slot(query.slot, PlainColumn(query.column).index, exact_log2(MAX_COLUMNS))
        )
        column = delayed(m, query.column)
        threshold = delayed(m, query.threshold)
        if has_block_tables(self._aligners):
            span, mean, base, place, column, threshold = (
                delayed(m, each) for each in (span, mean, base, place, column, threshold)
            )

        # Cycle 1: decide what to read, and what to compare it with.
        view, summary = GestureColumn(column).view, GestureColumn(column).frame
        early_row = Signal(FRAME_BITS)
        late_row = Signal.like(self.rows)
        part = Signal(Part)
        has_early, has_late = Signal(), Signal(init=1)
        limit = Signal(signed(CODE_BITS + 2), reset_less=True)
        about_middle = (threshold ^ MIDDLE).as_signed()
        count = Signal(range(MAX_FRAMES + 1), init=1)
        m.d.comb += [early_row.eq(span.first - 1), late_row.eq(span.last)]
        m.d.sync += limit.eq(threshold)
        with m.If(~self.aligned):
            m.d.comb += part.eq(place[0])
        with m.Elif(view == View.SUMMARY):
            m.d.comb += [part.eq(summary[0]), late_row.eq(self.frames + summary[1])]
            with m.If(summary == Summary.MEAN):
                m.d.comb += has_late.eq(0)
                m.d.sync += limit.eq(threshold - mean)
        with m.Elif(view == View.CHANGE):
            m.d.comb += [
                part.eq(Part.HALF),
                has_early.eq(1),
                early_row.eq(Mux(span.first < CHANGE_LAG, 0, span.first - CHANGE_LAG)),
            ]
            m.d.sync += limit.eq(about_middle)
        with m.Else():
            m.d.comb += [
                part.eq(Part.TOTAL),
                has_early.eq(span.first != 0),
                count.eq(span.last - span.first + 1),
            ]
            with m.If(view == View.CENTRED):
                m.d.sync += limit.eq(about_middle + mean)
        addresses = base + early_row, Mux(self.aligned, base + late_row, place[1:])

        # Cycles 2 and 3: the block RAM and the multiplier, each with its output register.
        early_word, late_word = self._words(m, addresses)
        early = FeatureWord(delayed(m, Mux(delayed(m, has_early, 2), early_word, 0)))
        late = FeatureWord(delayed(m, Mux(delayed(m, has_late, 2), late_word, 0)))
        bound = delayed(m, limit * delayed(m, count), 2)
        part = delayed(m, part, 3)
        missing_left = delayed(m, PlainColumn(column).missing_left & ~self.aligned, 3)

        # Cycle 4: a sum of three takes one carry chain.
        minuend = Signal(TOTAL_BITS)
        m.d.comb += minuend.eq(
            Array([late.pair.even, late.pair.odd, late.frame.total, late.frame.half])[part]
        )
        subtrahend = Mux(part == Part.HALF, early.frame.half, early.frame.total)
        margin = Signal(signed(TOTAL_BITS + 3))
        m.d.comb += margin.eq(bound + subtrahend - minuend)
        m.d.sync += query.left.eq(~margin[-1] | (missing_left & (minuend[:CODE_BITS] == MISSING)))
        return m

    def _span(self, m: Module, frame: Any) -> Any:
        """The span of a frame of the query's template, a cycle later."""
        bank_bits = exact_log2(self._aligners)
        template = self.query.group[:TEMPLATE_BITS]
        found = []
        for n, span in enumerate(self.spans.spans):
            depth = MAX_TEMPLATES // self._aligners * MAX_FRAMES
            bank = table(m, f"spans_{n}", Span, depth, self._aligners)
            write(m, bank, Cat(self.spans.frame, self.spans.batch), span, self.spans.valid)
            found.append(peek(m, bank, Cat(frame, template[bank_bits:])).as_value())
        return Span(delayed(m, Array(found)[template[:bank_bits]]))

    def _words(self, m: Module, addresses: tuple[Any, Any]) -> list[Any]:
        """The words at two addresses, two cycles later."""
        # No answer that matters depends on a word as it is written. Saying so, and reading through
        # registers of our own, lets Yosys use the dual-port RAMs of any family.
        m.submodules.words = words = Memory(
            shape=FeatureWord.as_shape().size,
            depth=FEATURE_WORDS,
            init=[],
            attrs={"no_rw_check": 1},
        )
        found = []
        for asked, request in zip(addresses, self.writes, strict=True):
            address = delayed(m, Mux(request.valid, request.address, asked[:ADDRESS_BITS]))
            write(m, words, address, delayed(m, request.word), delayed(m, request.valid))
            found.append(delayed(m, peek(m, words, address)))
        return found
