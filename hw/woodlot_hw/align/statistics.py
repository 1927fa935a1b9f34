"""Prefix sums and the five summaries of each channel, gathered as the values arrive."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..forest.ports import Load
from ..forest.tables import loaded_table, loaded_word
from ..format.gestures import (
    MANTISSA_BITS,
    MAX_CHANNELS,
    RECIPROCAL_SHIFT,
    SUMMARY_ROWS,
    Alignment,
)
from ..format.image import Section
from ..format.nodes import CODE_BITS
from ..pipeline import delayed, highest_bit, lut_ram, read, write
from .ports import ADDRESS_BITS, CHANNEL_BITS, FRAME_BITS, TOTAL_BITS, MeanWrite, Reading, WordWrite
from .timing import SWEEP_DELAY

_SQUARES_BITS = 2 * CODE_BITS + FRAME_BITS
#: Enough for the exponent of any square here.
_EXPONENT_BITS = 5


class Running(data.Struct):
    """A channel's sum and extremes so far."""

    total: TOTAL_BITS
    minimum: CODE_BITS
    maximum: CODE_BITS


class Statistics(wiring.Component):
    """Take a reading in every cycle, and write all that the walkers need of it but its alignment.

    The first of ``writes`` carries each reading's word, two cycles after it. In the last frame,
    ``mean`` follows a reading by three cycles, and the second of ``writes`` carries its channel's
    deviation and RMS after ``SWEEP_DELAY``. That keeps both ports busy, so the extremes wait until
    then and go out two channels a cycle.
    """

    load: In(Load)
    shape: In(Alignment)
    reading: In(Reading)
    writes: Out(WordWrite).array(2)
    mean: Out(MeanWrite)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        # Each list is indexed by the cycles since the reading.
        readings, valid = [self.reading], [self.reading.valid]
        for _ in range(SWEEP_DELAY - 1):
            readings.append(delayed(m, readings[-1]))
            valid.append(delayed(m, valid[-1], reset=True))

        # Cycle 1: the running sum and extremes.
        channels = lut_ram(m, "channels", Running, MAX_CHANNELS)
        running = Signal(Running)
        stored = write(m, channels, readings[1].channel, running, valid[1])
        old = read(m, channels, self.reading.channel, after=stored)
        code, first = readings[1].code, readings[1].first_frame
        m.d.comb += [
            running.total.eq(Mux(first, 0, old.total) + code),
            running.minimum.eq(Mux(first | (code < old.minimum), code, old.minimum)),
            running.maximum.eq(Mux(first | (code > old.maximum), code, old.maximum)),
        ]
        m.d.sync += [
            self.writes[0].valid.eq(valid[1]),
            self.writes[0].address.eq(readings[1].address),
            self.writes[0].word.frame.total.eq(running.total),
            self.writes[0].word.frame.half.eq(code[1:]),
        ]

        # Cycle 2: the mean.
        total = delayed(m, running.total)
        reciprocal = loaded_word(m, self.load, Section.RECIPROCAL, RECIPROCAL_SHIFT)
        m.d.comb += [
            self.mean.valid.eq(valid[3] & readings[3].last_frame),
            self.mean.channel.eq(readings[3].channel),
            self.mean.mean.eq(delayed(m, total * reciprocal) >> RECIPROCAL_SHIFT),
        ]

        # Cycles 7 and 8: the codes of the squares. RMS is ready sooner, and waits.
        squares, spread = self._squares(m, readings, valid, total)
        m.d.sync += [
            self.writes[1].valid.eq(valid[8] & readings[8].last_frame),
            self.writes[1].address.eq(readings[8].address + SUMMARY_ROWS),
            self.writes[1].word.pair.even.eq(_float_code(m, spread)),
            self.writes[1].word.pair.odd.eq(delayed(m, _float_code(m, squares), 3)),
        ]
        self._sweep(m, channels, valid[7] & readings[7].last_frame & readings[7].last_channel)
        return m

    def _squares(self, m: Module, readings: list[Any], valid: list[Any], total: Any) -> Any:
        """The sum of squares about zero in cycle 4; the variance times frames squared, in 7."""
        zeros = loaded_table(m, self.load, Section.ZEROS, bits=CODE_BITS, depth=MAX_CHANNELS)
        zero = read(m, zeros, self.reading.channel)

        offset = delayed(m, readings[1].code - zero)
        square = delayed(m, offset * offset)[: 2 * CODE_BITS]
        sums = lut_ram(m, "squares", _SQUARES_BITS, MAX_CHANNELS)
        summed = Signal(_SQUARES_BITS)
        stored = write(m, sums, readings[3].channel, summed, valid[3])
        before = read(m, sums, readings[2].channel, after=stored)
        m.d.comb += summed.eq(Mux(readings[3].first_frame, 0, before) + square)
        squares = delayed(m, summed)

        excess = Signal(signed(TOTAL_BITS + 1))
        m.d.comb += excess.eq(total - delayed(m, zero * self.shape.frames))
        excess = delayed(m, excess, 2)
        spread = _wide_product(m, squares, self.shape.frames) - _wide_product(m, excess, excess)
        return squares, delayed(m, spread[: _SQUARES_BITS + FRAME_BITS])

    def _sweep(self, m: Module, channels: Any, start: Any) -> None:
        """Take over ``writes`` for the extremes, from three cycles after ``start``."""
        rows = delayed(m, self.shape.frames + SUMMARY_ROWS)
        sweeping = Signal()
        pair = Signal(CHANNEL_BITS - 1)
        address = Signal(ADDRESS_BITS)
        last_channel = self.shape.channels - 1
        with m.If(start):
            m.d.sync += [sweeping.eq(1), pair.eq(0), address.eq(self.shape.frames)]
        with m.Elif(sweeping):
            m.d.sync += [
                sweeping.eq(pair != last_channel >> 1),
                pair.eq(pair + 1),
                address.eq(address + (rows << 1)),
            ]

        for odd, request in enumerate(self.writes):
            channel = Cat(Const(odd, 1), pair)
            running = read(m, channels, channel)
            place = delayed(m, address + rows if odd else address)
            with m.If(delayed(m, sweeping & (channel < self.shape.channels), reset=True)):
                m.d.sync += [
                    request.valid.eq(1),
                    request.address.eq(place),
                    request.word.pair.even.eq(running.minimum),
                    request.word.pair.odd.eq(running.maximum),
                ]


def _wide_product(m: Module, wide: Any, other: Any) -> Any:
    """A product too wide for one DSP, two cycles later."""
    cut = len(wide) // 2
    low, high = delayed(m, wide[:cut] * other), delayed(m, wide.shift_right(cut) * other)
    return delayed(m, low + high.shift_left(cut))


def _float_code(m: Module, square: Any) -> Any:
    """The floating-point code of a square, in the next cycle."""
    above = Signal(1 << _EXPONENT_BITS)
    m.d.comb += above.eq(square >> MANTISSA_BITS)
    exponent = delayed(m, highest_bit(above))
    mantissa = (delayed(m, square) >> exponent)[: MANTISSA_BITS + 1]
    return exponent.shift_left(MANTISSA_BITS) + mantissa
