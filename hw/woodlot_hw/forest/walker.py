"""A walker: a ring of pipeline stages in which many walks take turns, one node a cycle."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, fifo, wiring
from amaranth.lib.wiring import In, Out

from ..format.nodes import VALUE_BITS, WORD_BITS, Split
from ..pipeline import delayed
from .config import EngineConfig
from .decoder import Decoder
from .lanes import LaneMemory
from .messages import Credit, Fetch, Start, walk_layout
from .parking import Parking
from .ports import RESIDENT_BITS, SLOTS, Load, Query

#: The most walks that a walker may be given at once.
CAPACITY = 32
#: Cycles from a walk entering the ring to its word being in a register.
READ_LATENCY = 3


def lap_cycles(source_latency: int) -> int:
    """Cycles from one node of a walk to the next, if no other walk is waiting for the ring."""
    return READ_LATENCY + source_latency + 1


class _Passage(data.Struct):
    """How a walk goes round this time."""

    wipe: 1
    #: The word came from flash.
    fetched: 1
    #: The word is in flash and has yet to be asked for.
    absent: 1


class Walker(wiring.Component):
    """Walk the trees in ``start``, up to ``CAPACITY`` at once, and credit their leaves.

    A new walk enters the ring first, then one whose word has come from flash, then whichever has
    waited longest. A walk whose slot is not ``live`` is dropped at the end of its lap. One that
    asks its question while the walker is ``paused`` stays where it is, and asks again.
    ``load_word`` is the word of ``load``, one cycle later; all walkers share that register.
    """

    def __init__(self, config: EngineConfig, number: int, source_latency: int) -> None:
        if source_latency < Decoder.LATENCY:
            raise ValueError(f"a feature source takes at least {Decoder.LATENCY} cycles")
        self._config, self._number, self._latency = config, number, source_latency
        super().__init__(
            {
                "load": In(Load),
                "load_word": In(WORD_BITS),
                "resident": In(RESIDENT_BITS),
                "unit": In(VALUE_BITS),
                "live": In(SLOTS),
                "paused": In(1),
                "start": In(Start),
                "query": Out(Query),
                "fetch": Out(Fetch),
                "credit": Out(Credit),
                # A walk or a wipe of `credit.slot` has left the walker.
                "leaves": Out(1),
                # A walk needed a word that this engine cannot reach.
                "fault": Out(1),
                # The word at `walk` is being read.
                "reads": Out(1),
                "walk": Out(walk_layout(config)),
                "visits": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, layout = self._config, walk_layout(self._config)
        lap = READ_LATENCY + self._latency
        m.submodules.lanes = lanes = LaneMemory(config, self._number)
        m.submodules.decoder = decoder = Decoder(layout["address"].width)
        m.submodules.waiting = waiting = fifo.SyncFIFO(width=layout.size, depth=CAPACITY)
        wiring.connect(m, wiring.flipped(self.load), lanes.load)

        # The head of the ring, and what has been round it.
        valid = Signal()
        walk, passage = Signal(layout, reset_less=True), Signal(_Passage, reset_less=True)
        asking = delayed(m, walk, READ_LATENCY)
        decoding = delayed(m, asking, self._latency - Decoder.LATENCY)
        nearly = delayed(m, decoding, Decoder.LATENCY - 1)
        done, passed = delayed(m, nearly), delayed(m, passage, lap)
        nearly_valid = delayed(m, valid, lap - 1, reset=True)
        done_valid = delayed(m, nearly_valid, reset=True)
        is_live = nearly_valid & self.live.bit_select(nearly.slot, 1)
        counts = delayed(m, is_live & ~delayed(m, passage.wipe, lap - 1), reset=True)

        is_fetched = delayed(m, passage.fetched, READ_LATENCY - 1)
        is_absent = delayed(m, passage.absent, READ_LATENCY)
        word = delayed(m, Mux(is_fetched, self.fetch.word, lanes.word))
        m.d.comb += [
            lanes.load_word.eq(self.load_word),
            lanes.start.eq(self.start),
            lanes.walk.eq(walk),
            self.query.slot.eq(asking.slot),
            self.query.group.eq(asking.group),
            self.query.column.eq(Split(word).column),
            self.query.threshold.eq(Split(word).threshold),
            decoder.word.eq(delayed(m, word, self._latency - Decoder.LATENCY)),
            decoder.stays.eq(delayed(m, is_absent | self.paused, self._latency - Decoder.LATENCY)),
            decoder.address.eq(decoding.address),
            decoder.resident.eq(self.resident),
            decoder.unit.eq(self.unit),
        ]

        side, moved = Signal(decoder.near.shape()), Signal(layout)
        goes_far = decoder.is_split & (self.query.left == decoder.far_is_left)
        m.d.comb += [
            side.eq(Mux(goes_far, decoder.far, decoder.near)),
            moved.eq(done),
            moved.address.eq(side.address),
        ]
        goes_on = counts & ~side.ends
        stays, goes_off = goes_on & side.on_chip, goes_on & ~side.on_chip

        resumed_valid, resumed = Signal(), Signal(layout)
        if config.flash:
            m.submodules.parking = parking = Parking(config, self._number, CAPACITY)
            wiring.connect(m, parking.fetch, wiring.flipped(self.fetch))
            m.d.comb += [
                parking.live.eq(self.live),
                parking.paused.eq(self.paused),
                parking.walk.eq(moved),
                parking.parks.eq(goes_on & ~passed.fetched & ~side.on_chip),
                parking.returns.eq(goes_on & passed.fetched),
                parking.ends.eq(done_valid & ~goes_on & passed.fetched),
                parking.resumed.ready.eq(~lanes.fresh.valid),
                resumed_valid.eq(parking.resumed.valid),
                resumed.eq(parking.resumed.payload),
            ]
        else:
            m.d.sync += self.fault.eq(goes_off)

        fresh = lanes.fresh
        m.d.sync += [valid.eq(1), passage.eq(0)]
        m.d.comb += [waiting.w_data.eq(moved), waiting.w_en.eq(stays)]
        with m.If(fresh.valid):
            m.d.sync += [
                walk.eq(fresh.walk),
                passage.wipe.eq(fresh.wipe),
                passage.absent.eq(fresh.walk.address >= self.resident),
            ]
        with m.Elif(resumed_valid):
            m.d.sync += [walk.eq(resumed), passage.fetched.eq(1)]
        with m.Elif(waiting.r_rdy):
            m.d.sync += walk.eq(waiting.r_data)
            m.d.comb += waiting.r_en.eq(1)
        with m.Else():
            m.d.sync += [walk.eq(moved), valid.eq(stays)]
            m.d.comb += waiting.w_en.eq(0)

        wipes = done_valid & passed.wipe
        credit = Signal(Credit, reset_less=True)
        m.d.sync += [
            credit.adds.eq(wipes | (counts & side.adds)),
            credit.ends.eq(wipes | (counts & side.ends)),
            credit.wipe.eq(passed.wipe),
            credit.slot.eq(done.slot),
            credit.output.eq(Mux(passed.wipe, done.group, decoder.output)),
            credit.value.eq(decoder.value),
            credit.group.eq(done.group),
            credit.reach.eq(done.reach),
            self.leaves.eq(done_valid & ~(goes_on if config.flash else stays)),
            self.visits.eq(counts & decoder.is_split),
        ]
        m.d.comb += [
            self.credit.eq(credit),
            self.walk.eq(walk),
            self.reads.eq(valid & ~passage.wipe & ~passage.absent),
        ]
        return m
