"""The flash controller: a framer and a shifter, and the bytes on their way to the reader."""

from typing import Any

from amaranth import Cat, Module, Mux, ResetInserter, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.fifo import SyncFIFO
from amaranth.lib.wiring import In, Out

from ..forest.ports import FlashReads
from ..format.flash import FlashSettings, ReadMode
from .framer import Framer
from .ports import Command, FlashPins
from .shifter import Shifter

#: Bytes fetched ahead of a reader that is not ready, before SCK stops. A power of two.
PREFETCH = 8


class FlashController(wiring.Component):
    """Read a SPI flash in bursts, and pass the firmware's raw commands to it.

    In continuous mode with SCK at a quarter of ``clock_hz``, a burst's first byte is valid
    ``52 + settings.sample`` cycles after ``start``, and another follows every 8. That holds if
    ``stop`` ended the last burst at least 3 cycles before; otherwise add up to 3.

    After a reset, and soon after the last burst has been stopped, the chip is taken out of
    continuous mode, so that it can configure the FPGA. The next burst then takes 8 more clocks.

    Members
    -------
    commands
        ``ready`` says that a step is complete. A command ends any burst, and bursts wait until
        the chip has been deselected.
    reply
        The byte received, from the cycle after its exchange is complete.
    idle
        Nothing happens until the next ``start`` or command.
    """

    settings: In(FlashSettings)
    reads: In(FlashReads)
    commands: In(stream.Signature(Command))
    reply: Out(8)
    idle: Out(1)
    pins: Out(FlashPins)

    def __init__(self, *, clock_hz: int = 100_000_000) -> None:
        self._clock_hz = clock_hz
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        reads = self.reads
        cancel = reads.start | reads.stop | self.commands.valid
        m.submodules.framer = framer = Framer(clock_hz=self._clock_hz)
        m.submodules.shifter = shifter = Shifter(clock_hz=self._clock_hz)
        m.submodules.queue = queue = ResetInserter(cancel)(SyncFIFO(width=8, depth=PREFETCH))
        wiring.connect(m, wiring.flipped(self.commands), framer.commands)
        wiring.connect(m, framer.beats, shifter.beats)
        wiring.connect(m, shifter.pins, wiring.flipped(self.pins))
        m.d.comb += [
            framer.settings.eq(self.settings),
            framer.start.eq(reads.start),
            framer.address.eq(reads.address),
            framer.stop.eq(reads.stop),
            framer.settled.eq(shifter.idle),
            shifter.settings.eq(self.settings),
            shifter.release.eq(framer.release),
            shifter.flush.eq(cancel & framer.live),
            self.idle.eq(framer.idle),
        ]

        sample = shifter.samples.payload
        wide = Signal()
        m.d.sync += wide.eq(framer.live & (self.settings.mode != ReadMode.SINGLE))
        byte = Mux(wide, Cat(sample.dq, self.reply[:4]), Cat(sample.dq[1], self.reply[:7]))
        with m.If(shifter.samples.valid):
            m.d.sync += self.reply.eq(byte)

        # A byte that nothing waits ahead of passes the queue by, which saves a cycle on every jump.
        arrived = shifter.samples.valid & sample.last
        m.d.comb += [
            reads.data.valid.eq(queue.r_rdy | arrived),
            reads.data.payload.eq(Mux(queue.r_rdy, queue.r_data, byte)),
            queue.r_en.eq(reads.data.ready),
            queue.w_data.eq(byte),
            queue.w_en.eq(arrived & (queue.r_rdy | ~reads.data.ready)),
        ]

        owed = Signal(range(PREFETCH + 1))
        asked = framer.beats.valid & framer.beats.ready & framer.beats.payload.last
        taken = reads.data.valid & reads.data.ready
        # Counting a cycle late keeps the adder off both handshakes; a byte takes at least four.
        was_asked, was_taken = Signal(), Signal()
        m.d.sync += [
            was_asked.eq(asked),
            was_taken.eq(taken),
            owed.eq(owed + was_asked - was_taken),
        ]
        with m.If(cancel):
            m.d.sync += [was_asked.eq(0), was_taken.eq(0), owed.eq(0)]
        m.d.comb += framer.room.eq(~owed[-1])
        return m
