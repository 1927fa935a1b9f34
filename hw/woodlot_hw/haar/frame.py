"""The frame, and bilinear samples of it."""

from typing import Any

from amaranth import Module, Mux
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out

from ..format.cascades import BLEND_BITS, FRAME_HEIGHT, FRAME_WIDTH, PLACE_FRACTION_BITS
from ..pipeline import delayed, read, write
from .ports import Stroke

PLACE_BITS = 10 + PLACE_FRACTION_BITS
_WHOLE = 1 << BLEND_BITS
_BLEND_LATENCY = 3


class Frame(wiring.Component):
    """Store each ``stroke``, and give the brightness at (``x``, ``y``) ``LATENCY`` cycles later.

    Even and odd rows and columns lie in four banks, so a place's four pixels are read at once.
    """

    LATENCY = 6 + 2 * _BLEND_LATENCY

    stroke: In(Stroke)
    x: In(PLACE_BITS)
    y: In(PLACE_BITS)
    brightness: Out(8)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        columns, odd_column_weight = _split(m, self.x)
        rows, odd_row_weight = _split(m, self.y)
        starts = [delayed(m, _row_start(row)) for row in rows]
        columns = [delayed(m, column) for column in columns]

        stroke = delayed(m, self.stroke)
        target = delayed(m, delayed(m, _row_start(self.stroke.y[1:])) + stroke.x[1:])
        brightness, across = delayed(m, stroke.brightness), delayed(m, odd_column_weight, 5)
        lines = []
        for row, start in enumerate(starts):
            pixels = []
            for column, offset in enumerate(columns):
                m.submodules[f"bank{row}{column}"] = bank = memory.Memory(
                    shape=8, depth=FRAME_WIDTH * FRAME_HEIGHT // 4, init=[]
                )
                is_mine = stroke.valid & (stroke.x[0] == column) & (stroke.y[0] == row)
                write(m, bank, target, brightness, delayed(m, is_mine))
                pixels.append(delayed(m, read(m, bank, delayed(m, start + offset))))
            lines.append(_blend(m, pixels, across, rounding=0))
        down = delayed(m, odd_row_weight, 5 + _BLEND_LATENCY)
        total = _blend(m, lines, down, rounding=_WHOLE * _WHOLE // 2)
        m.d.comb += self.brightness.eq(total[2 * BLEND_BITS :])
        return m


def _split(m: Module, place: Any) -> tuple[list[Any], Any]:
    """In two cycles, a place's even and odd neighbour, halved, and the weight of the odd one."""
    dropped = PLACE_FRACTION_BITS - BLEND_BITS
    rounds_up = place[dropped - 1] & (place[: dropped - 1].any() | place[dropped])
    rounded = delayed(m, (place[dropped:] + rounds_up)[:-1])
    fraction, whole = rounded[:BLEND_BITS], rounded[BLEND_BITS:]
    weight = Mux(whole[0], _WHOLE - fraction, fraction)[: BLEND_BITS + 1]
    return [delayed(m, (whole + 1)[1:-1]), delayed(m, whole[1:])], delayed(m, weight)


def _row_start(row: Any) -> Any:
    pitch = FRAME_WIDTH // 2
    return sum(row.shift_left(bit) for bit in range(pitch.bit_length()) if pitch >> bit & 1)


def _blend(m: Module, pair: list[Any], weight: Any, *, rounding: int) -> Any:
    """An even and an odd value, mixed. The odd one's ``weight`` comes a cycle after them."""
    even, odd = pair
    rise = delayed(m, delayed(m, odd - even) * weight)
    base = delayed(m, even.shift_left(BLEND_BITS) + rounding, 2)
    return delayed(m, (base + rise)[: len(even) + BLEND_BITS])
