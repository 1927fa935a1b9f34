"""How many walks each walker has, and whose they are."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .messages import Order
from .ports import SLOT_BITS, SLOTS
from .walker import CAPACITY

#: Orders that can be on their way to a walker before its count stops them.
_ORDERS_IN_FLIGHT = 6


class Workload(wiring.Component):
    """Count one walker's walks in and out. The outputs follow a cycle later.

    The walker is ``hungry`` with fewer than ``enough`` walks, which would leave gaps in its ring.
    """

    def __init__(self, enough: int) -> None:
        self._enough = enough
        super().__init__(
            {
                "order": In(Order),
                "leaves": In(1),
                "leaving_slot": In(SLOT_BITS),
                "busy": Out(SLOTS),
                "hungry": Out(1),
                "has_room": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()

        def count(enters: Any, leaves: Any) -> Signal:
            # Wipes may come on top of a full load, but leave within a lap.
            walks = Signal(range(2 * CAPACITY))
            with m.If(enters != leaves):
                m.d.sync += walks.eq(walks + Cat(1, leaves.replicate(len(walks) - 1)))
            return walks

        order = self.order
        for slot in range(SLOTS):
            enters = order.valid & (order.slot == slot)
            walks = count(enters, self.leaves & (self.leaving_slot == slot))
            m.d.comb += self.busy[slot].eq(walks.any())
        walks = count(order.valid, self.leaves)
        m.d.comb += [
            self.hungry.eq(walks < self._enough),
            self.has_room.eq(walks < CAPACITY - _ORDERS_IN_FLIGHT),
        ]
        return m
