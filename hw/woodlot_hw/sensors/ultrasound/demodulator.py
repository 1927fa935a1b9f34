"""Turn samples into I and Q, and watch the receivers' health."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...format.ultrasound import (
    ADC_BITS,
    GATES,
    HOP,
    PULSES,
    RECEIVERS,
    TICKS_PER_CYCLE,
    EchoHealth,
)
from .ports import WORD_BITS, Echo, Phasor


class _Count(data.Struct):
    phase: range(TICKS_PER_CYCLE)
    gate: range(GATES)
    pulse: range(PULSES)


class Demodulator(wiring.Component):
    """Make a phasor from each receiver's four samples of a gate: I is s1 - s3, and Q is s0 - s2.

    The three ``echo`` follow the fourth sample, which must have five cycles to itself. Once there
    are ``PULSES`` pulses, ``frame`` is high for a cycle after every ``HOP``. From then, ``health``
    is that of those pulses and ``oldest`` the place of the first.
    """

    valid: In(1)
    words: In(data.ArrayLayout(WORD_BITS, RECEIVERS))
    echo: Out(Echo)
    frame: Out(1)
    oldest: Out(range(PULSES))
    health: Out(EchoHealth)
    busy: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count = Signal(_Count)
        # One bit for each receiver's turn to be sent, and one for the end of the gate.
        turn = Signal(RECEIVERS + 1)
        m.d.sync += turn.eq(Cat(self.valid & count.phase.all(), turn))
        m.d.comb += self.busy.eq(turn.any() | self.frame)
        with m.If(self.valid):
            m.d.sync += [
                count.eq(count.as_value() + 1),
                self.echo.place.gate.eq(count.gate),
                self.echo.place.pulse.eq(count.pulse),
            ]

        fresh = EchoHealth.const({"stuck": (1 << RECEIVERS) - 1})
        this_hop, last_hop = Signal(EchoHealth, init=fresh), Signal(EchoHealth)
        m.d.sync += self.echo.valid.eq(turn[:RECEIVERS].any())
        for receiver, word in enumerate(self.words):
            sample = word[:ADC_BITS]
            previous = Signal(ADC_BITS, reset_less=True)
            before = Signal(ADC_BITS, reset_less=True)
            phasor = Signal(Phasor, reset_less=True)
            with m.If(self.valid):
                m.d.sync += [
                    previous.eq(sample),
                    before.eq(previous),
                    phasor.real.eq(before - sample),
                    phasor.imaginary.eq(phasor.real),
                ]
                with m.If(word[ADC_BITS:].any()):
                    m.d.sync += this_hop.absent[receiver].eq(1)
                with m.If(sample.all() | ~sample.any()):
                    m.d.sync += this_hop.clipping[receiver].eq(1)
            with m.If(turn[receiver]):
                m.d.sync += [self.echo.phasor.eq(phasor), self.echo.place.receiver.eq(receiver)]
                with m.If(phasor.as_value().any()):
                    m.d.sync += this_hop.stuck[receiver].eq(0)

        primed = Signal()
        m.d.sync += self.frame.eq(0)
        with m.If(turn[-1] & (count.gate == 0) & ((count.pulse & (HOP - 1)) == 0)):
            m.d.sync += [
                self.frame.eq(primed),
                self.oldest.eq(count.pulse & -HOP),
                self.health.eq(this_hop.as_value() | last_hop.as_value()),
                primed.eq(1),
                last_hop.eq(this_hop),
                this_hop.eq(fresh),
            ]
        return m
