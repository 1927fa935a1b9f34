"""The flash's protocol: which beats make up a burst, a raw command, or a way out of a mode."""

from typing import Any

from amaranth import Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..forest.ports import FLASH_ADDRESS_BITS
from ..format.flash import FlashSettings, ReadMode
from .ports import Command
from .shifter import GUARD_LINES, Beat, cycles_in

READ, QUAD_READ = 0x03, 0xEB
#: Mode bytes that Spansion, Winbond and ISSI chips all take to mean the same.
STAY, LEAVE = 0xA5, 0xFF
#: How long CS# stays high after a raw frame, which may have been a program or an erase.
COMMAND_GAP_NS = 50
#: Cycles without a burst after which the chip is taken out of continuous mode.
LINGER_CYCLES = 4096
_ALL_LINES = 0b1111


class Framer(wiring.Component):
    """Turn requests into beats. In continuous mode, the first is offered in the cycle of ``start``.

    A burst that is ended early still sends its whole header, because chips leave their mode
    undefined if CS# rises within one.

    Members
    -------
    room
        Another byte of the burst may be fetched.
    live
        The samples now arriving belong to a burst that is still wanted.
    settled
        The shifter is idle.
    """

    settings: In(FlashSettings)
    start: In(1)
    address: In(FLASH_ADDRESS_BITS)
    stop: In(1)
    room: In(1)
    live: Out(1)
    commands: In(stream.Signature(Command))
    beats: Out(stream.Signature(Beat))
    release: Out(1)
    settled: In(1)
    idle: Out(1)

    def __init__(self, *, clock_hz: int) -> None:
        self._command_gap = cycles_in(COMMAND_GAP_NS, clock_hz)
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        beat, command = self.beats.payload, self.commands.payload
        quad = self.settings.mode != ReadMode.SINGLE
        continuous = self.settings.mode == ReadMode.CONTINUOUS
        address = Signal.like(self.address)
        left = Signal(range(FLASH_ADDRESS_BITS), init=7)  # beats of this phase, after this one
        pending = Signal()  # a burst is wanted and has yet to begin
        primed = Signal()  # the chip takes the next frame to begin with an address
        lingered = Signal(range(LINGER_CYCLES + 1))
        cancel = self.start | self.stop | self.commands.valid
        wanted = self.start | pending
        byte_beats = Mux(quad, 2, 8)

        def go(state: str, beats: Any = 1) -> None:
            m.d.sync += left.eq(beats - 1)
            m.next = state

        def on_one_line(bits: Any) -> None:
            m.d.comb += beat.dq.eq(GUARD_LINES | bits.bit_select(left, 1))
            m.d.comb += beat.drive.eq(GUARD_LINES | 1)

        def on_four_lines(nibble: Any) -> None:
            m.d.comb += [beat.dq.eq(nibble), beat.drive.eq(_ALL_LINES)]

        def offer(valid: Any = 1) -> Any:
            """Offer this phase's beats. Returns whether the last is being taken."""
            m.d.comb += self.beats.valid.eq(valid)
            with m.If(valid & self.beats.ready):
                m.d.sync += left.eq(left - 1)
            return valid & self.beats.ready & (left == 0)

        def launch() -> None:
            m.d.sync += [pending.eq(0), self.live.eq(self.start | ~self.stop)]

        m.d.sync += [pending.eq(self.start | pending & ~self.stop), lingered.eq(0)]
        with m.If(self.start):
            m.d.sync += address.eq(self.address)
        with m.If(cancel):
            m.d.sync += self.live.eq(0)

        with m.FSM():
            # STARTUPE2 swallows the first three clocks after configuration.
            with m.State("warm up"):
                m.d.comb += beat.deselected.eq(1)
                with m.If(offer()):
                    go("warm")
            # A reset does not reach the chip, so it may still be in continuous mode.
            with m.State("warm"):
                with m.If(self.settled):
                    go("leave", 8)
            with m.State("leave"):
                on_four_lines(_ALL_LINES)
                with m.If(offer()):
                    m.d.sync += primed.eq(0)
                    go("release")
            with m.State("release"):
                m.d.comb += self.release.eq(1)
                go("idle")

            with m.State("idle"):
                on_four_lines(Mux(self.start, self.address[-4:], address[-4:]))
                m.d.comb += self.idle.eq(~primed & ~pending & self.settled)
                with m.If(primed):
                    m.d.sync += lingered.eq(lingered + 1)
                    with m.If(wanted & continuous):
                        m.d.comb += self.beats.valid.eq(1)
                        with m.If(self.beats.ready):
                            launch()
                            go("address", FLASH_ADDRESS_BITS // 4 - 1)
                    with m.Elif(pending | self.commands.valid | lingered[-1]):
                        go("leave", 8)
                with m.Elif(self.commands.valid):
                    go("command")
                with m.Elif(wanted):
                    launch()
                    go("opcode", 8)

            with m.State("opcode"):
                on_one_line(Mux(quad, QUAD_READ, READ))
                with m.If(offer()):
                    go("address", Mux(quad, FLASH_ADDRESS_BITS // 4, FLASH_ADDRESS_BITS))
            with m.State("address"):
                with m.If(quad):
                    on_four_lines(address.word_select(left[:3], 4))
                    with m.If(offer()):
                        go("mode", 2)
                with m.Else():
                    on_one_line(address)
                    with m.If(offer()):
                        go("data", 8)
            with m.State("mode"):
                on_four_lines(Mux(continuous, Const(STAY), Const(LEAVE)).word_select(left[0], 4))
                m.d.sync += primed.eq(continuous)
                with m.If(offer()):
                    go("dummy", self.settings.dummy)
            with m.State("dummy"):
                with m.If(offer()):
                    go("data", 2)
            with m.State("data"):
                m.d.comb += [beat.listen.eq(1), beat.last.eq(left == 0)]
                with m.If(~quad):
                    on_one_line(Const(0))
                with m.If(cancel | ~self.live):
                    m.d.comb += self.release.eq(1)
                    go("idle")
                with m.Elif(self.room):
                    with m.If(offer()):
                        go("data", byte_beats)

            with m.State("command"):
                with m.If(self.commands.valid & self.settled):
                    with m.If(command.deselect):
                        m.d.comb += self.release.eq(1)
                        go("command gap", self._command_gap)
                    with m.Else():
                        go("exchange", 8)
            with m.State("exchange"):
                on_one_line(command.byte)
                m.d.comb += beat.listen.eq(1)
                with m.If(offer()):
                    go("reply")
            with m.State("reply"):
                with m.If(self.settled):
                    m.d.comb += self.commands.ready.eq(1)
                    go("command")
            with m.State("command gap"):
                m.d.sync += left.eq(left - 1)
                with m.If(left == 0):
                    m.d.comb += self.commands.ready.eq(1)
                    go("idle")
        return m
