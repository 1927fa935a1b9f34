from amaranth import Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from woodlot_hw.sim.bench import run_bench
from woodlot_hw.soc.uart import UartReceiver, UartTransmitter


class Uart(wiring.Component):
    rx: In(1, init=1)
    tx: Out(1, init=1)
    sent: In(stream.Signature(8))
    received: Out(stream.Signature(8))

    def elaborate(self, platform):
        m = Module()
        m.submodules.receiver = receiver = UartReceiver(25)
        m.submodules.transmitter = transmitter = UartTransmitter(25)
        connect(m, receiver.bytes, flipped(self.received))
        connect(m, flipped(self.sent), transmitter.bytes)
        m.d.comb += [receiver.rx.eq(self.rx), self.tx.eq(transmitter.tx)]
        return m


def test_the_uart_agrees_with_an_independent_one_at_the_pins():
    run_bench(Uart(), "hw.soc.bench_uart")
