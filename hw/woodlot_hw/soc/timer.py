"""The firmware's clocks."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out


class Timer(wiring.Component):
    """Count cycles and microseconds since reset. Both wrap.

    A microsecond counts as ``pace`` of them, so that a simulation can reach a long time-out.
    """

    pace: In(16, init=1)
    cycles: Out(32)
    microseconds: Out(32)

    def __init__(self, clock_hz: int) -> None:
        # Rounded up, so that no wait is shorter than was asked.
        self._divisor = -(-clock_hz // 1_000_000)
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        wait = Signal(range(self._divisor))
        m.d.sync += [self.cycles.eq(self.cycles + 1), wait.eq(wait - 1)]
        with m.If(wait == 0):
            m.d.sync += [
                wait.eq(self._divisor - 1),
                self.microseconds.eq(self.microseconds + self.pace),
            ]
        return m
