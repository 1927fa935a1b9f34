"""Hold a range-Doppler map until its threshold is known, and keep a coarse copy to look at."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ...format.ultrasound import (
    COARSE_CELLS,
    COARSE_LEVEL_BITS,
    FLOOR,
    GATES,
    PULSES,
    THRESHOLD_SHIFT,
)
from ...pipeline import delayed, highest_bit, lut_ram, peek, read, write
from .ports import MAGNITUDE_BITS, Cell, CellPlace

CELLS = GATES * PULSES


def logarithm(m: Module, value: Any, fraction_bits: int) -> Any:
    """Mitchell's base-two logarithm, two cycles later: the top bit's place, then the next bits."""
    padded = Signal(1 << (len(value) - 1).bit_length())
    m.d.comb += padded.eq(value)
    exponent = delayed(m, highest_bit(padded))
    fraction = delayed(m, value).shift_left(fraction_bits) >> exponent
    return delayed(m, Cat(fraction[:fraction_bits], exponent))


class Detector(wiring.Component):
    """Take a map in any order, then send it out in order, one cell a cycle.

    ``scanned`` has the cells as they were. Two cycles later ``weighed`` has what they exceed the
    threshold by, or zero. The next map must wait until this one is out.
    """

    cell: In(Cell)
    scanned: Out(Cell)
    weighed: Out(Cell)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.cells = cells = Memory(shape=MAGNITUDE_BITS, depth=CELLS, init=[])
        write(m, cells, self.cell.place, self.cell.magnitude, self.cell.valid)
        total = Signal(range(2 * CELLS << MAGNITUDE_BITS), init=FLOOR << THRESHOLD_SHIFT)
        with m.If(self.weighed.last):
            m.d.sync += total.eq(total.init)
        with m.Elif(self.cell.valid):
            m.d.sync += total.eq(total + self.cell.magnitude)

        place, scanning = Signal(CellPlace), Signal()
        last = place.as_value().all()
        m.d.sync += scanning.eq(self.cell.last | scanning & ~last)
        with m.If(scanning):
            m.d.sync += place.eq(place.as_value() + 1)

        magnitude = delayed(m, read(m, cells, place))
        excess = delayed(m, magnitude - total[THRESHOLD_SHIFT:])
        weight = delayed(m, Mux(excess[-1], 0, excess[:MAGNITUDE_BITS]))
        tag = Cat(scanning, last, place)
        for cell, value in ((self.scanned, magnitude), (self.weighed, weight)):
            tag = delayed(m, tag, 2)
            m.d.comb += [Cat(cell.valid, cell.last, cell.place).eq(tag), cell.magnitude.eq(value)]
        return m


class CoarseMap(wiring.Component):
    """Keep the latest map that came in order. ``level`` follows ``address`` by two cycles."""

    cell: In(Cell)
    address: In(range(COARSE_CELLS))
    level: Out(8)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        second, first = self.cell.magnitude, delayed(m, self.cell.magnitude)
        greater = delayed(m, Mux(second > first, second, first))
        level = logarithm(m, greater, COARSE_LEVEL_BITS)
        place = self.cell.place.as_value()
        levels = lut_ram(m, "levels", len(self.level), COARSE_CELLS)
        write(m, levels, delayed(m, place[1:], 3), level, delayed(m, self.cell.valid & place[0], 3))
        m.d.comb += self.level.eq(delayed(m, peek(m, levels, delayed(m, self.address))))
        return m
