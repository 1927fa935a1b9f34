"""Everything that happens to a recording once, before the walkers get their copies."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..forest.ports import Load, loaded_as, loading
from ..forest.tables import loaded_word
from ..format.gestures import MAX_CHANNELS, MAX_FRAMES, SUMMARY_ROWS, Alignment
from ..format.image import Section
from ..format.nodes import CODE_BITS
from .ports import MeanWrite, Reading, WordWrite, span_writes
from .statistics import Statistics
from .timing import NOTICE, SWEEP_DELAY
from .warp import Warp


class Recording(wiring.Component):
    """Align and summarise a recording, given frame by frame.

    ``filled`` pulses ``NOTICE`` cycles before a query can see all the writes. ``finishing`` is high
    from the cycle after the last value until those writes have landed; no value may come then.
    """

    def __init__(self, aligners: int) -> None:
        self._aligners = aligners
        super().__init__(
            {
                "load": In(Load),
                "values": In(stream.Signature(CODE_BITS, always_ready=True)),
                "frames": Out(range(MAX_FRAMES + 1)),
                "rows": Out(range(MAX_FRAMES + SUMMARY_ROWS + 1)),
                "writes": Out(WordWrite).array(2),
                "mean": Out(MeanWrite),
                "spans": Out(span_writes(aligners)),
                "filled": Out(1),
                "finishing": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        shape = loaded_word(m, self.load, Section.ALIGNMENT, Alignment)
        with m.If(loading(self.load, Section.ALIGNMENT)):
            m.d.sync += self.rows.eq(loaded_as(self.load, Alignment).frames + SUMMARY_ROWS)
        reading = self._locate(m, shape)

        m.submodules.statistics = statistics = Statistics()
        m.submodules.warp = warp = Warp(self._aligners)
        for block in statistics, warp:
            wiring.connect(m, wiring.flipped(self.load), block.load)
            m.d.comb += [block.shape.eq(shape), block.reading.eq(reading)]
        m.d.comb += [
            self.frames.eq(shape.frames),
            self.writes[0].eq(statistics.writes[0]),
            self.writes[1].eq(statistics.writes[1]),
            # The last mean has gone before the first cost is known.
            self.mean.eq(Mux(warp.cost.valid, warp.cost, statistics.mean)),
            self.spans.eq(warp.spans),
        ]

        ended = reading.valid & reading.last_channel & reading.last_frame
        self._announce(m, shape, ended, warp.ending)
        return m

    def _locate(self, m: Module, shape: Any) -> Any:
        """The incoming value with its place in the recording."""
        reading = Signal(Reading)
        channel = Signal.like(reading.channel)
        frame = Signal.like(reading.frame)
        address = Signal.like(reading.address)
        m.d.comb += [
            reading.valid.eq(self.values.valid),
            reading.code.eq(self.values.payload),
            reading.channel.eq(channel),
            reading.frame.eq(frame),
            reading.address.eq(address),
            reading.first_channel.eq(channel == 0),
            reading.last_channel.eq(channel == shape.channels - 1),
            reading.first_frame.eq(frame == 0),
            reading.last_frame.eq(frame == shape.frames - 1),
        ]
        with m.If(reading.valid & reading.last_channel):
            following = Mux(reading.last_frame, 0, frame + 1)
            m.d.sync += [channel.eq(0), frame.eq(following), address.eq(following)]
        with m.Elif(reading.valid):
            m.d.sync += [channel.eq(channel + 1), address.eq(address + self.rows)]
        return reading

    def _announce(self, m: Module, shape: Any, ended: Any, warp_ending: Any) -> None:
        """Drive ``filled`` and ``finishing``. What is left to do by then takes a known time."""
        sweep_left = Signal(range(SWEEP_DELAY + MAX_CHANNELS // 2 + 1))
        decode_left = Signal(range(MAX_FRAMES + 1))
        landing_left = Signal(range(NOTICE + 2))
        decoding = Signal()
        for left in sweep_left, decode_left, landing_left:
            with m.If(left != 0):
                m.d.sync += left.eq(left - 1)

        with m.If(ended):
            pairs = (shape.channels + 1) >> 1
            m.d.sync += [self.finishing.eq(1), sweep_left.eq(pairs + (SWEEP_DELAY - NOTICE))]
        with m.If(warp_ending):
            longer = Mux(shape.frames > self._aligners, shape.frames, self._aligners)
            m.d.sync += [decoding.eq(1), decode_left.eq(longer)]
        # ``filled`` is a register, so this is decided a cycle ahead.
        due = decoding & (decode_left <= 1) & (sweep_left <= 2)
        m.d.sync += self.filled.eq(due)
        with m.If(due):
            m.d.sync += [decoding.eq(0), landing_left.eq(NOTICE + 1)]
        with m.If(landing_left == 1):
            m.d.sync += self.finishing.eq(0)
