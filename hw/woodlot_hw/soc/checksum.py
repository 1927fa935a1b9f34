"""The CRC-32 of link frames and of images."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.crc.catalog import CRC32_ISO_HDLC
from amaranth.lib.wiring import In, Out

_POLYNOMIAL = int(f"{CRC32_ISO_HDLC.polynomial:032b}"[::-1], 2)


class Checksum(wiring.Component):
    """zlib's CRC-32 of the bytes since ``clear``, one cycle after each.

    ``matches`` says that they end with the checksum of the rest. Amaranth's own processor gives
    the same results, but works bit by bit, which costs the simulator more than the CPU does.
    """

    clear: In(1)
    byte: In(8)
    valid: In(1)
    crc: Out(32)
    matches: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        state = Signal(32, init=CRC32_ISO_HDLC.initial_crc)
        leaving, following = state[:8] ^ self.byte, state >> 8
        for bit in range(8):
            following ^= Mux(leaving[bit], _remainder(1 << bit), 0)
        with m.If(self.clear):
            m.d.sync += state.eq(state.init)
        with m.Elif(self.valid):
            m.d.sync += state.eq(following)
        m.d.comb += [self.crc.eq(~state), self.matches.eq(state == CRC32_ISO_HDLC().residue())]
        return m


def _remainder(byte: int) -> int:
    for _ in range(8):
        byte = byte >> 1 ^ _POLYNOMIAL * (byte & 1)
    return byte
