"""The detector: its blocks and the forest's walkers, wired together."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import fifo, wiring
from amaranth.lib.wiring import In, connect, flipped

from ..forest.config import EngineConfig
from ..forest.fetcher import Fetcher
from ..forest.ports import EnginePorts, Load, Score, loading
from ..forest.walker import READ_LATENCY, Walker, lap_cycles
from ..forest.workload import Workload
from ..format.cascades import Aperture, Ending, Table
from ..format.image import Section
from ..format.nodes import SCORE_BITS
from ..pipeline import delayed
from .bursts import Bursts
from .frame import Frame
from .intake import Intake
from .integrals import Integrals
from .norms import SQUARED_BITS, Norms
from .ports import PixelStream
from .raster import Raster
from .sequencer import Sequencer
from .source import Source

_HIT_ROOM, _HITS_IN_FLIGHT = 32, 4


class Detector(wiring.Component):
    """Run any cascade that fits ``config``: frames and jobs in, hits out.

    It has an ``Engine``'s ports and is loaded like one. ``values`` takes each ``Job``, and the
    pixels of a fill. ``scores`` gives each ``Hit``, in no fixed order, and for the job that
    finishes an ``Ending`` above 32 empty bits. It has no ``answers`` or ``readings``.
    """

    def __init__(self, config: EngineConfig) -> None:
        self.config = config
        super().__init__({**EnginePorts.members, "pixels": In(PixelStream)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.intake = intake = Intake()
        m.submodules.frame = frame = Frame()
        m.submodules.raster = raster = Raster()
        m.submodules.integrals = integrals = Integrals()
        m.submodules.norms = norms = Norms()
        m.submodules.sequencer = sequencer = Sequencer()
        m.submodules.bursts = bursts = Bursts()

        load, aperture, contrast = Load.create(), Signal(Aperture), Signal(SQUARED_BITS)
        m.d.sync += [load.valid.eq(self.load.valid), load.payload.eq(self.load.payload)]
        for which, register in ((Table.APERTURE, aperture), (Table.CONTRAST, contrast)):
            with m.If(loading(load, Section(which))):
                m.d.sync += register.eq(load.payload.word)

        connect(m, flipped(self.values), intake.values)
        connect(m, flipped(self.pixels), intake.pixels)
        connect(m, intake.jobs, raster.jobs)
        connect(m, load, sequencer.load)
        spot = delayed(m, raster.spot, Frame.LATENCY, reset=True)
        for block in (integrals, norms):
            m.d.comb += [block.spot.eq(spot), block.brightness.eq(frame.brightness)]
        m.d.comb += [
            frame.stroke.eq(intake.stroke),
            frame.x.eq(raster.x),
            frame.y.eq(raster.y),
            raster.aperture.eq(aperture),
            raster.has_room.eq(integrals.has_room),
            raster.closed.eq(sequencer.closed),
            integrals.tilted.eq(aperture.tilted),
            norms.aperture.eq(aperture),
            norms.contrast.eq(contrast),
            sequencer.last_stage.eq(aperture.last_stage),
            sequencer.opened.eq(raster.opened),
            sequencer.row.eq(raster.row),
            sequencer.norm.eq(norms.norm),
            sequencer.measured.eq(norms.measured),
            sequencer.backlogged.eq(bursts.backlogged),
            sequencer.account.eq(bursts.account),
            bursts.deals.eq(sequencer.deals),
            bursts.burst.eq(sequencer.burst),
            bursts.slot.eq(sequencer.slot),
        ]
        fault, flash_is_idle = self._add_walkers(m, load, integrals, sequencer, bursts)

        m.submodules.hits = hits = fifo.SyncFIFO(width=SCORE_BITS + 1, depth=_HIT_ROOM)
        has_room = delayed(m, hits.level < _HIT_ROOM - _HITS_IN_FLIGHT)
        ending = Signal(Score)
        m.d.sync += [
            ending.score[32:].eq(Ending.DONE.value | Mux(fault, Ending.FAULT.value, 0)),
            ending.last.eq(1),
        ]
        m.d.comb += [
            sequencer.may_hit.eq(has_room),
            raster.may_finish.eq(has_room),
            hits.w_en.eq(sequencer.hits | raster.finished),
            hits.w_data.eq(Mux(raster.finished, ending, sequencer.hit)),
            hits.r_en.eq(self.scores.ready),
            self.scores.valid.eq(hits.r_rdy),
            self.scores.payload.eq(hits.r_data),
            self.idle.eq(intake.idle & raster.vacant & flash_is_idle),
        ]
        return m

    def _add_walkers(
        self, m: Module, load: Any, integrals: Any, sequencer: Any, bursts: Any
    ) -> tuple[Any, Any]:
        """Returns whether any walk has left the image, and whether the flash is let go of."""
        config = self.config
        load_word, resident = delayed(m, load.payload.word), delayed(m, self.options.resident)
        walkers = [Walker(config, number, Source.LATENCY) for number in range(config.walkers)]

        # A word of the integrals is stored in the gap where neither walker asked a question.
        asks = Cat(walker.reads for walker in walkers).any()
        words = integrals.words
        m.d.comb += words.ready.eq(delayed(m, ~asks, READ_LATENCY + Source.STORE_DELAY - 1))
        stores, word = delayed(m, words.valid & words.ready, reset=True), delayed(m, words.payload)
        m.d.comb += sequencer.stored.valid.eq(stores & word.completes)
        m.d.comb += sequencer.stored.slot.eq(word.slot)

        rooms = []
        for number, walker in enumerate(walkers):
            m.submodules[f"walker{number}"] = walker
            m.submodules[f"source{number}"] = source = Source(config, number)
            m.submodules[f"workload{number}"] = workload = Workload(lap_cycles(Source.LATENCY))
            connect(m, load, walker.load)
            connect(m, load, source.load)
            connect(m, walker.query, source.query)
            m.d.comb += [
                walker.load_word.eq(load_word),
                walker.resident.eq(resident),
                walker.unit.eq(source.unit),
                walker.live.eq(-1),
                walker.start.eq(bursts.starts[number]),
                bursts.credits[number].eq(walker.credit),
                workload.order.eq(walker.start.order),
                workload.leaves.eq(walker.leaves),
                source.tilted.eq(integrals.tilted),
                source.turned.eq(sequencer.turned),
                source.view.eq(sequencer.view),
                source.stores.eq(stores),
                source.word.eq(word),
            ]
            rooms.append(workload.has_room)
        m.d.sync += bursts.hold.eq(integrals.needs_gap | ~Cat(rooms).all())

        faults, flash_is_idle = Cat(walker.fault for walker in walkers), 1
        if config.flash:
            m.submodules.fetcher = fetcher = Fetcher(config)
            connect(m, load, fetcher.load)
            connect(m, fetcher.flash, flipped(self.flash))
            for walker, port in zip(walkers, fetcher.walkers, strict=True):
                connect(m, walker.fetch, port)
            m.d.comb += fetcher.nodes_address.eq(self.options.nodes_address)
            faults, flash_is_idle = fetcher.fault, fetcher.idle
        fault = Signal()
        m.d.sync += fault.eq(fault | faults.any())
        return fault, flash_is_idle
