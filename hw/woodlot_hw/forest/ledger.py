"""A walker's own share of every score."""

from typing import Any

from amaranth import Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In
from amaranth.utils import exact_log2

from ..format.nodes import SCORE_BITS, TOTAL_REACH_BITS
from ..pipeline import delayed, lut_ram, peek, write
from .config import EngineConfig
from .messages import Credit, LedgerRead
from .ports import in_slot


class Ledger(wiring.Component):
    """Add up, per slot, what each output has earned and how much reach each group has spent.

    Takes a credit every cycle. A read in the next cycle includes it.
    """

    def __init__(self, config: EngineConfig) -> None:
        self._entries = config.outputs
        super().__init__({"credit": In(Credit), "read": In(LedgerRead)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        credit, read = self.credit, self.read
        for name, bits, index, amount, counts, entry in (
            ("earned", SCORE_BITS, credit.output, credit.value, credit.adds, read.output_entry),
            ("spent", TOTAL_REACH_BITS, credit.group, credit.reach, credit.ends, read.group_entry),
        ):
            totals = lut_ram(m, name, bits, self._entries)
            address = in_slot(credit.slot, index, exact_log2(self._entries))
            write(
                m, totals, address, Mux(credit.wipe, 0, peek(m, totals, address) + amount), counts
            )
            m.d.comb += getattr(read, name).eq(delayed(m, peek(m, totals, entry)))
        return m
