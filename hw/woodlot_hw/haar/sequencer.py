"""The combining rule: take each slot's windows through the stages, until one rejects them."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..forest.ports import Load
from ..forest.tables import loaded_table
from ..format.cascades import FRAME_HEIGHT, STAGE_BITS, Hit, Table
from ..format.image import Group, Section
from ..format.nodes import MAX_OUTPUTS, OUTPUT_BITS
from ..pipeline import delayed, lut_ram, peek, write
from .bursts import Account, Bursts
from .ports import (
    COLUMN_BITS,
    NORM_BITS,
    SLOT_BITS,
    SLOTS,
    STRIP,
    TOTAL_BITS,
    TREE_BITS,
    Burst,
    Norm,
    Notice,
    Row,
    View,
)


class _Progress(data.Struct):
    """How far a slot has come."""

    active: 1
    #: The window at ``column`` has been begun.
    walking: 1
    column: COLUMN_BITS + 1
    stage: OUTPUT_BITS
    #: The stage's trees that are still to be started.
    first: TREE_BITS
    count: TREE_BITS
    #: What its account will say when all trees started have ended, if the window is sure to fail
    #: the stage, and if it is sure to pass.
    due: TREE_BITS
    ceiling: TOTAL_BITS
    goal: TOTAL_BITS


class Sequencer(wiring.Component):
    """Search the ``row`` of each slot that is ``opened``, once it is ``measured`` and ``stored``.

    The slots' progress goes round a ring of ``SLOTS`` registers, so each has a turn every ``SLOTS``
    cycles. A slot takes one window at a time, as it must: one that fails the first stage rules out
    the next. In its turn, if its trees have all ended, it ``deals`` a ``burst`` of more. When the
    walkers have a backlog that is only seven eighths of the stage, which often settles it.
    """

    load: In(Load)
    last_stage: In(OUTPUT_BITS)
    opened: In(Notice)
    row: In(Row)
    norm: In(Norm)
    measured: In(Notice)
    stored: In(Notice)
    closed: Out(Notice)

    turned: Out(Notice)
    view: Out(View)
    deals: Out(1)
    burst: Out(Burst)
    backlogged: In(1)
    slot: Out(SLOT_BITS)
    account: In(Account)

    #: There is room for the hits of the next few cycles.
    may_hit: In(1)
    hits: Out(1)
    hit: Out(Hit)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        self._ring = ring = [Signal(_Progress, name=f"turn{n}") for n in range(SLOTS)]
        for earlier, later in zip(ring, [*ring[1:], ring[0]], strict=True):
            m.d.sync += later.eq(earlier)
        m.d.sync += self.slot.eq(self.slot + 1)

        rows = lut_ram(m, "rows", Row, SLOTS)
        write(m, rows, self.opened.slot, self.row, self.opened.valid)
        # By row of the level: whether the next strip skips its first window.
        skips = lut_ram(m, "skips", 1, FRAME_HEIGHT)

        row = delayed(m, peek(m, rows, self.slot), 2)
        goes_on, opens = self._judge(m, 2, row, peek(m, skips, row.y))
        row = delayed(m, row, 2)
        goes_on = self._begin(m, 4, row, skips, goes_on, opens)
        self._deal(m, 7, goes_on)
        return m

    def _slot_at(self, m: Module, turn: int) -> Any:
        """Whose progress is in register ``turn``."""
        return delayed(m, (self.slot - (turn - 1))[:SLOT_BITS])

    def _judge(self, m: Module, at: int, row: Any, skips: Any) -> tuple[Any, Any]:
        """In two cycles, see what came of the last burst, or take up a new row.

        Returns whether the window goes on, and whether it does so with a new stage.
        """
        assert at == Bursts.ACCOUNT_LATENCY
        seen, now, after = self._ring[at : at + 3]
        is_quiet = delayed(m, seen.walking & (self.account.trees == seen.due), reset=True)
        fails = delayed(m, _reaches(self.account.loss, seen.ceiling))
        passes = delayed(m, (seen.count == 0) | _reaches(self.account.gain, seen.goal))
        is_last = delayed(m, seen.stage == self.last_stage)
        is_first = delayed(m, seen.stage == 0)
        skips, row, trees = delayed(m, skips), delayed(m, row), delayed(m, self.account.trees)

        goes_on, opens = Signal(), Signal()
        m.d.sync += [goes_on.eq(0), opens.eq(0), self.hits.eq(0)]
        m.d.sync += [self.hit.x.eq(row.x + now.column), self.hit.y.eq(row.y)]
        m.d.sync += self.hit.level.eq(row.level)
        with m.If(self._admits(m, at)):
            m.d.sync += [after.active.eq(1), after.due.eq(trees)]
            m.d.sync += after.column.eq(Mux(row.has_left & skips, row.step, 0))
        with m.If(is_quiet):
            with m.If(fails | (passes & is_last & self.may_hit)):
                m.d.sync += [
                    self.hits.eq(~fails),
                    after.walking.eq(0),
                    after.stage.eq(0),
                    after.column.eq(now.column + (row.step << (fails & is_first))),
                ]
            with m.Elif(~passes):
                m.d.sync += goes_on.eq(1)
            with m.Elif(~is_last):
                m.d.sync += [goes_on.eq(1), opens.eq(1), after.stage.eq(now.stage + 1)]
        return goes_on, opens

    def _admits(self, m: Module, at: int) -> Any:
        """Whether the slot that has just left register ``at`` may begin its row."""
        slot, flags = self._slot_at(m, at), (Signal(SLOTS), Signal(SLOTS))
        is_ready = (flags[0] & flags[1]).bit_select(slot, 1)
        admits, admitted = delayed(m, is_ready, reset=True), delayed(m, slot)
        for flag, notice in zip(flags, (self.measured, self.stored), strict=True):
            with m.If(admits):
                m.d.sync += flag.bit_select(admitted, 1).eq(0)
            with m.If(notice.valid):
                m.d.sync += flag.bit_select(notice.slot, 1).eq(1)
        return admits

    def _begin(self, m: Module, at: int, row: Any, skips: Any, goes_on: Any, opens: Any) -> Any:
        """In three cycles, begin a window or end the row if none is under way, and open a stage."""
        asked, _, now, after = self._ring[at : at + 4]
        norms = lut_ram(m, "norms", NORM_BITS, SLOTS * STRIP)
        write(m, norms, Cat(self.norm.column, self.norm.slot), self.norm.norm, self.norm.valid)
        norm = delayed(m, peek(m, norms, Cat(asked.column[:-1], self._slot_at(m, at))))
        is_flat = delayed(m, norm == 0)
        beyond = delayed(m, asked.column - row.columns)
        is_over, overshoots = delayed(m, beyond >= 0), delayed(m, beyond >= delayed(m, row.step))

        groups = loaded_table(m, self.load, Section.GROUPS, bits=32, depth=MAX_OUTPUTS)
        group = Group(delayed(m, peek(m, groups, asked.stage), 2))
        account = delayed(m, self.account, at + 1 - Bursts.ACCOUNT_LATENCY)
        ceiling = delayed(m, account.loss + self._limit(m, Section.CEILINGS, asked.stage))
        goal = delayed(m, account.gain + self._limit(m, Section(Table.GOALS), asked.stage))

        row, slot = delayed(m, row, 2), self._slot_at(m, at + 2)
        is_between = now.active & ~now.walking
        ends, begins = is_between & is_over, is_between & ~is_over & ~is_flat
        write(m, skips, row.y, overshoots, ends & row.has_right)
        m.d.sync += [
            self.closed.valid.eq(ends),
            self.closed.slot.eq(slot),
            self.turned.valid.eq(begins),
            self.turned.slot.eq(slot),
            self.view.corner.eq(row.corner + now.column),
            self.view.norm.eq(delayed(m, norm)),
        ]
        with m.If(ends):
            m.d.sync += after.active.eq(0)
        with m.Elif(begins):
            m.d.sync += after.walking.eq(1)
        with m.Elif(is_between):
            m.d.sync += after.column.eq(now.column + row.step)
        with m.If(begins | delayed(m, opens, 2, reset=True)):
            m.d.sync += [after.first.eq(group.first), after.count.eq(group.count)]
            m.d.sync += [after.ceiling.eq(ceiling), after.goal.eq(goal)]
        return delayed(m, begins | delayed(m, goes_on, 2, reset=True), reset=True)

    def _limit(self, m: Module, section: Section, stage: Any) -> Any:
        """In a cycle, a stage's entry in a table."""
        table = loaded_table(m, self.load, section, bits=STAGE_BITS, depth=MAX_OUTPUTS)
        return delayed(m, peek(m, table, stage))

    def _deal(self, m: Module, at: int, goes_on: Any) -> None:
        """In two cycles, deal the next burst."""
        seen, now, after = self._ring[at : at + 3]
        # An even number keeps both walkers busy.
        most = (seen.count - seen.count[3:])[:TREE_BITS] & ~1
        count = delayed(m, Mux(self.backlogged & (seen.count > 1), most, seen.count)[:TREE_BITS])
        deals = delayed(m, goes_on & (seen.count != 0), reset=True)
        m.d.sync += [
            self.deals.eq(deals),
            self.burst.slot.eq(self._slot_at(m, at + 1)),
            self.burst.first.eq(now.first),
            self.burst.count.eq(count),
        ]
        with m.If(deals):
            m.d.sync += [
                after.first.eq(now.first + count),
                after.count.eq(now.count - count),
                after.due.eq(now.due + count),
            ]


def _reaches(total: Any, mark: Any) -> Any:
    """Whether a total that wraps has come to a mark."""
    return ~(total - mark)[TOTAL_BITS - 1]
