"""A UART: eight data bits, no parity, one stop bit."""

from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

_FRAME_BITS = 10


class UartReceiver(wiring.Component):
    """Turn the ``rx`` pin into bytes, each offered from the middle of its stop bit.

    A byte with no stop bit is dropped, and so is one that arrives before the last was taken.
    """

    rx: In(1, init=1)
    bytes: Out(stream.Signature(8))

    def __init__(self, cycles_per_bit: int) -> None:
        self._cycles_per_bit = cycles_per_bit
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        line = Signal(init=1)
        before = Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.rx, line, init=1)
        m.d.sync += before.eq(line)
        wait, bits_left = Signal(range(self._cycles_per_bit)), Signal(range(_FRAME_BITS + 1))
        shift = Signal(8)

        with m.If(self.bytes.ready):
            m.d.sync += self.bytes.valid.eq(0)
        with m.If(bits_left == 0):
            with m.If(before & ~line):
                m.d.sync += [bits_left.eq(_FRAME_BITS), wait.eq(self._cycles_per_bit // 2 - 1)]
        with m.Elif(wait != 0):
            m.d.sync += wait.eq(wait - 1)
        with m.Elif((bits_left == _FRAME_BITS) & line):
            # A glitch, not a start bit.
            m.d.sync += bits_left.eq(0)
        with m.Else():
            m.d.sync += [
                wait.eq(self._cycles_per_bit - 1),
                bits_left.eq(bits_left - 1),
                shift.eq(Cat(shift[1:], line)),
            ]
            with m.If((bits_left == 1) & line & (~self.bytes.valid | self.bytes.ready)):
                m.d.sync += [self.bytes.payload.eq(shift), self.bytes.valid.eq(1)]
        return m


class UartTransmitter(wiring.Component):
    """Send bytes on the ``tx`` pin, with no gap between them."""

    bytes: In(stream.Signature(8))
    tx: Out(1, init=1)

    def __init__(self, cycles_per_bit: int) -> None:
        self._cycles_per_bit = cycles_per_bit
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        wait, bits_left = Signal(range(self._cycles_per_bit)), Signal(range(_FRAME_BITS))
        shift = Signal(8)

        with m.If(wait != 0):
            m.d.sync += wait.eq(wait - 1)
        with m.Elif(bits_left != 0):
            m.d.sync += [
                wait.eq(self._cycles_per_bit - 1),
                bits_left.eq(bits_left - 1),
                Cat(self.tx, shift).eq(Cat(shift, Const(1))),
            ]
        with m.Else():
            m.d.comb += self.bytes.ready.eq(1)
            with m.If(self.bytes.valid):
                m.d.sync += [
                    wait.eq(self._cycles_per_bit - 1),
                    bits_left.eq(_FRAME_BITS - 1),
                    self.tx.eq(0),
                    shift.eq(self.bytes.payload),
                ]
        return m
