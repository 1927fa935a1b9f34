"""Branch and bound: from the bounds, which trees to walk next and when the answer is certain."""

from typing import Any

from amaranth import Array, Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..format.nodes import MAX_OUTPUTS, OUTPUT_BITS, SCORE_BITS
from ..pipeline import delayed
from .messages import Bounds, Order, Verdict
from .ports import SLOTS, Options, Schedule


class Standing(data.Struct):
    """An output with a score. Read as one number, it puts ties in favour of the lower output."""

    inverse_output: OUTPUT_BITS
    score: SCORE_BITS
    exists: 1


class Judge(wiring.Component):
    """Give a verdict two cycles after a pass in which no rival can catch the leader.

    The leader has the highest low bound. Its own high bound is at least that, so it is safe once
    the second-highest high bound ranks below its low bound. A quiet pass with no tree left to
    start also ends a sample, which is how ``Schedule.ALL`` ends.

    With ``options.serial``, each pass orders one tree, as the golden model would. Otherwise every
    output that can still win orders trees as it passes, while the walkers are ``hungry``; the
    output with the highest bound in the last pass does so for as long as they have room.

    ``waiting`` says whether the group of ``bounds`` has trees that have not been started.
    """

    options: In(Options)
    shared: In(1)
    live: In(SLOTS)
    busy: In(SLOTS)
    hungry: In(1)
    has_room: In(1)
    upcoming: In(Bounds)
    bounds: In(Bounds)
    waiting: In(1)
    order: Out(Order)
    verdict: Out(Verdict)
    judging: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bounds, serial = self.bounds, self.options.serial
        best_first, rounds, every = (self.options.schedule == each for each in Schedule)
        low, high = bounds.low, bounds.high

        # Per slot: the score that an output must be able to reach, and the one to favour.
        bars = Array(Signal(SCORE_BITS, reset_less=True, name=f"bar{n}") for n in range(SLOTS))
        favourites = Array(Signal(OUTPUT_BITS, name=f"favourite{n}") for n in range(SLOTS))
        # In the paper's rounds, outputs below this one have had their turn.
        turn = Signal(range(MAX_OUTPUTS + 1))

        leader, top, second, pick = (
            Signal(Standing, reset_less=True, name=name)
            for name in ("leader", "top", "second", "pick")
        )
        as_low, as_high = Cat(~bounds.output, low, 1), Cat(~bounds.output, high, 1)
        can_win = high >= delayed(m, bars[self.upcoming.slot])
        eligible = self.waiting & can_win & (bounds.output >= turn)
        with m.If(bounds.first | (low > leader.score)):
            m.d.sync += leader.eq(as_low)
        with m.If(bounds.first | (high > top.score)):
            m.d.sync += [top.eq(as_high), second.eq(top), second.exists.eq(~bounds.first)]
        with m.Elif(~second.exists | (high > second.score)):
            m.d.sync += second.eq(as_high)
        with m.If(eligible & (bounds.first | ~pick.exists | (best_first & (high > pick.score)))):
            m.d.sync += pick.eq(as_high)
        with m.Elif(bounds.first):
            m.d.sync += pick.exists.eq(0)

        quiet = Signal()
        is_live = bounds.valid & self.live.bit_select(bounds.slot, 1)
        still_quiet = bounds.quiet & ~self.busy.bit_select(bounds.slot, 1)
        m.d.sync += quiet.eq(still_quiet & (bounds.first | quiet))
        passed, slot = delayed(m, is_live & bounds.last, reset=True), delayed(m, bounds.slot)

        # The paper drops a class only when it cannot even tie.
        is_safe = ~second.exists | Mux(
            rounds, second.score < leader.score, second.as_value() < leader.as_value()
        )
        in_round = serial & rounds & pick.exists
        is_spent = quiet & ~pick.exists & (turn == 0)
        is_certain = (is_safe & ~every & ~in_round) | is_spent
        m.d.sync += [
            self.verdict.valid.eq(passed & is_certain),
            self.verdict.slot.eq(slot),
            self.verdict.label.eq(~leader.inverse_output),
        ]

        picked = ~pick.inverse_output
        with m.If(serial):
            m.d.sync += [
                self.order.valid.eq(passed & pick.exists & ~is_certain),
                self.order.slot.eq(slot),
                self.order.group.eq(Mux(self.shared, 0, picked)),
            ]
        with m.Else():
            is_favoured = every | (best_first & (bounds.output == favourites[bounds.slot]))
            is_wanted = self.hungry | (is_favoured & self.has_room)
            m.d.sync += [
                self.order.valid.eq(is_live & eligible & is_wanted),
                self.order.slot.eq(bounds.slot),
                self.order.group.eq(Mux(self.shared, 0, bounds.output)),
            ]

        with m.If(passed):
            m.d.sync += favourites[slot].eq(~top.inverse_output)
            with m.If(in_round):
                m.d.sync += turn.eq(Mux(self.shared, MAX_OUTPUTS, picked + 1))
            with m.Else():
                m.d.sync += [turn.eq(0), bars[slot].eq(leader.score)]
        with m.If(~self.live.any()):
            # A sample begins as if a round had just ended.
            m.d.sync += turn.eq(Mux(serial & rounds, MAX_OUTPUTS, 0))
        for n in range(SLOTS):
            with m.If(~self.live[n] | every):
                m.d.sync += bars[n].eq(0)

        m.d.comb += self.judging.eq(passed | self.order.valid | self.verdict.valid)
        return m
