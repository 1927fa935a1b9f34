"""Burst samples from RAM into the engine."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.fifo import SyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from ..format.nodes import CODE_BITS
from ..format.registers import Window
from .ram import BURST_LATENCY, Burst

#: Codes on their way at once: enough to cover the round trip through RAM and the queue.
_CREDITS = 8


class Feeder(wiring.Component):
    """On a pulse on ``start``, offer the codes in ``window``, one every cycle.

    The first is offered five cycles later. ``busy`` is high until the last has been taken.
    """

    window: In(Window)
    start: In(1)
    busy: Out(1)
    ram: Out(Burst)
    values: Out(stream.Signature(CODE_BITS))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.queue = queue = SyncFIFOBuffered(width=CODE_BITS, depth=_CREDITS + 1)
        wiring.connect(m, queue.r_stream, wiring.flipped(self.values))
        code, end = Signal(15), Signal(15)
        owed, issuing, taken = Signal(range(_CREDITS + 1)), Signal(), Signal()
        issued, halves = Signal(BURST_LATENCY), Signal(BURST_LATENCY)

        m.d.comb += [
            issuing.eq((code != end) & (owed != _CREDITS)),
            self.busy.eq((code != end) | (owed != 0)),
            self.ram.address.eq(code[1:]),
            queue.w_en.eq(issued[-1]),
            queue.w_data.eq(self.ram.data.word_select(halves[-1], CODE_BITS)),
        ]
        m.d.sync += [
            issued.eq(Cat(issuing, issued)),
            halves.eq(Cat(code[0], halves)),
            taken.eq(self.values.valid & self.values.ready),
            owed.eq(owed + issuing - taken),
        ]
        with m.If(self.start):
            m.d.sync += [code.eq(self.window.start[1:]), end.eq(self.window.end[1:])]
        with m.Elif(issuing):
            m.d.sync += code.eq(code + 1)
        return m
