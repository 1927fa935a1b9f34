"""The feature source: samples go in, and every walker can ask about them."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..forest.config import EngineConfig
from ..forest.ports import SLOT_BITS, Load, Query, in_slot, loaded_as, loading
from ..format.image import Outline, Section
from ..format.nodes import CODE_BITS, MAX_COLUMNS
from ..pipeline import delayed
from .lookup import Lookup
from .plain import PlainLookup
from .ports import WordWrite
from .recording import Recording
from .timing import NOTICE


def source_latency(config: EngineConfig) -> int:
    """Cycles from a query to its answer."""
    return Lookup.latency(config.aligners) if config.aligners else PlainLookup.LATENCY


class Features(wiring.Component):
    """Hold the samples in flight, and answer a query from each walker in every cycle.

    Plain samples share the slots and may follow each other with no gap. A recording takes all the
    room: it goes to slot 0, and must not arrive while another is being asked about.

    Members
    -------
    load
        The model's tables, in any order, while ``idle``.
    values, slot, open
        The codes of the next sample, its slot, and whether that may be written. The last two hold
        from a sample's first value to its last, and the input never stalls in between.
    last
        High in the cycle in which a sample's last value is accepted.
    filled
        A pulse for each sample. Queries made ``timing.NOTICE`` or more cycles later see all of it.
    readable
        A pulse for each sample, after which queries see all of it.
    queries
        Each is answered ``latency`` cycles later, from a register.
    idle
        No sample is on its way in.
    """

    def __init__(self, config: EngineConfig) -> None:
        self._config = config
        self.latency = source_latency(config)
        super().__init__(
            {
                "load": In(Load),
                "values": In(stream.Signature(CODE_BITS)),
                "slot": In(SLOT_BITS),
                "open": In(1),
                "last": Out(1),
                "filled": Out(1),
                "readable": Out(1),
                "queries": In(Query).array(config.walkers),
                "idle": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        last_index = Signal(range(MAX_COLUMNS))
        aligned = Signal()
        with m.If(loading(self.load, Section.OUTLINE)):
            outline = loaded_as(self.load, Outline)
            m.d.sync += [last_index.eq(outline.inputs - 1), aligned.eq(outline.aligned)]

        index = Signal(range(MAX_COLUMNS))
        accepted = self.values.valid & self.values.ready
        m.d.comb += self.last.eq(accepted & (index == last_index))
        with m.If(accepted):
            m.d.sync += index.eq(Mux(self.last, 0, index + 1))

        place = in_slot(self.slot, index, exact_log2(self._config.columns))
        if self._config.aligners:
            finishing, storing = self._either_kind(m, accepted, place, aligned)
        else:
            finishing, storing = 0, self._plain_only(m, accepted, place)
        m.d.comb += [
            self.values.ready.eq(self.open & (finishing == 0)),
            self.idle.eq((index == 0) & ~(finishing | storing)),
        ]
        return m

    def _plain_only(self, m: Module, accepted: Any, place: Any) -> Any:
        """Build the lookups of an engine without alignment. Returns whether a write is pending."""
        store = delayed(m, accepted, reset=True)
        address, code = delayed(m, place), delayed(m, self.values.payload)
        m.d.sync += self.filled.eq(self.last)
        m.d.comb += self.readable.eq(self.filled)
        for n, query in enumerate(self.queries):
            m.submodules[f"lookup_{n}"] = lookup = PlainLookup(self._config.columns)
            wiring.connect(m, wiring.flipped(query), lookup.query)
            m.d.comb += [lookup.store.eq(store), lookup.address.eq(address), lookup.code.eq(code)]
        return store

    def _either_kind(self, m: Module, accepted: Any, place: Any, aligned: Any) -> tuple[Any, Any]:
        """Build the lookups of an engine with alignment.

        Returns whether a recording is being finished, and whether a plain write is pending.
        """
        m.submodules.recording = recording = Recording(self._config.aligners)
        wiring.connect(m, wiring.flipped(self.load), recording.load)
        row_ends = self.last & ~aligned
        m.d.comb += [
            recording.values.valid.eq(accepted & aligned),
            recording.values.payload.eq(self.values.payload),
            self.filled.eq(recording.filled | delayed(m, row_ends, reset=True)),
            self.readable.eq(row_ends | delayed(m, recording.filled, NOTICE - 1, reset=True)),
        ]

        # An even column is written alone, and then again with its odd neighbour.
        plain = Signal(WordWrite)
        m.d.sync += plain.valid.eq(accepted)
        with m.If(accepted & ~aligned):
            code = self.values.payload
            m.d.sync += [
                plain.address.eq(place[1:]),
                plain.word.eq(Cat(Mux(place[0], plain.word.pair.even, code), code)),
            ]
        first_port = Signal(WordWrite)
        m.d.comb += first_port.eq(Mux(aligned, recording.writes[0], plain))

        for n, query in enumerate(self.queries):
            m.submodules[f"lookup_{n}"] = lookup = Lookup(self._config.aligners)
            wiring.connect(m, wiring.flipped(query), lookup.query)
            m.d.comb += [
                lookup.aligned.eq(aligned),
                lookup.frames.eq(recording.frames),
                lookup.rows.eq(recording.rows),
                lookup.writes[0].eq(first_port),
                lookup.writes[1].eq(recording.writes[1]),
                lookup.mean.eq(recording.mean),
                lookup.spans.eq(recording.spans),
            ]
        return recording.finishing, plain.valid | delayed(m, plain.valid, reset=True)
