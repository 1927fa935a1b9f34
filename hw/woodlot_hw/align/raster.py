"""The order in which the aligners visit the cells of their cost matrices."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..format.gestures import MAX_FRAMES, Alignment
from .ports import FRAME_BITS, TEMPLATE_BITS
from .timing import SHORTEST_RUN


class Step(data.Struct):
    """A cell: frame ``row`` of the recording against frame ``column`` of a batch of templates."""

    valid: 1
    row: FRAME_BITS
    column: FRAME_BITS
    batch: TEMPLATE_BITS
    first_row: 1
    has_above: 1
    has_diagonal: 1
    has_left: 1
    #: The last cell of the matrix.
    corner: 1
    #: The column and batch to fetch from the row before. That is the cell above, if there is one;
    #: otherwise it is the diagonal neighbour of the next run's first cell.
    fetch: FRAME_BITS + TEMPLATE_BITS


class Raster(wiring.Component):
    """Issue a step a cycle, for the cells within the band.

    A *run* is one row for one batch. Each row is run for every batch, starting two cycles after
    its frame is ``mixed`` or as soon after as the rows before allow. ``ending`` marks the last step
    of a recording.
    """

    shape: In(Alignment)
    mixed: In(1)
    step: Out(Step)
    ending: Out(1)

    def __init__(self, aligners: int) -> None:
        self._aligners = aligners
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        shape, step = self.shape, self.step

        # The next run.
        row = Signal(FRAME_BITS)
        batch = Signal(TEMPLATE_BITS)
        rows_waiting = Signal(range(MAX_FRAMES + 1))
        last_row = row == shape.frames - 1
        last_batch = batch == (shape.templates - 1)[exact_log2(self._aligners) : TEMPLATE_BITS]

        # The run under way.
        running = Signal()
        # The step before this run needed its own fetch, so the run begins with an empty one.
        fetching = Signal()
        in_last_row = Signal()
        in_last_batch = Signal()
        band_edge = Signal(FRAME_BITS + 1)
        rest = Signal(range(MAX_FRAMES))
        at_band_edge = step.column == band_edge
        at_last_column = step.column == shape.frames - 1
        m.d.comb += [
            step.valid.eq(running & ~fetching),
            step.first_row.eq(step.row == 0),
            step.has_above.eq(~step.first_row & ~at_band_edge),
            step.has_diagonal.eq(step.column != 0),
            step.corner.eq(step.valid & in_last_row & at_last_column),
            self.ending.eq(step.corner & in_last_batch),
        ]

        run_ends = at_band_edge | at_last_column
        can_fetch_ahead = ~running | at_band_edge
        diagonal = (row - shape.band - 1)[:FRAME_BITS]
        m.d.comb += step.fetch.eq(
            Mux(can_fetch_ahead, Cat(diagonal, batch), Cat(step.column, step.batch))
        )
        first_column = Mux(can_fetch_ahead, row - shape.band, diagonal)
        launch = Signal()
        m.d.comb += launch.eq((~running | run_ends) & (rest == 0) & (rows_waiting != 0))
        m.d.sync += rows_waiting.eq(rows_waiting + self.mixed - (launch & last_batch))

        # A finished path takes a cycle a frame to decode, and its cost a cycle to send.
        shortest = max(SHORTEST_RUN, self._aligners)
        last_rest = Mux(shape.frames > shortest, shape.frames - 1, shortest - 1)
        with m.If(launch):
            m.d.sync += [
                running.eq(1),
                fetching.eq((row > shape.band) & ~can_fetch_ahead),
                in_last_row.eq(last_row),
                in_last_batch.eq(last_batch),
                band_edge.eq(row + shape.band),
                rest.eq(Mux(last_row, last_rest, SHORTEST_RUN - 1)),
                step.row.eq(row),
                step.column.eq(Mux(row > shape.band, first_column, 0)),
                step.batch.eq(batch),
                step.has_left.eq(0),
                batch.eq(Mux(last_batch, 0, batch + 1)),
            ]
            with m.If(last_batch):
                m.d.sync += row.eq(Mux(last_row, 0, row + 1))
        with m.Else():
            with m.If((rest != 0) & ~fetching):
                m.d.sync += rest.eq(rest - 1)
            with m.If(run_ends):
                m.d.sync += running.eq(0)
            with m.Elif(running):
                m.d.sync += [
                    fetching.eq(0),
                    step.column.eq(step.column + 1),
                    step.has_left.eq(~fetching),
                ]
        return m
