"""Give a sample a head start: deal its first trees while its values are still arriving."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..format.image import Group, Outline, Section
from ..format.nodes import OUTPUT_BITS
from ..pipeline import delayed
from .messages import Order
from .ports import SLOT_BITS, Load, loaded_as, loading


class Opener(wiring.Component):
    """From a pulse on ``begins`` until the judge ``has_bounds``, order the trees of ``slot``.

    Before any bound is known every output can win, so the groups simply take turns for as long as
    the walkers are ``hungry``. The walks are ``paused`` at their roots until the cycle after the
    sample is ``readable``.
    """

    load: In(Load)
    outline: In(Outline)
    begins: In(1)
    slot: In(SLOT_BITS)
    hungry: In(1)
    readable: In(1)
    has_bounds: In(1)
    order: Out(Order)
    paused: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        # Groups before the one that holds tree 0 are empty, as a two-class booster's first is.
        first = Signal(OUTPUT_BITS)
        with m.If(loading(self.load, Section.OUTLINE)):
            m.d.sync += first.eq(0)
        with m.If(loading(self.load, Section.GROUPS) & (loaded_as(self.load, Group).first == 0)):
            m.d.sync += first.eq(Mux(self.outline.shared, 0, self.load.payload.index))
        last = delayed(m, Mux(self.outline.shared, 0, self.outline.outputs - 1)[:OUTPUT_BITS])

        opening, order = Signal(), self.order
        m.d.sync += order.valid.eq(opening & self.hungry)
        with m.If(order.valid):
            m.d.sync += order.group.eq(Mux(order.group == last, first, order.group + 1))
        with m.If(self.begins):
            m.d.sync += [opening.eq(1), self.paused.eq(1)]
            m.d.sync += [order.slot.eq(self.slot), order.group.eq(first)]
        with m.If(self.readable):
            m.d.sync += self.paused.eq(0)
        with m.If(self.has_bounds):
            m.d.sync += opening.eq(0)
        return m
