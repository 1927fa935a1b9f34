"""Deal a group's next trees out to the walkers."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..format.image import Group, Section
from ..pipeline import delayed, lut_ram, peek
from .config import EngineConfig
from .messages import Bounds, Order, Start
from .ports import SLOTS, Load, in_slot
from .tables import loaded_table

_TREE_BITS = Group.as_shape()["count"].width


class Dealer(wiring.Component):
    """Turn an order into a tree for each walker (with ``serial``, for one), ``LATENCY`` cycles on.

    Consecutive trees live with consecutive walkers, so a hand is a range of tree numbers.
    A wipe also returns its group to its first tree. It displaces the judge's order of the same
    cycle, which the next pass repeats.

    ``waiting`` says, a cycle later, whether the group of ``upcoming`` had trees left.
    ``dealing`` marks the slots whose hands the walkers have not counted yet.
    """

    LATENCY = 4

    def __init__(self, config: EngineConfig) -> None:
        self._config = config
        super().__init__(
            {
                "load": In(Load),
                "serial": In(1),
                "shared": In(1),
                "live": In(SLOTS),
                "order": In(Order),
                "wipe": In(Order),
                "upcoming": In(Bounds),
                "waiting": Out(1),
                "starts": Out(Start).array(config.walkers),
                "dealt": Out(range(config.walkers + 1)),
                "dealing": Out(SLOTS),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        walkers, outputs = self._config.walkers, self._config.outputs
        walker_bits, entry_bits = exact_log2(walkers), exact_log2(outputs)
        groups = loaded_table(m, self.load, Section.GROUPS, bits=2 * _TREE_BITS, depth=outputs)
        # The last hand counts in full, so without a bit to spare a large group would start over.
        started = lut_ram(m, "started", _TREE_BITS + 1, outputs)

        def started_of(slot: Any, group: Any) -> Any:
            return peek(m, started, in_slot(slot, group, entry_bits))

        asked = Mux(self.shared, 0, self.upcoming.output)
        m.d.sync += self.waiting.eq(
            started_of(self.upcoming.slot, asked) < Group(peek(m, groups, asked)).count
        )

        chosen = Order(Mux(self.wipe.valid, self.wipe, self.order))
        order = delayed(m, chosen, reset=True)
        group = Group(delayed(m, peek(m, groups, chosen.group)))
        done, hand = started_of(order.slot, order.group), Mux(self.serial, 1, walkers)
        deals = order.wipe | (self.live.bit_select(order.slot, 1) & (done < group.count))
        advance = started.write_port()
        m.d.comb += [
            advance.en.eq(order.valid & deals),
            advance.addr.eq(in_slot(order.slot, order.group, entry_bits)),
            advance.data.eq(Mux(order.wipe, 0, done + hand)),
        ]

        accepted = Signal(Order)
        m.d.sync += [accepted.eq(order), accepted.valid.eq(advance.en)]
        left = delayed(m, (group.count - done)[:_TREE_BITS])
        counted, first = (
            delayed(m, accepted, reset=True),
            delayed(m, (group.first + done)[:_TREE_BITS], 2),
        )
        with m.If(accepted.valid & ~accepted.wipe):
            m.d.sync += self.dealt.eq(Mux(left < hand, left, hand))
        with m.Else():
            m.d.sync += self.dealt.eq(0)

        first_walker, row = first[:walker_bits], first[walker_bits:]
        next_row = row + 1
        for number, start in enumerate(self.starts):
            place = (number - first_walker)[:walker_bits]
            m.d.sync += [
                start.order.eq(counted),
                start.order.valid.eq(counted.valid & (counted.wipe | (place < self.dealt))),
            ]
            tree = delayed(m, Mux(number < first_walker, next_row, row))
            m.d.comb += self.starts[number].tree.eq(tree)

        # The walkers' counts reach `busy` two cycles after their starts.
        on_the_way = [Signal(SLOTS, name=f"on_the_way{n}") for n in range(self.LATENCY)]
        m.d.sync += Cat(on_the_way).eq(Cat((advance.en << order.slot)[:SLOTS], *on_the_way))
        pending = (order.valid << order.slot)[:SLOTS] & Mux(self.serial | order.wipe, -1, 0)
        for slots in on_the_way:
            pending |= slots
        m.d.comb += self.dealing.eq(pending)
        return m
