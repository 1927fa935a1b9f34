"""Each window's norm, from integrals of its rows and of their squares."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..format.cascades import MAX_HEIGHT, NORM_FRACTION_BITS, Aperture
from ..pipeline import delayed, lut_ram, peek, write
from .ports import COLUMN_BITS, NORM_BITS, STRIP, Norm, Notice, Spot

SQUARED_BITS = 2 * (NORM_BITS - NORM_FRACTION_BITS)
#: The inside of a window has fewer pixels than two to this power.
_AREA_BITS = 11
_BOX_LATENCY = 5


class Norms(wiring.Component):
    """Give a slot's norms, as the ``spot`` and ``brightness`` of its bottom row go by.

    ``measured`` follows the last of them. A squared norm below ``contrast`` is a flat window's.
    """

    spot: In(Spot)
    brightness: In(8)
    aperture: In(Aperture)
    contrast: In(SQUARED_BITS)
    norm: Out(Norm)
    measured: Out(Notice)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        window, spot = self.aperture, self.spot
        inner_rows, inner_columns = (delayed(m, side - 2) for side in (window.height, window.width))

        history = lut_ram(m, "history", 8, MAX_HEIGHT * STRIP)
        write(m, history, Cat(spot.column, spot.row), self.brightness, spot.valid)
        leaving = peek(m, history, delayed(m, Cat(spot.column, spot.row - inner_rows)))
        old = delayed(m, Mux(delayed(m, spot.is_deep, 2), delayed(m, leaving), 0))
        new = delayed(m, self.brightness, 3)
        change, both = delayed(m, new - old), delayed(m, new + old)

        spot = delayed(m, spot, 5, reset=True)
        boxed = spot, inner_columns
        total = _box(m, "plain", delayed(m, change), 8 + _AREA_BITS, *boxed)
        power = _box(m, "squared", delayed(m, change * both), 16 + _AREA_BITS, *boxed)
        scaled = product(m, power, window.area[:_AREA_BITS])
        squared = delayed(m, (scaled - product(m, total, total))[:SQUARED_BITS])
        is_flat = delayed(m, squared < self.contrast, NORM_BITS)
        root = _root(m, Cat(Const(0, 2 * NORM_FRACTION_BITS), squared))

        latency = _BOX_LATENCY + 3 + NORM_BITS
        valid = delayed(m, spot.valid & spot.completes, latency, reset=True)
        slot, column = delayed(m, spot.slot, latency), delayed(m, spot.column, latency)
        m.d.sync += [
            self.norm.valid.eq(valid),
            self.norm.slot.eq(slot),
            self.norm.column.eq(column - inner_columns),
            self.norm.norm.eq(Mux(is_flat, 0, root)),
            self.measured.valid.eq(valid & column.all()),
            self.measured.slot.eq(slot),
        ]
        return m


def _box(m: Module, name: str, change: Any, bits: int, spot: Any, width: Any) -> Any:
    """The sum over ``width`` columns up to a spot, of the inner rows above it.

    ``change`` is what the spot's row adds to its column, less what the oldest row takes away.
    """
    columns, integral = (lut_ram(m, f"{name}_{part}", bits, STRIP) for part in ("columns", "sums"))
    above = delayed(m, Mux(spot.is_top, 0, peek(m, columns, spot.column)))
    spot = delayed(m, spot, reset=True)
    write(m, columns, spot.column, above + delayed(m, change), spot.valid)

    running = Signal(bits, reset_less=True)
    m.d.sync += running.eq(running + above)
    start = delayed(m, (spot.column - width)[:COLUMN_BITS])
    write(m, integral, delayed(m, spot.column), running, delayed(m, spot.valid))
    box = delayed(m, running) - delayed(m, peek(m, integral, start))
    return delayed(m, box[:bits], _BOX_LATENCY - 3)


def product(m: Module, wide: Any, other: Any) -> Any:
    """A product that takes two multipliers, in two cycles."""
    half = len(wide) // 2
    low, high = delayed(m, wide[:half] * other), delayed(m, wide[half:] * other)
    return delayed(m, low + high.shift_left(half))


def _root(m: Module, square: Any) -> Any:
    """The floor of a square root, a bit a cycle."""
    root = rest = Const(0, 0)
    for bit in range(len(square) // 2):
        trial = Cat(square[-2:], rest)
        less = trial - Cat(Const(1, 2), root)
        fits = ~less[-1]
        rest = delayed(m, Mux(fits, less, trial)[: bit + 2])
        root, square = delayed(m, Cat(fits, root)), delayed(m, square[:-2])
    return root
