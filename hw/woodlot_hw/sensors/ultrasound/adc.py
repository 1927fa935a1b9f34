"""Read three AD7476A side by side."""

import math
from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...format.ultrasound import RECEIVERS
from ...pipeline import delayed
from .ports import WORD_BITS

#: Half of what the chip allows. Its data takes up to 40 ns, which leaves 60 for pads and wires.
_MOST_SCLK_HZ = 10_000_000


class AdcReader(wiring.Component):
    """Convert once for each ``start``, which must not come while ``busy``.

    The ADCs sample in the cycle after ``start``. A bit is taken as SCLK falls, the last moment at
    which it is valid, so that the first of the leading zeros is seen too. ``words`` come with
    ``valid`` after 16 periods of SCLK; with ``hurry``, a period is two cycles.
    """

    start: In(1)
    hurry: In(1)
    busy: Out(1)
    cs_n: Out(1, init=1)
    sclk: Out(1, init=1)
    data: In(RECEIVERS)
    valid: Out(1)
    words: Out(data.ArrayLayout(WORD_BITS, RECEIVERS))

    def __init__(self, clock_hz: int) -> None:
        self._half_period = math.ceil(clock_hz / (2 * _MOST_SCLK_HZ))
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        wait = Signal(range(self._half_period))
        edges = Signal(range(2 * WORD_BITS))
        converting, fell = Signal(), Signal()
        m.d.comb += self.busy.eq(converting | self.valid)
        m.d.sync += [fell.eq(0), self.valid.eq(0), wait.eq(self._half_period - 1)]

        with m.If(self.start):
            m.d.sync += [converting.eq(1), self.cs_n.eq(0)]
        with m.Elif(converting & (self.hurry | (wait == 0))):
            m.d.sync += [edges.eq(edges + 1), self.sclk.eq(edges[0]), fell.eq(~edges[0])]
            with m.If(edges.all()):
                m.d.sync += [converting.eq(0), self.cs_n.eq(1), self.valid.eq(1)]
        with m.Elif(converting):
            m.d.sync += wait.eq(wait - 1)

        bits = delayed(m, self.data)
        with m.If(fell):
            m.d.sync += [self.words[n].eq(Cat(bits[n], self.words[n])) for n in range(RECEIVERS)]
        return m
