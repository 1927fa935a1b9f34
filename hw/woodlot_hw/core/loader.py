"""Pass a model to the engine, and judge whether all of it arrived and fits."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..forest.config import EngineConfig
from ..forest.ports import LANE_SHIFT, Load
from ..format.image import Outline, Section
from ..format.nodes import ADDRESS_BITS, LANES, MAX_COLUMNS
from .ports import Models, ModelWord


class Loader(wiring.Component):
    """Takes one packet once ``may_start`` is high, a word every cycle.

    ``loaded`` rises a few cycles after the packet ends, unless the model is too large for
    ``config`` or lacks node words: either would give wrong answers.
    """

    model: In(Models)
    may_start: In(1)
    load: Out(Load)
    busy: Out(1)
    loaded: Out(1)
    #: Codes in a sample of the loaded model.
    inputs: Out(range(MAX_COLUMNS + 1))

    def __init__(self, config: EngineConfig) -> None:
        self.config = config
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, model, load = self.config, self.model, self.load.payload

        beat = ModelWord(model.payload.data)
        m.d.sync += [
            self.load.valid.eq(model.valid & model.ready),
            load.word.eq(beat.word),
            load.index.eq(beat.index),
            load.section.eq(beat.section),
        ]

        outline = Outline(load.word[: Outline.as_shape().size])
        outline_fits, nodes_fit = Signal(), Signal()
        awaited = Signal(ADDRESS_BITS)
        with m.If(self.load.valid), m.Switch(load.section):
            with m.Case(Section.OUTLINE):
                m.d.sync += [
                    self.inputs.eq(outline.inputs),
                    outline_fits.eq(
                        (outline.inputs <= config.columns)
                        & (outline.outputs <= config.outputs)
                        & (outline.aligned <= bool(config.aligners))
                    ),
                ]
            with m.Case(Section.LANES):
                with m.If(load.index == LANES):
                    m.d.sync += [awaited.eq(load.word), nodes_fit.eq(1)]
            with m.Case(Section.NODES):
                m.d.sync += awaited.eq(awaited - 1)
                with m.If(load.index[:LANE_SHIFT] >= config.lane_words):
                    m.d.sync += nodes_fit.eq(0)

        with m.FSM() as fsm:
            with m.State("waiting"):
                with m.If(model.valid & self.may_start):
                    m.d.sync += [self.loaded.eq(0), outline_fits.eq(0), nodes_fit.eq(0)]
                    m.next = "taking"
            with m.State("taking"):
                m.d.comb += model.ready.eq(1)
                with m.If(model.valid & model.payload.last):
                    m.next = "judging"
            with m.State("judging"):
                with m.If(~self.load.valid & self.may_start):
                    m.d.sync += self.loaded.eq(outline_fits & nodes_fit & (awaited == 0))
                    m.next = "waiting"
        m.d.comb += self.busy.eq(~fsm.ongoing("waiting"))
        return m
