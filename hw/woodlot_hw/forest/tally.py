"""Add the walkers' ledgers up into bounds on each score."""

from itertools import pairwise
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..format.image import Outline, Section
from ..format.nodes import OUTPUT_BITS, SCORE_BITS, TOTAL_REACH_BITS
from ..pipeline import delayed, peek, summed
from .config import EngineConfig
from .messages import Bounds, LedgerRead
from .ports import SLOT_BITS, SLOTS, Load, in_slot
from .tables import loaded_table


class Tally(wiring.Component):
    """Pass over the outputs of each live slot in turn, one output a cycle.

    The walkers keep going meanwhile. Bounds only ever tighten, so stale ones are still true.
    With ``serial``, a pass waits until the walkers and the last pass are done.

    ``upcoming`` is ``bounds`` one cycle early, without its figures.
    """

    def __init__(self, config: EngineConfig) -> None:
        self._config = config
        super().__init__(
            {
                "load": In(Load),
                "outline": In(Outline),
                "serial": In(1),
                "judging": In(1),
                "live": In(SLOTS),
                "busy": In(SLOTS),
                "ledgers": Out(LedgerRead).array(config.walkers),
                "upcoming": Out(Bounds),
                "bounds": Out(Bounds),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, outline = self._config, self.outline
        # A cycle to read the ledgers, the levels of their sum, and two to make bounds of it.
        latency = 1 + (exact_log2(config.walkers) + 1) // 2 + 2
        # Bounds without their figures, by the cycles since the ledgers were read.
        tags = [Signal(Bounds, name=f"tag{n}") for n in range(latency + 1)]
        for earlier, later in pairwise(tags):
            m.d.sync += [
                later.eq(earlier),
                later.valid.eq(earlier.valid & self.live.bit_select(earlier.slot, 1)),
                later.quiet.eq(earlier.quiet & ~self.busy.bit_select(earlier.slot, 1)),
            ]
        head = tags[0]
        self._take_turns(m, head, in_flight=Cat(tag.valid for tag in tags).any())

        entry_bits = exact_log2(config.outputs)
        for ledger in self.ledgers:
            m.d.comb += [
                ledger.output_entry.eq(in_slot(head.slot, head.output, entry_bits)),
                ledger.group_entry.eq(
                    in_slot(head.slot, Mux(outline.shared, 0, head.output), entry_bits)
                ),
            ]
        earned = summed(m, [ledger.earned for ledger in self.ledgers], SCORE_BITS)
        spent = summed(m, [ledger.spent for ledger in self.ledgers], TOTAL_REACH_BITS)

        def with_earnings(section: Section) -> Any:
            table = loaded_table(m, self.load, section, bits=SCORE_BITS, depth=config.outputs)
            start = delayed(m, peek(m, table, tags[-4].output))
            return delayed(m, (start + earned)[:SCORE_BITS])

        lost = delayed(m, (spent << outline.unit_shift)[:SCORE_BITS])
        m.d.comb += [
            self.upcoming.eq(tags[-2]),
            self.bounds.eq(tags[-1]),
            self.bounds.low.eq(delayed(m, with_earnings(Section.BIASES))),
            self.bounds.high.eq(delayed(m, (with_earnings(Section.CEILINGS) - lost)[:SCORE_BITS])),
        ]
        return m

    def _take_turns(self, m: Module, head: Any, in_flight: Any) -> None:
        last_output = delayed(m, (self.outline.outputs - 1)[:OUTPUT_BITS])
        m.d.sync += head.quiet.eq(1)
        with m.If(head.valid & ~head.last & self.live.bit_select(head.slot, 1)):
            m.d.sync += [
                head.first.eq(0),
                head.output.eq(head.output + 1),
                head.last.eq(head.output + 1 == last_output),
            ]
        with m.Else():
            must_wait = self.serial & (in_flight | self.judging | self.busy.any())
            m.d.sync += [
                head.valid.eq(self.live.any() & ~must_wait),
                head.first.eq(1),
                head.output.eq(0),
                head.last.eq(last_output == 0),
            ]
            # The last assignment wins, so the nearest live slot after this one is taken.
            for step in reversed(range(1, SLOTS)):
                slot = (head.slot + step)[:SLOT_BITS]
                with m.If(self.live.bit_select(slot, 1)):
                    m.d.sync += head.slot.eq(slot)
