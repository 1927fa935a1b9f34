"""The SoC's memory: firmware, stack and the link's buffers."""

import struct
from collections.abc import Iterator
from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ..pipeline import delayed
from .bus import Bus

#: A port that nothing else competes for, as seen by its reader: ``data`` is the word whose
#: ``address`` was given ``BURST_LATENCY`` cycles before.
Burst = wiring.Signature({"address": Out(14), "data": In(32)})
BURST_LATENCY = 2


class Ram(wiring.Component):
    """``size`` bytes that begin with ``contents``, shared by ``ports`` initiators and a reader.

    An access is done three cycles after it is granted. One is granted every cycle, to the lowest
    port that waits.
    """

    def __init__(self, *, size: int, contents: bytes, ports: int) -> None:
        self._size = size
        self._words = [word for (word,) in struct.iter_unpack("<I", contents)]
        super().__init__({"ports": In(Bus).array(ports), "burst": In(Burst)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        address, write, written = Signal(14), Signal(4), Signal(32)

        granted, reading, done = (
            Signal(len(self.ports), name=name) for name in ("granted", "reading", "done")
        )
        waiting = Cat(port.request for port in self.ports) & ~(granted | reading | done)
        m.d.sync += [granted.eq(0), reading.eq(granted), done.eq(reading), write.eq(0)]
        for number, port in reversed(list(enumerate(self.ports))):
            with m.If(waiting[number]):
                m.d.sync += [
                    granted.eq(1 << number),
                    address.eq(port.address),
                    write.eq(port.write),
                    written.eq(port.write_data),
                ]

        word = Signal(32, reset_less=True)
        for number, (first, depth) in enumerate(_banks(self._size // 4)):
            memory = Memory(shape=32, depth=depth, init=self._words[first : first + depth])
            # The simulator finds the banks by this name, to put the firmware in them.
            m.submodules[f"ram_bank{number}"] = memory
            writer = memory.write_port(granularity=8)
            reader, burst = memory.read_port(), memory.read_port()
            bits = len(writer.addr)
            here, burst_here = (at[bits:] == first >> bits for at in (address, self.burst.address))
            m.d.comb += [
                writer.addr.eq(address),
                writer.en.eq(Mux(here, write, 0)),
                writer.data.eq(written),
                reader.addr.eq(address),
                reader.en.eq(writer.en == 0),
                burst.addr.eq(self.burst.address),
            ]
            with m.If(delayed(m, here) if number else 1):
                m.d.sync += word.eq(reader.data)
            with m.If(delayed(m, burst_here) if number else 1):
                m.d.sync += self.burst.data.eq(burst.data)
        for number, port in enumerate(self.ports):
            m.d.comb += [port.done.eq(done[number]), port.read_data.eq(word)]
        return m


def _banks(words: int) -> Iterator[tuple[int, int]]:
    """First words and depths, in powers of two: a synthesiser would round any other depth up."""
    first = 0
    while first < words:
        depth = 1 << (words - first).bit_length() - 1
        yield first, depth
        first += depth
