"""One long table that remembers where each row came from. Every format is read into it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..names import is_numbered, key, listing

#: Marks the first row of each recording.
Starts = NDArray[np.bool_]

#: Fewer rows than this show nothing of how a column moves.
SHORT_RUN = 5

_WITHOUT_LINES = (".json", ".npy", ".npz")


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of numbers or of text objects, NaN where a cell is empty."""

    columns: dict[str, NDArray[Any]]
    paths: Sequence[Path]
    #: For each row: its place in ``paths``, its line, and how many blank lines precede it.
    file: NDArray[np.int32]
    line: NDArray[np.int32]
    blanks: NDArray[np.int32]
    #: Shared by the tables derived from this one, so that each step can add to it.
    notes: list[str] = field(default_factory=list)
    #: For each column that some files lack, a message that names one of them.
    absent: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, path: Path, columns: dict[str, NDArray[Any]], lines: Any = None) -> "Table":
        """The table of one file that has no blank lines to remember."""
        zeros = np.zeros(len(next(iter(columns.values()))), np.int32)
        lines = np.arange(1, len(zeros) + 1) if lines is None else lines
        return cls(columns, [path], zeros, np.asarray(lines, np.int32), zeros)

    def __len__(self) -> int:
        return len(self.file)

    def where(self, row: Any) -> str:
        """A row's file and line, to begin a message with."""
        path = self.paths[self.file[row]]
        unit = "row" if path.suffix.lower() in _WITHOUT_LINES else "line"
        return f"{path}, {unit} {self.line[row]}"

    def refuse_absent(self, name: str) -> None:
        """Raise if some of the files lack this column."""
        if name in self.absent:
            raise DataError(self.absent[name])

    def take(self, rows: NDArray[Any]) -> "Table":
        """The given rows, in the given order."""
        return replace(
            self,
            columns={name: column[rows] for name, column in self.columns.items()},
            file=self.file[rows],
            line=self.line[rows],
            blanks=self.blanks[rows],
        )


def stack(tables: Sequence[Table], paths: Sequence[Path]) -> Table:
    """Join tables in the order of ``paths``, matching their columns by name.

    A file with no header takes the names of an equally wide one that has. A column that a file
    lacks is empty there.
    """
    if len(tables) == 1:
        return tables[0]
    named = [table for table in tables if not is_numbered(next(iter(table.columns)))]
    headers = {len(table.columns): list(table.columns) for table in reversed(named)}
    spellings: dict[str, str] = {}
    parts: dict[str, dict[int, NDArray[Any]]] = {}
    for number, table in enumerate(tables):
        names = list(table.columns)
        if all(map(is_numbered, names)):
            names = headers.get(len(names), names)
        for name, column in zip(names, table.columns.values(), strict=True):
            known = spellings.setdefault(key(name), name)
            distinct = name in parts or known in table.columns
            parts.setdefault(name if distinct else known, {})[number] = column
    columns = {
        name: np.concatenate(
            [part[n] if n in part else np.full(len(t), np.nan) for n, t in enumerate(tables)]
        )
        for name, part in parts.items()
    }
    places = {path: place for place, path in enumerate(paths)}
    file = np.concatenate([np.array([places[p] for p in t.paths])[t.file] for t in tables])
    line = np.concatenate([table.line for table in tables])
    blanks = np.concatenate([table.blanks for table in tables])
    absent = {
        name: _lack(name, tables[min(part)], next(t for n, t in enumerate(tables) if n not in part))
        for name, part in parts.items()
        if len(part) < len(tables)
    }
    joined = Table(columns, paths, file, line, blanks, absent=absent)
    return joined.take(np.argsort(file, kind="stable"))


def _lack(name: str, having: Table, lacking: Table) -> str:
    if not any(is_numbered(next(iter(table.columns))) for table in (having, lacking)):
        return (
            f"{lacking.paths[0]} has no column {name}, which {having.paths[0]} has; "
            f"pass --ignore {name!r} to do without it"
        )
    return (
        f"{lacking.paths[0]} has {_heading(lacking)}, but {having.paths[0]} has "
        f"{_heading(having)}; with no names to match them by, they must be equally wide"
    )


def _heading(table: Table) -> str:
    names = list(table.columns)
    if not is_numbered(names[0]):
        return f"the columns {listing(names)}"
    return f"{sum(map(is_numbered, names))} unnamed columns"


def changes(*columns: NDArray[Any]) -> Starts:
    """The rows where any of the columns differs from the row before, and the first row."""
    starts = np.zeros(len(columns[0]), bool)
    starts[0] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def rises(column: NDArray[Any]) -> NDArray[np.bool_]:
    """The rows whose value is above that of the row before, and the first row."""
    column = column.astype(str) if column.dtype == object else column
    return np.r_[True, column[1:] > column[:-1]]


def lengths(starts: Starts) -> NDArray[np.intp]:
    """How many rows each recording has."""
    return np.diff(np.flatnonzero(starts), append=len(starts))
