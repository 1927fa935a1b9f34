"""Haar features, as a walker's feature source."""

from typing import Any

from amaranth import Array, Cat, Const, Module, Mux, Signal
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..forest.config import EngineConfig
from ..forest.decoder import Decoder
from ..forest.ports import Load, Query, loading
from ..format.cascades import CUTS, LEAST_SHIFT, LOSS_BITS, Cut, Detail, Shape, Table
from ..format.image import Section
from ..pipeline import delayed, lut_ram, peek, read, write
from .norms import product
from .ports import ABREAST, COLUMN_BITS, RING, RING_BITS, SLOTS, SUM_BITS, Notice, Store, View

#: Per corner, which of ``CUTS`` it lies on across and down: the outer rectangle's four, the inner
#: one's, and the two that a checkered shape's first cell shares with neither.
_CORNERS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 2), (3, 2), (2, 3), (3, 3), (2, 0), (0, 2))
# The cycles after a question in which its shape, its corners' places and their entries are known.
_SHAPED, _PLACED, _READ = 2, 5, 9


class Source(wiring.Component):
    """Answer walker ``number``'s ``query``, whose ``group`` is a slot, after ``LATENCY`` cycles.

    ``unit`` is the worth of the split's folded vote, in time for the walker's decoder. The slot
    in ``turned`` looks at ``view`` from then on. While ``stores``, ``word`` goes into the ring, and
    the question asked ``STORE_DELAY`` cycles before gets a wrong answer.
    """

    LATENCY = _READ + 5
    STORE_DELAY = _PLACED

    def __init__(self, config: EngineConfig, number: int) -> None:
        self._config, self._number = config, number
        super().__init__(
            {
                "load": In(Load),
                "tilted": In(1),
                "query": In(Query),
                "unit": Out(LOSS_BITS),
                "turned": In(Notice),
                "view": In(View),
                "stores": In(1),
                "word": In(Store),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        shape, detail = self._table(m, Table.SHAPES, Shape), self._table(m, Table.DETAILS, Detail)
        views = lut_ram(m, "views", View, SLOTS)
        write(m, views, self.turned.slot, self.view, self.turned.valid)
        view = delayed(m, peek(m, views, delayed(m, self.query.group)))
        m.d.comb += self.unit.eq(delayed(m, detail.loss, self.LATENCY - Decoder.LATENCY - _SHAPED))

        entries = self._read_ring(m, self._places(m, shape, view.corner))
        outer, inner, first_cell = (
            _rectangle(m, [entries[corner] for corner in corners])
            for corners in ((0, 1, 2, 3), (4, 5, 6, 7), (0, 8, 9, 4))
        )
        checkered = delayed(m, shape.checkered, _READ + 2 - _SHAPED)
        weight = delayed(m, shape.weight, _READ + 3 - _SHAPED)
        weighted = delayed(m, delayed(m, inner + Mux(checkered, first_cell, 0)) * weight)

        norm, fine = (delayed(m, early, _READ - _SHAPED) for early in (view.norm, detail.fine))
        threshold = Cat(fine, delayed(m, self.query.threshold, _READ)).as_signed()
        scaled = product(m, norm, threshold).shift_right(LEAST_SHIFT)
        bound = delayed(m, scaled >> delayed(m, detail.exponent, _READ + 2 - _SHAPED))
        m.d.comb += self.query.left.eq(
            delayed(m, weighted <= delayed(m, bound + delayed(m, outer)))
        )
        return m

    def _table(self, m: Module, which: Table, record: Any) -> Any:
        """This walker's share of a table, and from it the record of the column in question."""
        config, loaded = self._config, self.load.payload
        bits = exact_log2(config.walkers)
        m.submodules[which.name.lower()] = table = memory.Memory(
            shape=record, depth=config.features // config.walkers, init=[]
        )
        is_mine = loading(self.load, Section(which)) & (loaded.index[:bits] == self._number)
        write(
            m, table, delayed(m, loaded.index[bits:]), delayed(m, loaded.word), delayed(m, is_mine)
        )
        return delayed(m, read(m, table, self.query.column[bits:]))

    def _places(self, m: Module, shape: Any, corner: Any) -> list[Any]:
        """Where in the ring each corner is, in cycle ``_PLACED``; they are not yet registered."""
        width, height = shape.cell_width, shape.cell_height
        across = width + Mux(shape.tilted, width << COLUMN_BITS, 0)
        down = (height << COLUMN_BITS) - Mux(shape.tilted, height, 0)
        origin = delayed(m, (corner + Cat(shape.x, shape.y))[:RING_BITS], 2)
        xs = [delayed(m, (origin + x)[:RING_BITS]) for x in _cuts(m, shape.across, across)]
        ys = [delayed(m, y) for y in _cuts(m, shape.down, down)]
        plane = delayed(m, shape.tilted, _PLACED - _SHAPED)
        places = [(xs[x] + ys[y])[:RING_BITS] for x, y in _CORNERS]
        return [Cat(place[:-1], Mux(self.tilted, plane, place[-1])) for place in places]

    def _read_ring(self, m: Module, places: list[Any]) -> list[Any]:
        """The entries at these places, in cycle ``_READ``. Each two have a copy of the ring."""
        within, entries = exact_log2(ABREAST), []
        stores, stored = delayed(m, self.stores, reset=True), delayed(m, self.word.entries)
        for copy, pair in enumerate(zip(places[::2], places[1::2], strict=True)):
            m.submodules[f"ring{copy}"] = ring = memory.Memory(
                shape=len(stored), depth=RING // ABREAST, init=[]
            )
            shared = delayed(m, Mux(self.stores, self.word.address, pair[0][within:]))
            write(m, ring, shared, stored, stores)
            port = ring.read_port()
            m.d.comb += [port.addr.eq(shared), port.en.eq(~stores)]
            words = port.data, read(m, ring, delayed(m, pair[1][within:]))
            for word, place in zip(words, pair, strict=True):
                entry = delayed(m, word).word_select(delayed(m, place[:within], 3), SUM_BITS)
                entries.append(delayed(m, entry))
        return entries


def _cuts(m: Module, cut: Any, cell: Any) -> list[Any]:
    """In two cycles, how far each of a shape's ``CUTS`` lies from its first corner."""
    cell, offsets = delayed(m, cell[:RING_BITS]), [Const(0, RING_BITS)]
    for which in (1, 2, 3):
        cells = Signal(3, reset_less=True)
        m.d.sync += cells.eq(Array(Const(CUTS[kind][which], 3) for kind in Cut)[cut])
        even = Mux(cells[2], cell << 2, Mux(cells[1], cell << 1, 0))
        offsets.append(delayed(m, (even + Mux(cells[0], cell, 0))[:RING_BITS]))
    return offsets


def _rectangle(m: Module, corners: list[Any]) -> Any:
    """In two cycles, the sum between four corners in reading order."""
    top, bottom = (delayed(m, (corners[n + 1] - corners[n])[:SUM_BITS]) for n in (0, 2))
    return delayed(m, (bottom - top)[:SUM_BITS])
