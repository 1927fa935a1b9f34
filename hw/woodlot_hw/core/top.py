"""The core: an engine between a loader, an intake and an outlet."""

from dataclasses import replace
from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.fifo import SyncFIFO
from amaranth.lib.wiring import In, Out

from ..forest.config import EngineConfig
from ..forest.engine import Engine
from ..forest.ports import SLOTS, Schedule
from .intake import Intake
from .loader import Loader
from .outlet import Outlet
from .ports import Answers, Models, Samples


class Core(wiring.Component):
    """Runs any model that fits ``config``. It adds two cycles to the engine's latency.

    A packet on ``model`` replaces the model, once the samples before it are answered. Samples wait
    until ``loaded`` is high. Each then gets one packet on ``answers``, in order: its label, or
    ``NO_LABEL`` if it had the wrong length; then its scores, if it began with ``want_scores`` high.
    """

    model: In(Models)
    samples: In(Samples)
    answers: Out(Answers)
    want_scores: In(1)
    loaded: Out(1)

    def __init__(self, config: EngineConfig) -> None:
        self.config = replace(config, flash=False)
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.engine = engine = Engine(self.config)
        m.submodules.loader = loader = Loader(self.config)
        m.submodules.intake = intake = Intake()
        m.submodules.outlet = outlet = Outlet()
        m.submodules.misshapen = misshapen = SyncFIFO(width=1, depth=2 * SLOTS)
        wiring.connect(m, wiring.flipped(self.model), loader.model)
        wiring.connect(m, loader.load, engine.load)
        wiring.connect(m, wiring.flipped(self.samples), intake.samples)
        wiring.connect(m, intake.values, engine.values)
        wiring.connect(m, intake.misshapen, misshapen.w_stream)
        wiring.connect(m, misshapen.r_stream, outlet.misshapen)
        wiring.connect(m, engine.answers, outlet.answers)
        wiring.connect(m, engine.scores, outlet.scores)
        wiring.connect(m, outlet.packets, wiring.flipped(self.answers))

        with_scores = Signal()
        drained = intake.empty & ~misshapen.r_rdy & ~outlet.amid_scores & engine.idle
        changing = self.model.valid | loader.busy | (self.want_scores != with_scores)
        with m.If(drained):
            m.d.sync += with_scores.eq(self.want_scores)
        m.d.comb += [
            loader.may_start.eq(drained),
            self.loaded.eq(loader.loaded),
            intake.inputs.eq(loader.inputs),
            intake.hold.eq(changing | ~loader.loaded),
            outlet.with_scores.eq(with_scores),
            engine.options.schedule.eq(Mux(with_scores, Schedule.ALL, Schedule.BEST_FIRST)),
            engine.options.scores.eq(with_scores),
            engine.options.resident.eq(self.config.lane_words),
        ]
        return m
