"""One long table that remembers where each row came from. Every format is read into it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dataset import key

#: Marks the first row of each recording.
Starts = NDArray[np.bool_]

_WITHOUT_LINES = (".json", ".npy", ".npz")


def numbered(count: int) -> list[str]:
    """What columns are called when their file does not name them."""
    return [f"column {number + 1}" for number in range(count)]


def is_numbered(name: str) -> bool:
    """Whether a name came from :func:`numbered`."""
    return re.fullmatch(r"column \d+", name) is not None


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
    #: For each column that some files lack, one of those files.
    absent: dict[str, Path] = field(default_factory=dict)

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
        name: next(table.paths[0] for n, table in enumerate(tables) if n not in part)
        for name, part in parts.items()
        if len(part) < len(tables)
    }
    joined = Table(columns, paths, file, line, blanks, absent=absent)
    return joined.take(np.argsort(file, kind="stable"))


def changes(*columns: NDArray[Any]) -> Starts:
    """The rows where any of the columns differs from the row before, and the first row."""
    starts = np.zeros(len(columns[0]), bool)
    starts[0] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def lengths(starts: Starts) -> NDArray[np.intp]:
    """How many rows each recording has."""
    return np.diff(np.flatnonzero(starts), append=len(starts))
