"""The upright and the tilted integral image of the raster."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import fifo, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..pipeline import delayed, lut_ram, peek, write
from .ports import ABREAST, STRIP, SUM_BITS, Spot, Store

_QUEUE_WORDS = 64
#: With this many words waiting, a whole row of both integrals and the end of the last still fit.
_CROWDED = 16


class Integrals(wiring.Component):
    """Turn each ``spot`` and its ``brightness`` into ``words`` of the ring.

    Nothing is ever cleared, not even between rows: whatever the sums start from is common to the
    corners of a rectangle, and cancels. The tilted integral is the difference of two sums of the
    rows' prefixes, one along each diagonal.

    Each word takes a cycle from the walkers, so ``needs_gap`` is high once for each, and for as
    long as there is not room for another row.
    """

    spot: In(Spot)
    brightness: In(8)
    tilted: In(1)
    words: Out(stream.Signature(Store))
    has_room: Out(1)
    needs_gap: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        spot = delayed(m, self.spot, reset=True)
        prefix, last_prefix, last_falling = (Signal(SUM_BITS, reset_less=True) for _ in range(3))
        with m.If(self.spot.valid):
            m.d.sync += [prefix.eq(prefix + self.brightness), last_prefix.eq(prefix)]

        lines = {
            name: lut_ram(m, name, SUM_BITS, STRIP) for name in ("upright", "rising", "falling")
        }
        sums = {
            "upright": peek(m, lines["upright"], spot.column) + prefix,
            "rising": peek(m, lines["rising"], delayed(m, self.spot.column + 1)) + prefix,
            "falling": last_falling + last_prefix,
        }
        above_falling = peek(m, lines["falling"], spot.column)
        with m.If(spot.valid):
            m.d.sync += last_falling.eq(above_falling)
        for name, total in sums.items():
            write(m, lines[name], spot.column, total, spot.valid)
        upright, rising, falling = (delayed(m, total[:SUM_BITS]) for total in sums.values())

        # A row's entries come in a run, so their words gather in plain shift registers.
        uprights, tilts = (Signal(ABREAST * SUM_BITS, reset_less=True) for _ in range(2))
        tilt = delayed(m, (rising - falling)[:SUM_BITS])
        m.d.sync += [
            uprights.eq(Cat(uprights[SUM_BITS:], upright)),
            tilts.eq(Cat(tilts[SUM_BITS:], tilt)),
        ]
        first = delayed(m, spot, 2, reset=True)
        second = delayed(m, first, reset=True)
        within = exact_log2(ABREAST)
        is_tilts = self.tilted & second.valid & second.column[:within].all()
        is_uprights = first.valid & first.column[:within].all()

        source: Any = Spot(Mux(is_tilts, second, first))
        word = Signal(Store, reset_less=True)
        m.d.sync += [
            word.address.eq(Cat(source.column[within:], source.row)),
            word.entries.eq(Mux(is_tilts, tilts, uprights)),
            word.completes.eq(source.completes & source.column.all() & (is_tilts == self.tilted)),
            word.slot.eq(source.slot),
        ]
        with m.If(self.tilted):
            m.d.sync += word.address[-1].eq(is_tilts)

        m.submodules.queue = queue = fifo.SyncFIFO(width=len(word.as_value()), depth=_QUEUE_WORDS)
        m.d.sync += [
            queue.w_en.eq(is_uprights | is_tilts),
            self.has_room.eq(queue.level <= _CROWDED),
            self.needs_gap.eq(is_uprights | is_tilts | ~self.has_room),
        ]
        m.d.comb += [
            queue.w_data.eq(word),
            queue.r_en.eq(self.words.ready),
            self.words.valid.eq(queue.r_rdy),
            self.words.payload.eq(queue.r_data),
        ]
        return m
