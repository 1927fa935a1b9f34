"""Turn the features of a row into codes: each value's rank among the model's thresholds."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.nodes import MISSING
from woodlot_hw.format.ranks import COLUMN_EDGES, RanksHeader, RankTable
from woodlot_hw.format.records import pack, size_of, unpack

from ..errors import DataError, ImageError
from .alignment import wide
from .conventions import Conventions, Vocabulary
from .rows import as_floats, densify

TABLE = np.dtype([(name, f"<u{field.width // 8}") for name, field in RankTable.as_shape()])

#: Rows searched in step. Their searches are independent, so the processor overlaps them.
_BLOCK = 128
#: So few edges are quicker to compare with one by one, many values at once, than to bisect.
_FEW_EDGES = 48


def columns_needed(edges: NDArray[np.integer[Any]]) -> NDArray[np.int64]:
    """The columns taken by features with so many edges each."""
    return np.maximum(1, -(-edges.astype(np.int64) // COLUMN_EDGES))


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranks:
    """The contents of ``Section.RANKS``; :mod:`woodlot_hw.format.ranks` explains them."""

    features: int
    #: Records of type ``TABLE``.
    tables: NDArray[np.void]
    singles: NDArray[np.float32]
    doubles: NDArray[np.float64] | None
    refuses_missing: bool
    conventions: Conventions

    @property
    def columns(self) -> int:
        """Codes per row."""
        return int(columns_needed(self.tables["edges"]).sum())

    def encode(self, X: Any, names: Sequence[str] | None = None) -> NDArray[np.uint16]:
        """The (rows, columns) codes of an array, a data frame or a sparse matrix."""
        single, width, tables = self.doubles is None, self.features, self.tables.copy()
        used = self.tables["feature"]
        if hasattr(X, "tocsr"):
            X = densify(X, self.conventions, width=width, kept=used)
            width, tables["feature"] = len(used), np.arange(len(used))
        rows = as_floats(X, self.conventions, width=width, names=names, single=single)
        edges = self.singles if self.doubles is None or rows.dtype == np.float32 else self.doubles
        codes = np.empty((len(rows), self.columns), np.uint16)
        if _rank(rows, tables, edges, codes) and self.refuses_missing:
            row, table = np.argwhere(np.isnan(rows[:, tables["feature"]]))[0]
            feature = repr(names[used[table]]) if names else used[table]
            raise DataError(
                f"feature {feature} of row {row} is NaN, and this model takes no missing values"
            )
        return codes

    def __bytes__(self) -> bytes:
        header = pack(
            RanksHeader,
            features=self.features,
            edges=len(self.singles),
            tables=len(self.tables),
            columns=self.columns,
            has_doubles=int(self.doubles is not None),
            refuses_missing=int(self.refuses_missing),
        )
        singles = self.singles.astype("<f4").tobytes()
        doubles = b"" if self.doubles is None else self.doubles.astype("<f8").tobytes()
        usual = asdict(Conventions())
        unusual = {k: v for k, v in asdict(self.conventions).items() if v != usual[k]}
        text = json.dumps(unusual, separators=(",", ":")).encode()
        return header + self.tables.tobytes() + singles + doubles + text

    @classmethod
    def from_bytes(cls, section: bytes) -> Self:
        """Read the section back."""
        header = unpack(RanksHeader, section)
        start = size_of(RanksHeader)

        def take(dtype: Any, count: int) -> NDArray[Any]:
            nonlocal start
            array = np.frombuffer(section, dtype, count, start)
            start += array.nbytes
            return array.copy()

        try:
            tables, singles = take(TABLE, header.tables), take("<f4", header.edges)
            doubles = take("<f8", header.edges) if header.has_doubles else None
            stated = json.loads(section[start:])
            vocabularies = [Vocabulary(**entry) for entry in stated.pop("vocabularies", [])]
            conventions = Conventions(vocabularies=vocabularies, **stated)
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise ImageError(f"the image's rank tables are damaged: {error}") from error
        if tables["edges"].sum() != header.edges or (tables["feature"] >= header.features).any():
            raise ImageError("the image's rank tables disagree with their header")
        return cls(
            features=header.features,
            tables=tables,
            singles=singles,
            doubles=doubles,
            refuses_missing=bool(header.refuses_missing),
            conventions=conventions,
        )


@njit(cache=True, nogil=True)
def _rank(rows: Any, tables: Any, edges: Any, codes: NDArray[np.uint16]) -> bool:
    """Fill ``codes``, and say whether any value was NaN."""
    values = np.empty(_BLOCK, edges.dtype)
    ranks, column_codes = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint16)
    saw_nan = False
    # Each inner loop does one thing, so that the compiler can vectorise it.
    for top in range(0, len(rows), _BLOCK):
        block_rows, block_codes = rows[top : top + _BLOCK], codes[top : top + _BLOCK]
        block, first, column = len(block_rows), 0, 0
        for table in tables:
            feature, count = table.feature, wide(table.edges)
            missing_rank, paired = table.missing_rank, table.paired
            for n in range(block):
                values[n] = block_rows[n, feature]
            _search(edges[first : first + count], values[:block], ranks[:block])
            for passed in range(0, max(count, 1), COLUMN_EDGES):
                for n in range(block):
                    rank, is_nan = ranks[n], np.isnan(values[n])
                    saw_nan |= is_nan
                    missing = is_nan | (rank == missing_rank) | (paired & ~rank & 1)
                    code = min(max(wide(rank) - passed, 0), COLUMN_EDGES)
                    column_codes[n] = MISSING if missing else code
                for n in range(block):
                    block_codes[n, column] = column_codes[n]
                column += 1
            first += count
    return saw_nan


@njit(cache=True, nogil=True, _nrt=False, forceinline=True)  # type: ignore[call-overload]
def _search(edges: Any, values: Any, ranks: NDArray[np.uint32]) -> None:
    """Count the edges below each value, with no branch to mispredict."""
    ranks[:] = 0
    if len(edges) <= _FEW_EDGES:
        for edge in edges:
            for n in range(len(values)):
                ranks[n] += edge < values[n]
        return
    span = len(edges)
    while span:
        step = np.uint32((span + 1) // 2)
        pivots = edges[step - 1 :]
        for n in range(len(values)):
            ranks[n] += step * np.uint32(pivots[ranks[n]] < values[n])
        span //= 2
