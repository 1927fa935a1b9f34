"""An SPI controller for the accelerometer, a byte at a time."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

#: Digilent recommends 1 to 5 MHz for the ADXL362.
SPI_HZ = 4_000_000


class SpiShifter(wiring.Component):
    """On a pulse on ``start``, exchange ``byte`` for ``reply`` in mode 0, highest bit first.

    ``busy`` is high from the next cycle for 18 half periods. The clock rests during the first and
    the last two, which gives a select that changes just before or after all the time it needs.
    """

    byte: In(8)
    start: In(1)
    busy: Out(1)
    reply: Out(8)

    sclk: Out(1)
    mosi: Out(1)
    miso: In(1)

    def __init__(self, clock_hz: int) -> None:
        self._half_period = -(-clock_hz // (2 * SPI_HZ))
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        wait, halves_left = Signal(range(self._half_period)), Signal(range(19))
        line, sampled = Signal(), Signal()
        m.d.comb += [self.busy.eq(halves_left != 0), self.mosi.eq(self.reply[-1])]
        m.d.sync += line.eq(self.miso)
        with m.If(self.start):
            m.d.sync += [
                self.reply.eq(self.byte),
                halves_left.eq(18),
                wait.eq(self._half_period - 1),
            ]
        with m.Elif(wait != 0):
            m.d.sync += wait.eq(wait - 1)
        with m.Elif(self.busy):
            m.d.sync += [halves_left.eq(halves_left - 1), wait.eq(self._half_period - 1)]
            with m.If(self.sclk):
                m.d.sync += [self.sclk.eq(0), self.reply.eq(Cat(sampled, self.reply))]
            with m.Elif(halves_left > 2):
                m.d.sync += [self.sclk.eq(1), sampled.eq(line)]
        return m
