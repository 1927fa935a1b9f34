"""Align a recording to every template, a row of each cost matrix as each frame arrives."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..forest.ports import Load
from ..format.gestures import MAX_FRAMES, Alignment
from ..format.nodes import CODE_BITS
from ..pipeline import delayed, highest_bit
from .cells import CellPipeline
from .guides import GuideMixer
from .ports import FRAME_BITS, MeanWrite, Reading, Span, span_writes
from .raster import Raster


class Warp(wiring.Component):
    """Turn readings into ``spans`` and a ``cost`` for each template.

    Seven cycles after ``ending``, the last batch's spans start, a frame a cycle, and so do its
    costs, an aligner a cycle.
    """

    def __init__(self, aligners: int) -> None:
        self._aligners = aligners
        super().__init__(
            {
                "load": In(Load),
                "shape": In(Alignment),
                "reading": In(Reading),
                "spans": Out(span_writes(aligners)),
                "cost": Out(MeanWrite),
                "ending": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.mixer = mixer = GuideMixer()
        m.submodules.raster = raster = Raster(self._aligners)
        wiring.connect(m, wiring.flipped(self.load), mixer.load)
        m.d.comb += [
            mixer.reading.eq(self.reading),
            mixer.frame.eq(raster.step.row),
            raster.shape.eq(self.shape),
            raster.mixed.eq(mixer.mixed),
            self.ending.eq(raster.ending),
        ]

        cells = []
        for n in range(self._aligners):
            m.submodules[f"aligner_{n}"] = aligner = CellPipeline(n, self._aligners)
            wiring.connect(m, wiring.flipped(self.load), aligner.load)
            m.d.comb += [
                aligner.shape.eq(self.shape),
                aligner.step.eq(raster.step),
                aligner.guides.eq(mixer.guides),
            ]
            cells.append(aligner.cell)

        finished = delayed(m, raster.step.corner, CellPipeline.LATENCY, reset=True)
        batch = delayed(m, raster.step.batch, CellPipeline.LATENCY)
        self._send_spans(m, finished, batch, [cell.path for cell in cells])
        self._send_costs(m, finished, batch, [cell.onward for cell in cells])
        return m

    def _send_spans(self, m: Module, finished: Any, batch: Any, paths: list[Any]) -> None:
        """Decode the finished paths, a template frame a cycle."""
        decoding = Signal()
        frame = Signal(FRAME_BITS)
        held_batch = Signal.like(batch)
        with m.If(finished):
            m.d.sync += [decoding.eq(1), frame.eq(0), held_batch.eq(batch)]
        with m.Elif(frame == self.shape.frames - 1):
            m.d.sync += decoding.eq(0)
        with m.Elif(decoding):
            m.d.sync += frame.eq(frame + 1)
        m.d.sync += [
            self.spans.valid.eq(decoding),
            self.spans.frame.eq(frame),
            self.spans.batch.eq(held_batch),
        ]

        for n, path in enumerate(paths):
            # A span ends just before each diagonal step. A column not entered by one shares the
            # span of the column before.
            ends = Signal(MAX_FRAMES, name=f"ends_{n}", reset_less=True)
            entered = Signal(MAX_FRAMES, name=f"entered_{n}", reset_less=True)
            span = Signal(Span, name=f"span_{n}", reset_less=True)
            m.d.sync += entered.eq(entered >> 1)
            with m.If(entered[0]):
                m.d.sync += [
                    span.first.eq(Mux(frame == 0, 0, span.last + 1)),
                    span.last.eq(Mux(ends.any(), ~highest_bit(ends[::-1]), self.shape.frames - 1)),
                    ends.eq(ends & (ends - 1)),
                ]
            with m.If(finished):
                m.d.sync += [ends.eq(path.rows >> 1), entered.eq(path.columns)]
            m.d.comb += self.spans.spans[n].eq(span)

    def _send_costs(self, m: Module, finished: Any, batch: Any, onwards: list[Any]) -> None:
        """Send the finished paths' costs, one a cycle."""
        # No cheapest path costs more than the main diagonal, which always fits in a code.
        queue = Signal(CODE_BITS * self._aligners, reset_less=True)
        waiting = Signal(self._aligners)
        channel = Signal.like(self.cost.channel)
        with m.If(finished):
            m.d.sync += [
                queue.eq(Cat(onward[:CODE_BITS] for onward in onwards)),
                waiting.eq(-1),
                channel.eq(self.shape.channels + batch * Const(self._aligners)),
            ]
        with m.Elif(waiting[0]):
            m.d.sync += [
                queue.eq(queue >> CODE_BITS),
                waiting.eq(waiting >> 1),
                channel.eq(channel + 1),
            ]
        m.d.sync += [
            self.cost.valid.eq(waiting[0]),
            self.cost.channel.eq(channel),
            self.cost.mean.eq(queue[:CODE_BITS] - self.shape.penalty),
        ]
