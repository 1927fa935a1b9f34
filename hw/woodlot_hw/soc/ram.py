"""The SoC's memory: firmware, stack and the link's buffers."""

import struct
from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from .bus import Bus

#: A port that nothing else competes for, as seen by its reader: ``data`` is the word whose
#: ``address`` was given ``BURST_LATENCY`` cycles before.
Burst = wiring.Signature({"address": Out(14), "data": In(32)})
BURST_LATENCY = 2


class Ram(wiring.Component):
    """``size`` bytes that begin with ``contents``, shared by ``ports`` initiators and a reader.

    An access is done three cycles after it is granted. One is granted every cycle, to the lowest
    port that waits. Addresses wrap.
    """

    def __init__(self, *, size: int, contents: bytes, ports: int) -> None:
        self._size = size
        self._words = [word for (word,) in struct.iter_unpack("<I", contents)]
        super().__init__({"ports": In(Bus).array(ports), "burst": In(Burst)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        # The simulator finds the memory by this name, to put the firmware in it.
        m.submodules.system_ram = memory = Memory(shape=32, depth=self._size // 4, init=self._words)
        writer, reader = memory.write_port(granularity=8), memory.read_port()

        granted, reading, done = (
            Signal(len(self.ports), name=name) for name in ("granted", "reading", "done")
        )
        waiting = Cat(port.request for port in self.ports) & ~(granted | reading | done)
        m.d.sync += [granted.eq(0), reading.eq(granted), done.eq(reading), writer.en.eq(0)]
        for number, port in reversed(list(enumerate(self.ports))):
            with m.If(waiting[number]):
                m.d.sync += [
                    granted.eq(1 << number),
                    writer.addr.eq(port.address),
                    writer.en.eq(port.write),
                    writer.data.eq(port.write_data),
                ]
        m.d.comb += [reader.addr.eq(writer.addr), reader.en.eq(writer.en == 0)]

        word = Signal(32, reset_less=True)
        m.d.sync += word.eq(reader.data)
        for number, port in enumerate(self.ports):
            m.d.comb += [port.done.eq(done[number]), port.read_data.eq(word)]

        burst = memory.read_port()
        m.d.comb += burst.addr.eq(self.burst.address)
        m.d.sync += self.burst.data.eq(burst.data)
        return m
