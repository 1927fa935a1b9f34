"""Read flash at its own speed, on the firmware's behalf."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..forest.ports import FLASH_ADDRESS_BITS, FlashReads, Load
from ..format.nodes import WORD_BYTES
from ..format.registers import Copy, Target
from .bus import Bus
from .checksum import Checksum


class Copier(wiring.Component):
    """On a pulse on ``start``, read ``length`` bytes at ``address`` and do ``job`` with them.

    ``busy`` is high from the next cycle until the burst has been stopped, and ``crc`` is then the
    bytes' checksum. A byte takes two cycles, or five on its way to RAM.
    """

    address: In(FLASH_ADDRESS_BITS)
    length: In(FLASH_ADDRESS_BITS + 1)
    job: In(Copy)
    start: In(1)
    busy: Out(1)
    crc: Out(32)

    flash: Out(FlashReads)
    ram: Out(Bus)
    load: Out(Load)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.checksum = checksum = Checksum()
        table, target = self.load.payload, Signal(Target)
        remaining, gathered = Signal.like(self.length), Signal(range(WORD_BYTES))
        byte = table.word[-8:]
        m.d.comb += [
            self.flash.address.eq(self.address),
            checksum.byte.eq(byte),
            self.crc.eq(checksum.crc),
            self.ram.address.eq(table.index[2:]),
            self.ram.write.eq(1 << table.index[:2]),
            self.ram.write_data.eq(byte.replicate(4)),
        ]
        m.d.sync += [
            self.flash.start.eq(0),
            self.flash.stop.eq(0),
            self.load.valid.eq(0),
            checksum.valid.eq(0),
        ]
        with m.If(self.load.valid | self.ram.done):
            m.d.sync += table.index.eq(table.index + 1)

        with m.FSM():
            with m.State("idle"):
                with m.If(self.start):
                    m.d.sync += [
                        self.busy.eq(1),
                        self.flash.start.eq(1),
                        remaining.eq(self.length),
                        gathered.eq(0),
                        target.eq(self.job.target),
                        table.section.eq(self.job.section),
                        table.index.eq(self.job.index),
                    ]
                    m.next = "begin"

            with m.State("begin"):
                m.d.comb += checksum.clear.eq(1)
                m.next = "read"

            with m.State("read"):
                m.d.comb += self.flash.data.ready.eq(1)
                with m.If(self.flash.data.valid):
                    m.d.sync += [
                        table.word.eq(Cat(table.word[8:], self.flash.data.payload)),
                        checksum.valid.eq(1),
                        remaining.eq(remaining - 1),
                        gathered.eq(gathered + 1),
                    ]
                    with m.If(gathered == WORD_BYTES - 1):
                        m.d.sync += [gathered.eq(0), self.load.valid.eq(target == Target.ENGINE)]
                    m.next = "deliver"

            with m.State("deliver"):
                m.d.comb += self.ram.request.eq(target == Target.RAM)
                with m.If(~self.ram.request | self.ram.done):
                    m.next = "read"
                    with m.If(remaining == 0):
                        m.d.sync += self.flash.stop.eq(1)
                        m.next = "end"

            with m.State("end"):
                m.d.sync += self.busy.eq(0)
                m.next = "idle"
        return m
