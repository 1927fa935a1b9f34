"""Fetch the words that are not on chip, straight from flash."""

from typing import Any

from amaranth import Array, Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..format.image import Section
from ..format.nodes import ADDRESS_BITS, LANES, WORD_BITS, WORD_BYTES, Kind, Leaf
from ..format.records import join
from ..pipeline import delayed, peek
from .config import EngineConfig
from .messages import Fetch
from .ports import FLASH_ADDRESS_BITS, FlashReads, Load
from .tables import loaded_table


class Fetcher(wiring.Component):
    """Serve one walker until its tree ends, then the next that holds a walk.

    The burst runs on while the walker compares, so the next word in memory costs no jump. Nor
    does the one after it: reading a word through is quicker than sending an address. A word
    beyond the last lane arrives as an empty leaf, with ``fault``.
    """

    def __init__(self, config: EngineConfig) -> None:
        self._walkers = config.walkers
        super().__init__(
            {
                "load": In(Load),
                "nodes_address": In(FLASH_ADDRESS_BITS),
                "walkers": In(Fetch).array(config.walkers),
                "flash": Out(FlashReads),
                "fault": Out(1),
                "idle": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        flash = self.flash
        served, holds = self._choose_walker(m)

        def of_served(member: str) -> Any:
            return Array(getattr(walker, member) for walker in self.walkers)[served]

        # A want is noticed once, and must then last until its word arrives.
        wants = delayed(m, holds & of_served("wants"), reset=True)
        address, lane = delayed(m, of_served("address")), delayed(m, of_served("lane"))
        is_new = wants & ~delayed(m, wants, reset=True)

        streaming = Signal()
        # The word that the burst is in, and the one after it.
        upcoming, after = (Signal.like(address, name=name) for name in ("upcoming", "after"))
        follows, skips = streaming & (address == upcoming), streaming & (address == after)
        placing = delayed(m, is_new, reset=True)
        jumps, skipping = Signal(), Signal()
        m.d.sync += [
            jumps.eq(~follows & ~skips),
            flash.stop.eq(streaming & (~holds | (is_new & ~follows & ~skips))),
        ]
        with m.If(is_new):
            m.d.sync += [upcoming.eq(address + 1), after.eq(address + 2), skipping.eq(skips)]

        starts = loaded_table(m, self.load, Section.LANES, bits=ADDRESS_BITS, depth=2 * LANES)
        words = delayed(m, peek(m, starts, LANES))
        index = delayed(m, peek(m, starts, lane) + address)
        is_beyond = delayed(m, index >= words)
        offset = delayed(m, ((index << 2) + index)[:FLASH_ADDRESS_BITS])
        placed = delayed(m, placing & wants, reset=True) & wants
        starting = placed & delayed(m, jumps) & ~is_beyond
        m.d.sync += [flash.start.eq(starting), flash.address.eq(self.nodes_address + offset)]

        # The last byte of a word is taken only when it is known whether anyone wants the word.
        pending, count = Signal(), Signal(range(WORD_BYTES))
        earlier, word = Signal(WORD_BITS - 8, reset_less=True), Signal(WORD_BITS, reset_less=True)
        is_last, arrives = count == WORD_BYTES - 1, Signal()
        m.d.comb += flash.data.ready.eq(streaming & (pending | ~is_last))
        with m.If(flash.data.valid & flash.data.ready):
            m.d.sync += [count.eq(count + 1), earlier.eq(Cat(earlier[8:], flash.data.payload))]
            with m.If(is_last):
                m.d.sync += [count.eq(0), skipping.eq(0)]
                with m.If(~skipping):
                    m.d.comb += arrives.eq(1)
                    m.d.sync += [word.eq(Cat(earlier, flash.data.payload)), pending.eq(0)]
        m.d.sync += self.fault.eq(placed & is_beyond)
        with m.If(placed & is_beyond):
            m.d.comb += arrives.eq(1)
            m.d.sync += word.eq(join(Leaf, kind=Kind.PLAIN))
        with m.Elif(placed):
            m.d.sync += pending.eq(1)
        with m.If(flash.stop):
            m.d.sync += streaming.eq(0)
        with m.If(flash.start):
            m.d.sync += [streaming.eq(1), count.eq(0)]
        with m.If(~wants):
            m.d.sync += pending.eq(0)

        for number, walker in enumerate(self.walkers):
            m.d.comb += walker.word.eq(word)
            m.d.sync += walker.arrives.eq(arrives & wants & (served == number))
        m.d.comb += self.idle.eq(~(holds | streaming | flash.start | flash.stop))
        return m

    def _choose_walker(self, m: Module) -> tuple[Signal, Signal]:
        """The walker being served, and whether one is."""
        served, holds = Signal(range(self._walkers)), Signal()
        holding = Cat(walker.holds for walker in self.walkers)
        with m.If(holds):
            m.d.sync += holds.eq(holding.bit_select(served, 1))
        with m.Else():
            m.d.sync += holds.eq(holding.any())
            for number in reversed(range(self._walkers)):
                with m.If(holding[number]):
                    m.d.sync += served.eq(number)
        return served, holds
