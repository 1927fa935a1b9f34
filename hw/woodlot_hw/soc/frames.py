"""Move the link's frames between a byte stream and RAM."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..format.link import (
    CHECKSUM_BYTES,
    END,
    ESCAPE,
    ESCAPED_END,
    ESCAPED_ESCAPE,
    HEARTBEAT_CYCLES,
)
from ..format.registers import Window
from .bus import Bus
from .checksum import Checksum


class Deframer(wiring.Component):
    """Store each frame in the window that ``into`` named when its first byte came.

    A frame that overflows or fails its checksum is forgotten. After a good one, and after reset,
    ``held`` is high and no byte is taken until a pulse on ``resume``; ``frame`` says where the
    frame lies. A byte takes five cycles.
    """

    bytes: In(stream.Signature(8))
    ram: Out(Bus)
    into: In(Window)
    held: Out(1, init=1)
    frame: Out(Window)
    resume: In(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.checksum = checksum = Checksum()
        byte, limit = Signal(8), Signal(16)
        begun, escaped, overflowed = Signal(), Signal(), Signal()
        incoming, address = self.bytes.payload, self.frame.end
        m.d.comb += [
            checksum.byte.eq(byte),
            checksum.valid.eq(self.ram.done),
            self.ram.address.eq(address[2:]),
            self.ram.write.eq(1 << address[:2]),
            self.ram.write_data.eq(byte.replicate(4)),
        ]

        with m.FSM(init="held"):
            with m.State("held"):
                with m.If(self.resume):
                    m.d.sync += self.held.eq(0)
                    m.next = "between"

            with m.State("between"):
                m.d.comb += checksum.clear.eq(1)
                m.d.sync += [begun.eq(0), escaped.eq(0), overflowed.eq(0)]
                m.next = "listen"

            with m.State("listen"):
                m.d.comb += self.bytes.ready.eq(1)
                with m.If(~begun):
                    m.d.sync += [
                        self.frame.start.eq(self.into.start),
                        address.eq(self.into.start),
                        limit.eq(self.into.end),
                    ]
                with m.If(self.bytes.valid):
                    unescaped = Mux(incoming == ESCAPED_END, END, ESCAPE)
                    m.d.sync += [
                        escaped.eq(incoming == ESCAPE),
                        byte.eq(Mux(escaped, unescaped, incoming)),
                    ]
                    with m.If(incoming == END):
                        m.next = "close"
                    with m.Elif(incoming == ESCAPE):
                        pass
                    with m.Elif(begun & (address == limit)):
                        m.d.sync += overflowed.eq(1)
                    with m.Else():
                        m.d.sync += begun.eq(1)
                        m.next = "store"

            with m.State("store"):
                m.d.comb += self.ram.request.eq(1)
                with m.If(self.ram.done):
                    m.d.sync += address.eq(address + 1)
                    m.next = "listen"

            with m.State("close"):
                m.next = "between"
                with m.If(checksum.matches & ~overflowed):
                    m.d.sync += self.held.eq(1)
                    m.next = "held"
        return m


class Framer(wiring.Component):
    """On a pulse on ``send``, send ``window`` as a frame; ``sending`` is high meanwhile.

    The window must not be empty. Between frames, while ``heartbeat`` is high, a lone ``END`` goes
    out every ``HEARTBEAT_CYCLES``.
    """

    send: In(1)
    window: In(Window)
    sending: Out(1)
    heartbeat: In(1)
    ram: Out(Bus)
    bytes: Out(stream.Signature(8))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.checksum = checksum = Checksum()
        address, limit, byte = Signal(16), Signal(16), Signal(8)
        trailer = Signal(range(CHECKSUM_BYTES + 1))
        quiet = Signal(range(HEARTBEAT_CYCLES + 1))
        out = self.bytes
        m.d.comb += [checksum.byte.eq(byte), self.ram.address.eq(address[2:])]
        with m.If(self.send):
            m.d.sync += [
                self.sending.eq(1),
                address.eq(self.window.start),
                limit.eq(self.window.end),
            ]
        with m.If(out.ready):
            m.d.sync += out.valid.eq(0)

        def emit(value: Any, then: str) -> None:
            with m.If(~out.valid):
                m.d.sync += [out.payload.eq(value), out.valid.eq(1)]
                m.next = then

        with m.FSM():
            with m.State("idle"):
                m.d.comb += checksum.clear.eq(1)
                m.d.sync += [trailer.eq(0), quiet.eq(Mux(self.heartbeat, quiet + 1, 0))]
                with m.If(self.sending):
                    emit(END, then="next")
                with m.Elif(quiet[-1]):
                    m.d.sync += quiet.eq(0)
                    emit(END, then="idle")

            with m.State("next"):
                with m.If(address != limit):
                    m.next = "fetch"
                with m.Elif(trailer != CHECKSUM_BYTES):
                    m.d.sync += [
                        byte.eq(checksum.crc.word_select(trailer[:2], 8)),
                        trailer.eq(trailer + 1),
                    ]
                    m.next = "encode"
                with m.Else():
                    emit(END, then="finish")

            with m.State("fetch"):
                m.d.comb += self.ram.request.eq(1)
                with m.If(self.ram.done):
                    m.d.sync += byte.eq(self.ram.read_data.word_select(address[:2], 8))
                    m.next = "count"

            with m.State("count"):
                m.d.comb += checksum.valid.eq(1)
                m.d.sync += address.eq(address + 1)
                m.next = "encode"

            with m.State("encode"):
                with m.If((byte == END) | (byte == ESCAPE)):
                    emit(ESCAPE, then="escaped")
                with m.Else():
                    emit(byte, then="next")

            with m.State("escaped"):
                emit(Mux(byte == END, ESCAPED_END, ESCAPED_ESCAPE), then="next")

            with m.State("finish"):
                m.d.sync += self.sending.eq(0)
                m.next = "idle"
        return m
