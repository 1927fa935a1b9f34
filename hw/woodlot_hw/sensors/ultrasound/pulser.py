"""Time the bursts and the conversions."""

from fractions import Fraction
from typing import Any

from amaranth import Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...format.ultrasound import (
    BURST_TICKS,
    FIRST_GATE_TICK,
    GATE_TICKS,
    GATES,
    PULSE_TICKS,
    TICK_HZ,
    TICKS_PER_CYCLE,
)

#: A bit for each carrier cycle of a pulse, set if it is sampled.
_SAMPLED = sum(1 << (FIRST_GATE_TICK + n * GATE_TICKS) // TICKS_PER_CYCLE for n in range(GATES))


class Pulser(wiring.Component):
    """Send a burst and ask for each gate's four conversions, again and again while ``run``.

    It begins with one conversion that means nothing, since the ADCs may have started powered
    down; ``pulsing`` rises after it. A pulse is always finished, so no conversion is cut short.

    With ``hurry``, a tick passes in every cycle in which nothing else is ``busy``.
    """

    run: In(1)
    hurry: In(1)
    busy: In(1)
    tx_p: Out(1)
    tx_n: Out(1)
    convert: Out(1)
    pulsing: Out(1)
    off: Out(1)

    def __init__(self, clock_hz: int) -> None:
        self._tick_cycles = Fraction(clock_hz, TICK_HZ)
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        tick = Signal(range(PULSE_TICKS))
        last = Signal()
        free = ~self.busy & ~self.convert

        # Where a tick is no whole number of cycles, each pulse must round its ticks in the same
        # way. Jitter from pulse to pulse would give strong static echoes a speed.
        period, cycle = self._tick_cycles.as_integer_ratio()
        wait = Signal(range(-cycle, period), init=period - 2 * cycle)
        due = wait[-1]
        with m.If(~self.pulsing | due & last):
            m.d.sync += wait.eq(wait.init)
        with m.Else():
            m.d.sync += wait.eq(wait + Mux(due, period - cycle, -cycle))

        m.d.sync += self.convert.eq(0)
        with m.FSM():
            with m.State("off"):
                m.d.comb += self.off.eq(1)
                with m.If(self.run):
                    m.d.sync += self.convert.eq(1)
                    m.next = "waking"
            with m.State("waking"), m.If(free):
                with m.If(self.run):
                    m.next = "pulsing"
                with m.Else():
                    m.next = "off"
            with m.State("pulsing"):
                m.d.comb += self.pulsing.eq(1)
                with m.If(Mux(self.hurry, free, due)):
                    bursting, second_half, carrier_cycle = tick < BURST_TICKS, tick[1], tick[2:]
                    m.d.sync += [
                        self.tx_p.eq(bursting & ~second_half),
                        self.tx_n.eq(bursting & second_half),
                        self.convert.eq(Const(_SAMPLED) >> carrier_cycle),
                        tick.eq(Mux(last, 0, tick + 1)),
                        last.eq(tick == PULSE_TICKS - 2),
                    ]
                    with m.If(last & ~self.run):
                        m.next = "off"
        return m
