"""The flash's pins: all that depends on pad delays, and nothing that depends on the protocol."""

import math
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..format.flash import FlashSettings
from .ports import FlashPins

#: The data sheets ask for 10 ns between reads. Within that time the chip must also let go of the
#: lines (8 ns) and a late SCK must fall (9 ns), so half as much again is left for skew.
DESELECT_NS = 15
#: WP# and HOLD#, which must be high unless they carry data.
GUARD_LINES = 0b1100


def cycles_in(nanoseconds: int, clock_hz: int) -> int:
    """The fewest cycles that last at least so long."""
    return math.ceil(nanoseconds * clock_hz / 1e9)


class Beat(data.Struct):
    """One clock of the flash: SCK low, then high."""

    dq: 4
    drive: 4
    #: Keep CS# high, so that the chip ignores the clock.
    deselected: 1
    #: Sample what the chip sends in this beat.
    listen: 1
    #: Handed back with the sample.
    last: 1


class Sample(data.Struct):
    """What was on the lines in a beat."""

    dq: 4
    last: 1


class Shifter(wiring.Component):
    """Play beats on the pins, and sample the answers at a set time after SCK falls.

    A beat reaches the pins one cycle after it is taken, and its sample appears ``settings.sample``
    cycles after that. Without a beat to play, SCK rests low and the chip stays selected.

    Members
    -------
    release
        A pulse ends the frame. A listening beat is cut short if SCK has yet to rise; any other is
        finished first. Offer no beat in the same cycle.
    flush
        A pulse drops the samples still to come.
    idle
        Nothing is under way.
    """

    settings: In(FlashSettings)
    beats: In(stream.Signature(Beat))
    release: In(1)
    samples: Out(stream.Signature(Sample, always_ready=True))
    flush: In(1)
    idle: Out(1)
    pins: Out(FlashPins)

    def __init__(self, *, clock_hz: int) -> None:
        self._gap = cycles_in(DESELECT_NS, clock_hz)
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        pins, beat, settings = self.pins, self.beats.payload, self.settings
        left = Signal.like(settings.low)
        gap = Signal(range(self._gap + 1))
        listening = Signal()
        closing = Signal()

        def deselect() -> None:
            m.d.sync += [pins.cs_n.eq(1), pins.dq_oe.eq(0), gap.eq(self._gap - 1), closing.eq(0)]
            m.next = "rest"

        def play() -> None:
            m.d.comb += self.beats.ready.eq(1)
            with m.If(self.beats.valid):
                # A frame's first beat waits only for our own lines to settle, not the chip's.
                hurry = pins.cs_n & ~beat.deselected & (settings.low == 2)
                m.d.sync += [
                    pins.cs_n.eq(beat.deselected),
                    pins.dq_o.eq(beat.dq),
                    pins.dq_oe.eq(beat.drive),
                    listening.eq(beat.listen),
                    left.eq(Mux(hurry, 1, settings.low)),
                ]
                m.next = "low"

        with m.If(self.release):
            m.d.sync += closing.eq(1)
        with m.FSM() as fsm:
            with m.State("rest"):
                with m.If(gap != 0):
                    m.d.sync += gap.eq(gap - 1)
                with m.Else():
                    with m.If(pins.cs_n):
                        m.d.sync += [pins.dq_o.eq(GUARD_LINES), pins.dq_oe.eq(GUARD_LINES)]
                    play()
                with m.If(self.release):
                    deselect()
            with m.State("low"):
                m.d.sync += left.eq(left - 1)
                with m.If(self.release & listening):
                    deselect()
                with m.Elif(left == 1):
                    m.d.sync += [pins.sck.eq(1), left.eq(settings.high)]
                    m.next = "high"
            with m.State("high"):
                m.d.sync += left.eq(left - 1)
                with m.If(left == 1):
                    m.d.sync += pins.sck.eq(0)
                    m.next = "rest"
                    with m.If(~closing):
                        play()
                    with m.If(self.release | closing):
                        deselect()

        sampling = self._sample(m)
        settled = (gap == 0) & (~pins.cs_n | (pins.dq_oe == GUARD_LINES))
        m.d.comb += self.idle.eq(fsm.ongoing("rest") & settled & ~sampling)
        return m

    def _sample(self, m: Module) -> Any:
        """Mark the input register in the cycles that count. Returns whether any is to come."""
        beat, sample = self.beats.payload, self.samples.payload
        depth = 1 << len(self.settings.sample)
        due, last = Signal(depth), Signal(depth)
        heard = self.beats.valid & self.beats.ready & beat.listen
        m.d.sync += [
            due.eq(Cat(heard, due)),
            last.eq(Cat(heard & beat.last, last)),
            self.samples.valid.eq(due.rotate_left(1).bit_select(self.settings.sample, 1)),
            sample.last.eq(last.rotate_left(1).bit_select(self.settings.sample, 1)),
            sample.dq.eq(self.pins.dq_i),
        ]
        with m.If(self.flush):
            m.d.sync += [due.eq(0), self.samples.valid.eq(0)]
        return due.any() | self.samples.valid
