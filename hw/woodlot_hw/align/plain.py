"""One walker's copy of the samples, in an engine built without alignment."""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In
from amaranth.utils import exact_log2

from ..forest.ports import Query, in_slot
from ..format.nodes import CODE_BITS, MISSING, PlainColumn
from ..pipeline import delayed, peek, write


class PlainLookup(wiring.Component):
    """Answer a query about a plain column in every cycle, ``LATENCY`` cycles later.

    While ``store`` is high, ``code`` goes to ``address``, for queries from the next cycle on.
    """

    LATENCY = 3

    def __init__(self, columns: int) -> None:
        self._columns = columns
        super().__init__(
            {
                "query": In(Query),
                "store": In(1),
                "address": In(range(columns)),
                "code": In(CODE_BITS),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        # A slot is never asked about while it is written, so collisions need no logic.
        m.submodules.codes = codes = Memory(
            shape=CODE_BITS, depth=self._columns, init=[], attrs={"no_rw_check": 1}
        )
        write(m, codes, self.address, self.code, self.store)

        column = PlainColumn(self.query.column)
        address = in_slot(self.query.slot, column.index, exact_log2(self._columns))
        code = delayed(m, peek(m, codes, address), 2)
        threshold = delayed(m, self.query.threshold, 2)
        missing_left = delayed(m, column.missing_left, 2)
        m.d.sync += self.query.left.eq((code <= threshold) | (missing_left & (code == MISSING)))
        return m
