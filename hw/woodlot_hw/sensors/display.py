"""Scan a multiplexed 7-segment display."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..format.stream import DIGITS

#: A digit's turn lasts two to this power cycles: all eight take 1.3 ms at 100 MHz.
_TURN_BITS = 14
#: A digit stays dark for the first sixteenth of its turn, while the last one's transistor lets go.
_DARK_BITS = _TURN_BITS - 4


class DisplayPins(wiring.Signature):
    """Segments A to G and the point, and the anodes from the rightmost digit. Low is lit."""

    def __init__(self) -> None:
        super().__init__({"segments_n": Out(8, init=0xFF), "anodes_n": Out(DIGITS, init=0xFF)})


class DisplayScanner(wiring.Component):
    """Light each of ``glyphs`` in turn, the first on the left.

    ``hurry`` is for simulation, and makes a turn last one cycle.
    """

    glyphs: In(data.ArrayLayout(8, DIGITS))
    hurry: In(1)
    pins: Out(DisplayPins())

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        digit = Signal(range(DIGITS))
        time = Signal(_TURN_BITS + len(digit))
        lit = self.hurry | time[_DARK_BITS:_TURN_BITS].any()
        m.d.comb += digit.eq(Mux(self.hurry, time, time[_TURN_BITS:]))
        m.d.sync += [
            time.eq(time + 1),
            self.pins.segments_n.eq(~self.glyphs[digit]),
            self.pins.anodes_n.eq(~(lit << ~digit)),
        ]
        return m
