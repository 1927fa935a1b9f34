"""Reduce each frame to its guides, as the values arrive."""

from typing import Any

from amaranth import Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..forest.ports import Load, loading
from ..format.gestures import (
    GUIDE_BITS,
    GUIDES,
    MAX_CHANNELS,
    MAX_FRAMES,
    MIDDLE,
    WEIGHT_SHIFT,
    WeightPair,
)
from ..format.image import Section
from ..format.nodes import CODE_BITS
from ..pipeline import delayed, lut_ram, read, write
from .ports import CHANNEL_BITS, FRAME_BITS, Guides, Reading

_PAIRS = GUIDES // 2
_SUM_BITS = 2 * CODE_BITS + CHANNEL_BITS - 1


class GuideMixer(wiring.Component):
    """Weigh a reading in every cycle, and keep the guides of all of a recording's frames.

    ``mixed`` pulses two cycles after a frame's last reading. From two cycles after that, the frame
    can be asked for: ``guides`` follows ``frame`` by a cycle.
    """

    load: In(Load)
    reading: In(Reading)
    mixed: Out(1)
    frame: In(FRAME_BITS)
    guides: Out(Guides)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        word, index = self.load.payload.word, self.load.payload.index

        weights: list[Any] = []
        for n in range(_PAIRS):
            table = lut_ram(m, f"weights_{n}", WeightPair, MAX_CHANNELS)
            enable = loading(self.load, Section.WEIGHTS) & (index[:2] == n)
            write(m, table, index[2:], word, enable)
            weights.extend(read(m, table, self.reading.channel).weights)

        centred = delayed(m, (self.reading.code ^ MIDDLE).as_signed())
        weighed = delayed(m, self.reading, 2)
        valid = delayed(m, self.reading.valid, 2, reset=True)
        m.d.comb += self.mixed.eq(valid & weighed.last_channel)

        guides = Signal(Guides)
        for n, weight in enumerate(weights):
            offset = Signal(signed(CODE_BITS), name=f"offset_{n}", reset_less=True)
            with m.If(loading(self.load, Section.OFFSETS) & (index[:3] == n)):
                m.d.sync += offset.eq(word)
            product = delayed(m, centred * weight)
            total = Signal(signed(_SUM_BITS), name=f"total_{n}", reset_less=True)
            with m.If(valid):
                start = Mux(weighed.first_channel, offset.shift_left(WEIGHT_SHIFT), total)
                m.d.sync += total.eq(start + product)
            whole = total[WEIGHT_SHIFT:]
            too_high = whole[GUIDE_BITS:].any()
            m.d.comb += guides[n].eq(Mux(whole[-1], 0, Mux(too_high, -1, whole[:GUIDE_BITS])))

        frames = lut_ram(m, "frames", Guides, MAX_FRAMES)
        write(m, frames, delayed(m, weighed.frame), guides, delayed(m, self.mixed))
        m.d.comb += self.guides.eq(read(m, frames, self.frame))
        return m
