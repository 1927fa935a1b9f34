"""Where a walker's walks wait for flash, so that those on chip can carry on."""

import enum
from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import fifo, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from .config import EngineConfig
from .messages import Fetch, walk_layout
from .ports import SLOTS


class _State(enum.IntEnum):
    VACANT = 0
    WANTING = 1
    READY = 2
    WALKING = 3


class Parking(wiring.Component):
    """Queue up to ``depth`` walks that have left the chip, and see them to their end one by one.

    Addresses only rise, so a walk never comes back on chip; keeping to one walk keeps the burst
    going. ``resumed`` offers it whenever ``fetch.word`` is its word, or its sample is no longer
    live. It then either ``returns`` with its next address in ``walk``, or ``ends``.

    No walk leaves the queue while ``paused``, so an input that stalls cannot hold the flash.
    """

    def __init__(self, config: EngineConfig, number: int, depth: int) -> None:
        self._config, self._number, self._depth = config, number, depth
        super().__init__(
            {
                "live": In(SLOTS),
                "paused": In(1),
                "walk": In(walk_layout(config)),
                "parks": In(1),
                "returns": In(1),
                "ends": In(1),
                "resumed": Out(stream.Signature(walk_layout(config))),
                "fetch": Out(Fetch),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        layout = walk_layout(self._config)
        m.submodules.queue = queue = fifo.SyncFIFO(width=layout.size, depth=self._depth)
        state, current = Signal(_State), Signal(layout, reset_less=True)
        is_live = self.live.bit_select(current.slot, 1)
        is_wanting = state == _State.WANTING

        with m.Switch(state):
            with m.Case(_State.VACANT):
                m.d.sync += current.eq(queue.r_data)
                with m.If(queue.r_rdy & ~self.paused):
                    m.d.comb += queue.r_en.eq(1)
                    m.d.sync += state.eq(_State.WANTING)
            with m.Case(_State.WANTING):
                with m.If(self.fetch.arrives | ~is_live):
                    m.d.sync += state.eq(_State.READY)
            with m.Case(_State.WALKING):
                m.d.sync += current.address.eq(self.walk.address)
                with m.If(self.returns):
                    m.d.sync += state.eq(_State.WANTING)
                with m.If(self.ends):
                    m.d.sync += state.eq(_State.VACANT)
        with m.If(self.resumed.valid & self.resumed.ready):
            m.d.sync += state.eq(_State.WALKING)

        number = Const(self._number, exact_log2(self._config.walkers))
        m.d.comb += [
            queue.w_data.eq(self.walk),
            queue.w_en.eq(self.parks),
            self.resumed.valid.eq((state == _State.READY) | (is_wanting & self.fetch.arrives)),
            self.resumed.payload.eq(current),
            self.fetch.holds.eq(state != _State.VACANT),
            self.fetch.wants.eq(is_wanting),
            self.fetch.lane.eq(Cat(number, current.lane)),
            self.fetch.address.eq(current.address),
        ]
        return m
