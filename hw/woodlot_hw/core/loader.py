"""Pass a model to the engine, and judge whether all of it arrived and fits."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..forest.config import EngineConfig
from ..forest.ports import LANE_SHIFT, Load, loaded_as, loading
from ..format.gestures import MAX_CHANNELS, MAX_FRAMES, Alignment
from ..format.image import Outline, Section
from ..format.nodes import ADDRESS_BITS, LANES, MAX_COLUMNS
from .ports import Models


class Loader(wiring.Component):
    """Takes one packet once ``may_start`` is high, a word every cycle.

    ``loaded`` rises a few cycles after the packet ends. It stays low if the model is too large for
    ``config`` or lacks node words, which would give wrong answers; or if no sample can have the
    shape that it states, so that the engine would wait for ever.
    """

    model: In(Models)
    may_start: In(1)
    load: Out(Load)
    busy: Out(1)
    loaded: Out(1)
    #: Codes in a sample of the loaded model.
    inputs: Out(range(MAX_COLUMNS + 1))

    def __init__(self, config: EngineConfig) -> None:
        self._config = config
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        model = self.model
        m.d.sync += [
            self.load.valid.eq(model.valid & model.ready),
            self.load.payload.eq(model.payload.data),
        ]

        begins = Signal()
        fits = self._samples_fit(m, begins) & self._nodes_fit(m, begins)
        with m.FSM() as fsm:
            with m.State("waiting"), m.If(model.valid & self.may_start):
                m.d.comb += begins.eq(1)
                m.d.sync += self.loaded.eq(0)
                m.next = "taking"
            with m.State("taking"):
                m.d.comb += model.ready.eq(1)
                with m.If(model.valid & model.payload.last):
                    m.next = "judging"
            with m.State("judging"), m.If(~self.load.valid & self.may_start):
                m.d.sync += self.loaded.eq(fits)
                m.next = "waiting"
        m.d.comb += self.busy.eq(~fsm.ongoing("waiting"))
        return m

    def _samples_fit(self, m: Module, begins: Any) -> Any:
        """Whether the engine can take this packet's samples, and score them."""
        config = self._config
        outline, shape = loaded_as(self.load, Outline), loaded_as(self.load, Alignment)
        outline_fits, aligned, shape_fits = Signal(), Signal(), Signal()
        recording_codes = Signal.like(self.inputs)
        with m.If(begins):
            m.d.sync += [outline_fits.eq(0), shape_fits.eq(0)]
        with m.If(loading(self.load, Section.OUTLINE)):
            m.d.sync += [
                self.inputs.eq(outline.inputs),
                aligned.eq(outline.aligned),
                outline_fits.eq(
                    _within(1, outline.inputs, config.columns)
                    & _within(1, outline.outputs, config.outputs)
                ),
            ]
        if config.aligners:
            with m.If(loading(self.load, Section.ALIGNMENT)):
                m.d.sync += [
                    recording_codes.eq(shape.channels * shape.frames),
                    shape_fits.eq(
                        _within(1, shape.channels, MAX_CHANNELS)
                        & _within(2, shape.frames, MAX_FRAMES)
                    ),
                ]
        return outline_fits & (~aligned | (shape_fits & (recording_codes == self.inputs)))

    def _nodes_fit(self, m: Module, begins: Any) -> Any:
        """Whether as many node words came as ``Section.LANES`` announced, and each had a place."""
        loaded = self.load.payload
        placed, awaited = Signal(), Signal(ADDRESS_BITS)
        with m.If(begins):
            m.d.sync += placed.eq(0)
        with m.If(loading(self.load, Section.LANES) & (loaded.index == LANES)):
            m.d.sync += [awaited.eq(loaded.word), placed.eq(1)]
        with m.If(loading(self.load, Section.NODES)):
            m.d.sync += awaited.eq(awaited - 1)
            with m.If(loaded.index[:LANE_SHIFT] >= self._config.lane_words):
                m.d.sync += placed.eq(0)
        return placed & (awaited == 0)


def _within(least: int, value: Any, most: int) -> Any:
    return (value >= least) & (value <= most)
