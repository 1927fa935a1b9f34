"""The accelerator: its blocks, wired together."""

from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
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
from .opener import Opener
from .ports import EnginePorts, Load, loading
from .slots import Slots
from .tables import loaded_word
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
        m.submodules.opener = opener = Opener()
        m.submodules.dealer = dealer = Dealer(config)
        m.submodules.meter = meter = Meter(config)

        load, settling = Load.create(), Signal(_SETTLING_CYCLES)
        m.d.sync += [load.valid.eq(self.load.valid), settling.eq(Cat(load.valid, settling))]
        m.d.comb += load.payload.eq(delayed(m, self.load.payload))
        for block in (features, tally, opener, dealer):
            connect(m, load, block.load)
        outline = loaded_word(m, load, Section.OUTLINE, Outline)

        workloads = self._add_walkers(m, load, outline, tally)
        busy = dealer.dealing | delayed(m, reduce(or_, (w.busy for w in workloads)), reset=True)
        hungry = delayed(m, Cat(w.hungry for w in workloads).all())
        for walker, start in zip(self.walkers, dealer.starts, strict=True):
            m.d.comb += [
                walker.start.eq(start),
                walker.live.eq(slots.walked),
                walker.paused.eq(opener.paused),
            ]
        fault, flash_is_idle = self._add_fetcher(m, load)

        connect(m, flipped(self.values), features.values)
        connect(m, slots.answers, flipped(self.answers))
        connect(m, slots.scores, flipped(self.scores))
        value = self.values.valid & self.values.ready
        is_loading = load.valid | settling.any()
        m.d.comb += [
            features.slot.eq(slots.slot),
            features.open.eq(slots.open),
            slots.new_model.eq(loading(load, Section.OUTLINE)),
            slots.outline.eq(outline),
            slots.options.eq(options),
            slots.value.eq(value),
            slots.sealed.eq(features.last),
            slots.filled.eq(features.filled),
            slots.busy.eq(busy),
            slots.fault.eq(fault),
            slots.bounds.eq(tally.bounds),
            slots.verdict.eq(judge.verdict),
            tally.outline.eq(outline),
            tally.serial.eq(options.serial),
            tally.live.eq(slots.live),
            tally.busy.eq(busy),
            tally.judging.eq(judge.judging),
            judge.options.eq(options),
            judge.shared.eq(outline.shared),
            judge.live.eq(slots.live),
            judge.busy.eq(busy),
            judge.hungry.eq(hungry),
            judge.has_room.eq(delayed(m, Cat(w.has_room for w in workloads).all())),
            judge.upcoming.eq(tally.upcoming),
            judge.bounds.eq(tally.bounds),
            judge.waiting.eq(dealer.waiting),
            opener.outline.eq(outline),
            opener.begins.eq(slots.head_start),
            opener.slot.eq(slots.slot),
            opener.hungry.eq(hungry),
            opener.readable.eq(features.readable),
            opener.has_bounds.eq(tally.upcoming.valid),
            dealer.serial.eq(options.serial),
            dealer.shared.eq(outline.shared),
            dealer.live.eq(slots.walked),
            dealer.order.eq(Mux(opener.order.valid, opener.order, judge.order)),
            dealer.wipe.eq(slots.wipe),
            dealer.upcoming.eq(tally.upcoming),
            meter.value.eq(value),
            meter.last_value.eq(features.last),
            meter.answered.eq(self.answers.valid),
            meter.dealt.eq(dealer.dealt),
            meter.paused.eq(opener.paused),
            meter.reads.eq(Cat(walker.reads for walker in self.walkers)),
            meter.visits.eq(Cat(walker.visits for walker in self.walkers)),
            meter.votes.eq(Cat(w.credit.ends & ~w.credit.wipe for w in self.walkers)),
            meter.flash_byte.eq(self.flash.data.valid & self.flash.data.ready),
            self.readings.eq(meter.readings),
            self.idle.eq(slots.idle & features.idle & flash_is_idle & ~is_loading),
        ]
        return m

    def _add_walkers(self, m: Module, load: Any, outline: Any, tally: Tally) -> list[Workload]:
        """Give each walker its model, its features, a ledger and a workload."""
        load_word, resident = delayed(m, load.payload.word), delayed(m, self.options.resident)
        unit = delayed(m, (Const(1) << outline.unit_shift)[:VALUE_BITS])
        workloads = [Workload(lap_cycles(self._features.latency)) for _ in self.walkers]
        for number, (walker, workload) in enumerate(zip(self.walkers, workloads, strict=True)):
            m.submodules[f"walker{number}"] = walker
            m.submodules[f"ledger{number}"] = ledger = Ledger(self.config)
            m.submodules[f"workload{number}"] = workload
            connect(m, load, walker.load)
            connect(m, walker.query, self._features.queries[number])
            connect(m, tally.ledgers[number], ledger.read)
            m.d.comb += [
                walker.load_word.eq(load_word),
                walker.resident.eq(resident),
                walker.unit.eq(unit),
                ledger.credit.eq(walker.credit),
                workload.order.eq(walker.start.order),
                workload.leaves.eq(walker.leaves),
                workload.leaving_slot.eq(walker.credit.slot),
            ]
        return workloads

    def _add_fetcher(self, m: Module, load: Any) -> tuple[Any, Any]:
        """Returns whether a walk has just left the image, and whether the flash is let go of."""
        if not self.config.flash:
            return Cat(walker.fault for walker in self.walkers).any(), 1
        m.submodules.fetcher = fetcher = Fetcher(self.config)
        connect(m, load, fetcher.load)
        connect(m, fetcher.flash, flipped(self.flash))
        for walker, port in zip(self.walkers, fetcher.walkers, strict=True):
            connect(m, walker.fetch, port)
        m.d.comb += fetcher.nodes_address.eq(self.options.nodes_address)
        return fetcher.fault, fetcher.idle
