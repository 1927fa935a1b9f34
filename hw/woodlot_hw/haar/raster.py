"""Sweep a level of the pyramid, strip by strip, as far ahead of the walkers as there is room."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..format.cascades import Aperture, Job, Task
from ..pipeline import delayed, lut_ram, peek, write
from .frame import PLACE_BITS
from .ports import COLUMN_BITS, RING, SLOT_BITS, SLOTS, STRIP, Notice, Row, Spot

#: A window's top left corner lies a row and a column before its first pixel, so at the start of a
#: strip's first row it is in the last row but one. A level begins with that many rows of no use.
_ROWS_BEFORE = 2
#: Cycles between rows, in which it is worked out whether the next may begin.
_PAUSE = 3


class Raster(wiring.Component):
    """Give the ``spot`` of each of a job's pixels, and its place (``x``, ``y``) in the frame.

    A row begins only while ``has_room``, and then takes ``STRIP`` cycles in a run. As the bottom
    row of some windows begins, ``opened`` gives them the next slot and ``row`` describes them. The
    slot, and the part of the ring that it reads, are free again once it is ``closed``. The job
    that finishes is taken when all are ``vacant``, with a pulse on ``finished``.
    """

    jobs: In(stream.Signature(Job))
    aperture: In(Aperture)
    has_room: In(1)
    spot: Out(Spot)
    x: Out(PLACE_BITS)
    y: Out(PLACE_BITS)
    opened: Out(Notice)
    row: Out(Row)
    closed: In(Notice)
    may_finish: In(1)
    finished: Out(1)
    vacant: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        job, window, spot = self.jobs.payload, self.aperture, self.spot
        step = job.step[:2]
        places = delayed(m, (STRIP + 1 - window.width)[:COLUMN_BITS])
        stride = delayed(m, (places + (places[0] & step[1]))[:COLUMN_BITS])
        last_line, inner_rows = (delayed(m, window.height - less) for less in (1, 2))

        # The coming row: its number in the raster, in its strip, and how many precede a bottom row.
        number, line, until = Signal(COLUMN_BITS + 1), Signal(10), Signal(7)
        warming, rows_left = Signal(range(_ROWS_BEFORE + 1)), Signal(10)
        left, strip_place, next_place = Signal(10), Signal(PLACE_BITS), Signal(PLACE_BITS)
        columns_left = delayed(m, (job.columns - left)[:10])
        has_right = delayed(m, columns_left > stride)
        completes, pause = until == 0, Signal(range(_PAUSE + 1))
        taken, has_slot, is_clear = self._slots(m, number)

        def begin_strip() -> None:
            m.d.sync += [
                line.eq(0),
                until.eq(last_line),
                rows_left.eq(job.rows),
                self.y.eq(job.y_start),
            ]

        m.d.sync += [self.opened.valid.eq(0), self.finished.eq(0), pause.eq(0)]
        with m.FSM():
            with m.State("idle"):
                with m.If(self.jobs.valid & (job.task == Task.SEARCH)):
                    begin_strip()
                    m.d.sync += [left.eq(0), strip_place.eq(job.x_start), warming.eq(_ROWS_BEFORE)]
                    m.next = "wait"
                with m.Elif(self.jobs.valid & self.vacant & self.may_finish):
                    m.d.sync += self.finished.eq(1)
                    m.next = "end"

            with m.State("wait"):
                m.d.sync += pause.eq(pause + (pause != _PAUSE))
                with m.If((pause == _PAUSE) & self.has_room & is_clear & (has_slot | ~completes)):
                    corner_row = (number + ~window.height)[:COLUMN_BITS]
                    m.d.sync += [
                        spot.valid.eq(1),
                        spot.row.eq(number),
                        spot.is_top.eq(line == 0),
                        spot.is_deep.eq(line >= inner_rows),
                        spot.completes.eq(completes),
                        spot.slot.eq(taken),
                        self.x.eq(strip_place),
                        self.opened.valid.eq(completes),
                        self.opened.slot.eq(taken),
                        self.row.level.eq(job.level),
                        self.row.x.eq(left),
                        self.row.y.eq(line - last_line),
                        self.row.corner.eq(Cat(Const(STRIP - 1, COLUMN_BITS), corner_row)),
                        self.row.columns.eq(Mux(columns_left < places, columns_left, places)),
                        self.row.step.eq(step),
                        self.row.has_left.eq(left != 0),
                        self.row.has_right.eq(has_right),
                    ]
                    m.next = "sweep"

            with m.State("sweep"):
                m.d.sync += [spot.column.eq(spot.column + 1), self.x.eq(self.x + job.x_pitch)]
                with m.If(spot.column == stride):
                    m.d.sync += next_place.eq(self.x)
                with m.If(spot.column == STRIP - 1):
                    m.d.sync += spot.valid.eq(0)
                    m.next = "descend"

            with m.State("descend"):
                m.d.sync += number.eq(number + 1)
                m.next = "wait"
                with m.If(warming):
                    m.d.sync += warming.eq(warming - 1)
                with m.Elif(~completes | (rows_left != 1)):
                    m.d.sync += [
                        line.eq(line + 1),
                        until.eq(Mux(completes, step, until) - 1),
                        rows_left.eq(rows_left - completes),
                        self.y.eq(self.y + job.y_pitch),
                    ]
                with m.Elif(has_right):
                    begin_strip()
                    m.d.sync += [left.eq(left + stride), strip_place.eq(next_place)]
                with m.Else():
                    m.next = "end"

            with m.State("end"):
                m.d.comb += self.jobs.ready.eq(1)
                m.next = "idle"
        return m

    def _slots(self, m: Module, number: Signal) -> tuple[Any, Any, Any]:
        """The next slot, whether it is free, and whether the ring's row ``number`` is.

        The answers are up to ``_PAUSE`` cycles old.
        """
        taken, freed, closed = Signal(SLOT_BITS + 1), Signal(SLOT_BITS + 1), Signal(SLOTS)
        oldest, window = freed[:SLOT_BITS], self.aperture
        bottoms = lut_ram(m, "bottoms", len(number), SLOTS)
        write(m, bottoms, self.opened.slot, number, self.opened.valid)
        m.d.sync += taken.eq(taken + self.opened.valid)
        with m.If(closed.bit_select(oldest, 1)):
            m.d.sync += [closed.bit_select(oldest, 1).eq(0), freed.eq(freed + 1)]
        with m.If(self.closed.valid):
            m.d.sync += closed.bit_select(self.closed.slot, 1).eq(1)

        in_use = delayed(m, (taken - freed)[: len(taken)])
        ahead = delayed(m, (number - peek(m, bottoms, oldest))[: len(number)])
        # With tilted features, half of the ring holds their integral.
        ring_rows = Mux(window.tilted, RING // STRIP // 2, RING // STRIP)
        spare = delayed(m, ring_rows - _ROWS_BEFORE - window.height)
        # A row must not begin before its neighbour in the last strip has said whether to skip.
        has_slot = (in_use < SLOTS) & (in_use < self.jobs.payload.rows)
        is_clear = (in_use == 0) | (ahead <= spare)
        m.d.sync += self.vacant.eq(in_use == 0)
        return taken, delayed(m, has_slot), delayed(m, is_clear)
