"""The accelerator: its blocks, wired together."""

from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import connect, flipped

from ..align.features import Features
from ..format.image import Outline, Section
from ..format.nodes import VALUE_BITS
from ..pipeline import delayed
from .config import EngineConfig
from .dealer import Dealer
from .fetcher import Fetcher
from .judge import Judge
from .ledger import Ledger
from .meter import Meter
from .ports import EnginePorts
from .slots import Slots
from .tally import Tally
from .walker import Walker, lap_cycles
from .workload import Workload

#: Cycles in which a loaded word reaches its memory, and whatever is derived from it is stored.
_SETTLING_CYCLES = 4


class Engine(wiring.Component):
    """Run any image that fits ``config``: codes in, answers out.

    While ``idle``, ``load`` takes the words of an image's tables and of the first
    ``options.resident`` words of each lane. A sample is the image's ``inputs`` codes on
    ``values``. Up to four may be in flight, and their answers come in order.

    While ``idle`` is high and nothing is offered, the engine's clock may be stopped.
    """

    def __init__(self, config: EngineConfig) -> None:
        self.config = config
        self._features = Features(config)
        self.walkers = [Walker(config, n, self._features.latency) for n in range(config.walkers)]
        super().__init__(EnginePorts)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, options = self.config, self.options
        m.submodules.features = features = self._features
        m.submodules.slots = slots = Slots(config)
        m.submodules.tally = tally = Tally(config)
        m.submodules.judge = judge = Judge()
        m.submodules.dealer = dealer = Dealer(config)
        m.submodules.meter = meter = Meter(config)

        loading, loaded = delayed(m, self.load.valid, reset=True), delayed(m, self.load.payload)
        outline = Signal(Outline)
        new_model = loading & (loaded.section == Section.OUTLINE)
        with m.If(new_model):
            m.d.sync += outline.eq(loaded.word)
        settling = Signal(_SETTLING_CYCLES)
        m.d.sync += settling.eq(Cat(loading, settling))
        load_word, resident = delayed(m, loaded.word), delayed(m, options.resident)
        unit = delayed(m, (Const(1) << outline.unit_shift)[:VALUE_BITS])

        walkers, workloads = self.walkers, []
        for number, walker in enumerate(walkers):
            ledger, workload = Ledger(config), Workload(lap_cycles(features.latency))
            m.submodules[f"walker{number}"] = walker
            m.submodules[f"ledger{number}"] = ledger
            m.submodules[f"workload{number}"] = workload
            connect(m, walker.query, features.queries[number])
            connect(m, tally.ledgers[number], ledger.read)
            m.d.comb += [
                walker.load_word.eq(load_word),
                walker.resident.eq(resident),
                walker.unit.eq(unit),
                walker.live.eq(slots.live),
                walker.start.eq(dealer.starts[number]),
                ledger.credit.eq(walker.credit),
                workload.order.eq(walker.start.order),
                workload.leaves.eq(walker.leaves),
                workload.leaving_slot.eq(walker.credit.slot),
            ]
            workloads.append(workload)
        busy = dealer.dealing | delayed(m, reduce(or_, (w.busy for w in workloads)), reset=True)

        loaders: list[Any] = [features, tally, dealer, *walkers]
        resting = slots.idle & features.idle
        if config.flash:
            m.submodules.fetcher = fetcher = Fetcher(config)
            connect(m, fetcher.flash, flipped(self.flash))
            for walker, port in zip(walkers, fetcher.walkers, strict=True):
                connect(m, walker.fetch, port)
            m.d.comb += fetcher.nodes_address.eq(options.nodes_address)
            loaders.append(fetcher)
            resting &= fetcher.idle
            fault = fetcher.fault
        else:
            fault = Cat(walker.fault for walker in walkers).any()
        for block in loaders:
            m.d.comb += [block.load.valid.eq(loading), block.load.payload.eq(loaded)]
        for block in (tally, judge, dealer):
            m.d.comb += block.live.eq(slots.live)
        for block in (slots, tally, judge):
            m.d.comb += block.busy.eq(busy)

        connect(m, flipped(self.values), features.values)
        connect(m, slots.answers, flipped(self.answers))
        connect(m, slots.scores, flipped(self.scores))
        m.d.comb += [
            features.slot.eq(slots.slot),
            features.open.eq(slots.open),
            slots.new_model.eq(new_model),
            slots.outline.eq(outline),
            slots.options.eq(options),
            slots.sealed.eq(features.last),
            slots.filled.eq(features.filled),
            slots.fault.eq(fault),
            slots.bounds.eq(tally.bounds),
            slots.verdict.eq(judge.verdict),
            tally.outline.eq(outline),
            tally.serial.eq(options.serial),
            tally.judging.eq(judge.judging),
            judge.options.eq(options),
            judge.shared.eq(outline.shared),
            judge.hungry.eq(delayed(m, Cat(w.hungry for w in workloads).all())),
            judge.has_room.eq(delayed(m, Cat(w.has_room for w in workloads).all())),
            judge.upcoming.eq(tally.upcoming),
            judge.bounds.eq(tally.bounds),
            judge.waiting.eq(dealer.waiting),
            dealer.serial.eq(options.serial),
            dealer.shared.eq(outline.shared),
            dealer.order.eq(judge.order),
            dealer.wipe.eq(slots.wipe),
            dealer.upcoming.eq(tally.upcoming),
            meter.value.eq(self.values.valid & self.values.ready),
            meter.last_value.eq(features.last),
            meter.answered.eq(self.answers.valid),
            meter.dealt.eq(dealer.dealt),
            meter.reads.eq(Cat(walker.reads for walker in walkers)),
            meter.visits.eq(Cat(walker.visits for walker in walkers)),
            meter.votes.eq(Cat(w.credit.ends & ~w.credit.wipe for w in walkers)),
            meter.flash_byte.eq(self.flash.data.valid & self.flash.data.ready),
            self.readings.eq(meter.readings),
            self.idle.eq(resting & ~loading & ~settling.any()),
        ]
        return m
