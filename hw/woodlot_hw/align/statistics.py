"""Prefix sums and the five summaries of each channel, gathered as the values arrive."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..forest.ports import Load
from ..format.gestures import (
    MANTISSA_BITS,
    MAX_CHANNELS,
    RECIPROCAL_SHIFT,
    SUMMARY_ROWS,
    Alignment,
)
from ..format.image import Section
from ..format.nodes import CODE_BITS
from .ports import (
    ADDRESS_BITS,
    CHANNEL_BITS,
    FRAME_BITS,
    TOTAL_BITS,
    MeanWrite,
    Reading,
    WordWrite,
    loaded,
    loading,
)
from .stages import delayed, highest_bit, lut_ram, read, write

_SQUARES_BITS = 2 * CODE_BITS + FRAME_BITS
#: Enough for the exponent of any square here.
_EXPONENT_BITS = 5


class Tally(data.Struct):
    """A channel so far."""

    total: TOTAL_BITS
    minimum: CODE_BITS
    maximum: CODE_BITS


class Statistics(wiring.Component):
    """Take a reading in every cycle, and write all that the walkers need of it but its alignment.

    ``words`` carries each reading's word two cycles after it and then, once the recording has
    ended, each channel's extremes, one a cycle. In the last frame, ``mean`` follows a channel's
    reading by three cycles and ``spreads`` follows it by nine.
    """

    load: In(Load)
    shape: In(Alignment)
    reading: In(Reading)
    words: Out(WordWrite)
    spreads: Out(WordWrite)
    mean: Out(MeanWrite)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        # Each list is indexed by the cycles since the reading.
        readings, valid = [self.reading], [self.reading.valid]
        for _ in range(9):
            readings.append(delayed(m, readings[-1]))
            valid.append(delayed(m, valid[-1], reset=True))

        total = self._tally(m, readings[1], valid[1])
        reciprocal = loaded(m, self.load, Section.RECIPROCAL, RECIPROCAL_SHIFT)
        m.d.comb += [
            self.mean.valid.eq(valid[3] & readings[3].last_frame),
            self.mean.channel.eq(readings[3].channel),
            self.mean.mean.eq(delayed(m, total * reciprocal) >> RECIPROCAL_SHIFT),
        ]

        zeros = lut_ram(m, "zeros", CODE_BITS, MAX_CHANNELS)
        word, index = self.load.payload.word, self.load.payload.index
        write(m, zeros, index, word, loading(self.load, Section.ZEROS))
        zero = read(m, zeros, self.reading.channel)

        # Cycles 1 to 4: the sum of the squares about zero.
        offset = delayed(m, readings[1].code - zero)
        square = delayed(m, offset * offset)[: 2 * CODE_BITS]
        sums = lut_ram(m, "squares", _SQUARES_BITS, MAX_CHANNELS)
        summed = Signal(_SQUARES_BITS)
        stored = write(m, sums, readings[3].channel, summed, valid[3])
        before = read(m, sums, readings[2].channel, after=stored)
        m.d.comb += summed.eq(Mux(readings[3].first_frame, 0, before) + square)
        squares = delayed(m, summed)

        # Cycles 4 to 7: the variance, times the square of the number of frames.
        excess = Signal(signed(TOTAL_BITS + 1), reset_less=True)
        m.d.sync += excess.eq(total - delayed(m, zero * self.shape.frames))
        excess = delayed(m, excess)
        spread = delayed(
            m, _wide_product(m, squares, self.shape.frames) - _wide_product(m, excess, excess)
        )
        m.d.comb += [
            self.spreads.valid.eq(valid[9] & readings[9].last_frame),
            self.spreads.address.eq(delayed(m, readings[8].address + SUMMARY_ROWS)),
            self.spreads.word.pair.even.eq(_float_code(m, spread[: _SQUARES_BITS + FRAME_BITS])),
            self.spreads.word.pair.odd.eq(delayed(m, _float_code(m, squares), 3)),
        ]
        return m

    def _tally(self, m: Module, reading: Any, valid: Any) -> Any:
        """Drive ``words``. Takes the reading of a cycle ago; returns its total a cycle later."""
        sweeping = Signal()
        channel = Signal(CHANNEL_BITS)
        address = Signal(ADDRESS_BITS)
        with m.If(sweeping):
            m.d.sync += [
                sweeping.eq(channel != self.shape.channels - 1),
                channel.eq(channel + 1),
                address.eq(address + self.shape.frames + SUMMARY_ROWS),
            ]
        with m.Elif(self.reading.valid & self.reading.last_channel & self.reading.last_frame):
            m.d.sync += [sweeping.eq(1), channel.eq(0), address.eq(self.shape.frames)]

        tallies = lut_ram(m, "tallies", Tally, MAX_CHANNELS)
        new = Signal(Tally)
        stored = write(m, tallies, reading.channel, new, valid)
        old = read(m, tallies, Mux(sweeping, channel, self.reading.channel), after=stored)
        code, first = reading.code, reading.first_frame
        m.d.comb += [
            new.total.eq(Mux(first, 0, old.total) + code),
            new.minimum.eq(Mux(first | (code < old.minimum), code, old.minimum)),
            new.maximum.eq(Mux(first | (code > old.maximum), code, old.maximum)),
        ]

        swept = delayed(m, sweeping, reset=True)
        m.d.sync += [
            self.words.valid.eq(valid | swept),
            self.words.address.eq(Mux(swept, delayed(m, address), reading.address)),
            self.words.word.eq(Mux(swept, Cat(old.minimum, old.maximum), Cat(new.total, code[1:]))),
        ]
        return delayed(m, new.total)


def _wide_product(m: Module, wide: Any, other: Any) -> Any:
    """A product too wide for one DSP, two cycles later."""
    cut = len(wide) // 2
    low, high = delayed(m, wide[:cut] * other), delayed(m, wide.shift_right(cut) * other)
    return delayed(m, low + high.shift_left(cut))


def _float_code(m: Module, square: Any) -> Any:
    """The floating-point code of a square, two cycles later."""
    above = Signal(1 << _EXPONENT_BITS)
    m.d.comb += above.eq(square >> MANTISSA_BITS)
    exponent = delayed(m, highest_bit(above))
    mantissa = (delayed(m, square) >> exponent)[: MANTISSA_BITS + 1]
    return delayed(m, exponent.shift_left(MANTISSA_BITS) + mantissa)
