"""The UART at the Nexys4's divisor, against a line on which every bit lasts exactly its time."""

from amaranth import Cat, Const, Mux, Signal
from proofs import Proof, has_room, transfers

from woodlot_hw.soc.config import SocConfig
from woodlot_hw.soc.uart import UartReceiver, UartTransmitter

CYCLES = SocConfig().cycles_per_bit
STOP_BIT = 9


class Line:
    """From the cycle after it ``starts``, it carries ``byte``; this is ``cycle`` of its ``bit``."""

    def __init__(self, proof, starts, byte):
        m = proof.m
        self.busy, self.byte = Signal(), Signal(8)
        self.bit, self.cycle = Signal(range(STOP_BIT + 1)), Signal(range(CYCLES))
        self.levels = Cat(0, self.byte, 1)
        self.level = ~self.busy | self.levels.bit_select(self.bit, 1)
        self.is_free = ~self.busy | ((self.bit == STOP_BIT) & (self.cycle == CYCLES - 1))
        with m.If(self.is_free):
            m.d.sync += [self.busy.eq(starts), self.byte.eq(byte), Cat(self.bit, self.cycle).eq(0)]
        with m.Elif(self.cycle == CYCLES - 1):
            m.d.sync += [self.bit.eq(self.bit + 1), self.cycle.eq(0)]
        with m.Else():
            m.d.sync += self.cycle.eq(self.cycle + 1)
        proof.claim(self.bit <= STOP_BIT, self.cycle < CYCLES)


def test_the_transmitter_puts_each_byte_on_the_line_once_with_no_gap():
    uart = UartTransmitter(CYCLES)
    proof = Proof(uart)
    line = Line(proof, transfers(uart.bytes), uart.bytes.payload)
    proof.claim(uart.tx == line.level, uart.bytes.ready == line.is_free)

    with proof.when(line.busy):
        proof.claim(proof["wait"] == CYCLES - 1 - line.cycle)
        proof.claim(proof["bits_left"] == STOP_BIT - line.bit)
        proof.claim(proof["shift"] == (Cat(line.byte, Const(-1, 9)) >> line.bit)[:8])
    proof.check()


def test_the_receiver_offers_each_byte_once_unless_the_last_is_still_waiting():
    uart = UartReceiver(CYCLES)
    proof, middle = Proof(uart), CYCLES // 2
    line = Line(proof, proof.free(1), proof.free(8))
    # Amaranth's synchroniser only delays the pin.
    proof.assume(proof["synchroniser.line"] == line.level)
    arrives = line.busy & (line.bit == STOP_BIT) & (line.cycle == middle)
    proof.claim_each_is_offered(uart.bytes, arrives & has_room(uart.bytes), line.byte)

    sampled = line.bit + (line.cycle > middle)
    is_noticed = line.busy & (Cat(line.bit, line.cycle) != 0)
    with proof.when(is_noticed & (sampled <= STOP_BIT)):
        proof.claim(proof["bits_left"] == STOP_BIT + 1 - sampled)
        proof.claim(proof["wait"] == middle - line.cycle + Mux(line.cycle > middle, CYCLES, 0))
        for n in range(8):
            bit = Cat(Const(0, 8), line.levels).bit_select(sampled + n, 1)
            proof.claim((sampled + n < 8) | (proof["shift"][n] == bit))
    with proof.m.Else():
        proof.claim(proof["bits_left"] == 0, proof["before"])
    proof.check()
