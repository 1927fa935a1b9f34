"""A design with the SoC's ports that builds in seconds."""

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from woodlot_hw.flash.ports import FlashPins


class StandIn(wiring.Component):
    """One 36 Kbit memory, and ``adders`` 16-bit sums in a row between two registers."""

    rx: In(1)
    tx: Out(1)
    leds: Out(8)
    flash: Out(FlashPins)

    def __init__(self, adders=1):
        self.adders = adders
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
        outputs = Cat(self.tx, self.leds, flash.cs_n, flash.sck, flash.dq_o, flash.dq_oe)
        m.d.sync += outputs.eq(word[13:])
        return m
