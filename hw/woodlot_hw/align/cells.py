"""The recurrence of dynamic time warping, a cell a cycle."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..forest.ports import Load, loading
from ..format.gestures import GUIDE_BITS, MAX_FRAMES, MAX_TEMPLATES, Alignment, TemplateHalf
from ..format.image import Section
from ..pipeline import delayed, peek, write
from .ports import FRAME_BITS, Guides
from .raster import Step
from .tables import table

#: Some path reaches any cell in ``MAX_FRAMES`` steps, each below 2 ** 11 + 2 ** 10.
COST_BITS = 17


class Path(data.Struct):
    """The rows and the columns that a path enters by a diagonal step; the first cell counts.

    That describes it fully. A cheapest path never turns a right angle, since the diagonal costs no
    more and wins ties, so between diagonal steps it keeps to one row or one column.
    """

    rows: MAX_FRAMES
    columns: MAX_FRAMES


class Cell(data.Struct):
    """The cheapest way to a cell. Carrying the path along saves tracing it back afterwards."""

    #: The path's cost plus one penalty: what it costs to go on from here along a row or column.
    onward: COST_BITS
    path: Path


class CellPipeline(wiring.Component):
    """Aligner ``number`` of ``aligners``: it holds its templates and the latest row of each.

    ``guides`` follows ``step`` by a cycle, and ``cell`` follows it by ``LATENCY`` cycles.
    """

    LATENCY = 5

    load: In(Load)
    shape: In(Alignment)
    step: In(Step)
    guides: In(Guides)
    cell: Out(Cell)

    def __init__(self, number: int, aligners: int) -> None:
        self._number = number
        self._aligners = aligners
        self._depth = MAX_TEMPLATES // aligners * MAX_FRAMES
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        steps = [self.step]
        for _ in range(self.LATENCY):
            steps.append(delayed(m, steps[-1]))
        places = [Cat(step.column, step.batch) for step in steps]
        toll = self._toll(m, self._template(m, places[0]))

        # Cycles 1 and 2: fetch the cell above. The one fetched before is the diagonal neighbour.
        rows = table(m, "rows", Cell, self._depth, self._aligners)
        above = delayed(m, peek(m, rows, steps[1].fetch), 2)
        diagonal_cost = Signal(COST_BITS, reset_less=True)
        diagonal_path = Signal(Path, reset_less=True)
        with m.If(steps[2].first_row):
            m.d.sync += [diagonal_cost.eq(0), diagonal_path.eq(0)]
        with m.Else():
            m.d.sync += [
                diagonal_cost.eq(above.onward - self.shape.penalty),
                diagonal_path.eq(above.path),
            ]
        one = Const(1, MAX_FRAMES)
        entry = delayed(m, Cat((one << n)[:MAX_FRAMES] for n in (steps[2].row, steps[2].column)))

        # Cycle 3: choose between those two.
        step = steps[3]
        across = ~step.has_above | (step.has_diagonal & (diagonal_cost <= above.onward))
        cost = delayed(m, Mux(across, diagonal_cost, above.onward))
        path = delayed(m, Mux(across, diagonal_path.as_value() | entry, above.path))

        # Cycle 4: the cell to the left is the previous result, so add while comparing.
        step = steps[4]
        cell = Signal(Cell, reset_less=True)
        with m.If(step.has_left & (step.first_row | (cell.onward < cost))):
            m.d.sync += cell.onward.eq(cell.onward + toll)
        with m.Else():
            m.d.sync += [cell.onward.eq(cost + toll), cell.path.eq(path)]

        write(m, rows, places[5], cell, steps[5].valid)
        m.d.comb += self.cell.eq(cell)
        return m

    def _template(self, m: Module, place: Any) -> list[Any]:
        """The guides of a template's frame, a cycle later."""
        index = self.load.payload.index
        frame, template = index[1 : 1 + FRAME_BITS], index[1 + FRAME_BITS :]
        bank_bits = exact_log2(self._aligners)
        ours = loading(self.load, Section.TEMPLATES) & (template[:bank_bits] == self._number)
        guides: list[Any] = []
        for n in range(2):
            halves = table(m, f"templates_{n}", TemplateHalf, self._depth, self._aligners)
            address = Cat(frame, template[bank_bits:])
            write(m, halves, address, self.load.payload.word, ours & (index[0] == n))
            guides.extend(delayed(m, peek(m, halves, place)).guides)
        return guides

    def _toll(self, m: Module, template: list[Any]) -> Any:
        """The distance between the guides and the template's, plus a penalty, 3 cycles later."""
        # A negative difference is only complemented; the ones that this leaves out are added after.
        magnitudes, signs = [], []
        for ours, theirs in zip(self.guides, template, strict=True):
            difference = ours - theirs
            low = difference[:GUIDE_BITS]
            magnitudes.append(delayed(m, Mux(difference[-1], ~low, low)))
            signs.append(delayed(m, difference[-1]))
        parts: list[Any] = [sum(magnitudes[:4]), sum(magnitudes[4:])]
        parts.append(sum(signs) + self.shape.penalty)
        return delayed(m, sum(delayed(m, part[: GUIDE_BITS + 3]) for part in parts))
