"""A design with the SoC's ports that builds in seconds."""

from amaranth import Cat, Instance, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from woodlot_hw.flash.ports import FlashPins
from woodlot_hw.soc.sensing import SensorPins


class StandIn(wiring.Component):
    """One 36 Kbit memory, and ``adders`` 16-bit sums in a row between two registers.

    ``extra`` is the Verilog of a module to put before ``tx``.
    """

    rx: In(1)
    tx: Out(1)
    leds: Out(8)
    flash: Out(FlashPins)
    sensors: Out(SensorPins)

    def __init__(self, adders=1, extra=None):
        self.adders, self.extra = adders, extra
        super().__init__()

    def elaborate(self, platform):
        m = Module()
        m.submodules.memory = memory = Memory(shape=32, depth=1024, init=[])
        write, read = memory.write_port(), memory.read_port()
        state, word = Signal(16), Signal(32)
        total = state
        for _ in range(self.adders):
            total = (total + Cat(total[::-1]))[:16] ^ word[:16]
        m.d.sync += [state.eq(total + Cat(self.rx, self.flash.dq_i)), word.eq(read.data)]
        m.d.comb += [write.addr.eq(state), write.data.eq(Cat(word[16:], state)), write.en.eq(1)]
        m.d.comb += read.addr.eq(state[6:])
        flash = self.flash
        if self.extra:
            platform.add_file("extra.v", self.extra)
            m.submodules.extra = Instance("extra", i_a=word[:2], o_y=self.tx)
        else:
            m.d.comb += self.tx.eq(word[13])
        outputs = Cat(self.leds, flash.cs_n, flash.sck, flash.dq_o, flash.dq_oe)
        m.d.sync += outputs.eq(word[14:])
        return m
