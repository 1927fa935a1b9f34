"""What reading gives: samples, what is known about each, and how they were found."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..features.rows import with_names
from ..names import as_names, listing, match
from .named import with_channels


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Recordings, or the rows of a plain table. ``y``, ``subjects`` and ``split`` have one entry
    for each, and are None when the files do not say."""

    #: Recordings: a list of (frames, channels) arrays, or one 3-D array if all are equally long.
    #: Rows: a 2-D array, or a DataFrame if a column holds text.
    X: Any
    y: NDArray[Any] | None = None
    subjects: NDArray[Any] | None = None
    #: "train" or "test".
    split: NDArray[Any] | None = None
    channels: list[str] | None = None
    #: Lines for the user: which columns were used or left out, and how the files were cut.
    notes: list[str] = field(default_factory=list)
    #: The file that each came from, and the line or row at which it starts there.
    files: NDArray[Any] | None = None
    lines: NDArray[Any] | None = None
    #: The columns left out of ``X``, with a value for every frame or row, for :meth:`select`.
    aside: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    #: The one of them that ``y`` came from.
    label: str | None = None
    #: For each row of a plain table, how many lines just above it held no row.
    skipped: NDArray[Any] | None = None

    def __post_init__(self) -> None:
        if self.channels and isinstance(self.X, list):
            object.__setattr__(self, "X", [with_channels(each, self.channels) for each in self.X])
        elif self.channels and isinstance(self.X, np.ndarray):
            object.__setattr__(self, "X", with_channels(self.X, self.channels))

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} {self.kind}, {self.width} columns>"

    @property
    def kind(self) -> str:
        """Either "recordings" or "rows"."""
        return "rows" if getattr(self.X, "ndim", 3) == 2 else "recordings"

    @property
    def width(self) -> int:
        """The number of channels or features."""
        return int((self.X if self.kind == "rows" else self.X[0]).shape[-1])

    def select(self, names: str | Iterable[str] | None) -> "Dataset":
        """The same samples with just the columns ``names``, in that order.

        Case and spacing do not matter, and a column that reading left out can be asked for.
        When either side has no names, the columns stay in the order they are in.
        """
        names = None if names is None else as_names(names, "names")
        if names is None or names == self.channels:
            return self
        if not names:
            raise DataError("there are no columns to select")
        if self.channels is None:
            if len(names) != self.width:
                raise DataError(
                    f"the data has {self.width} unnamed columns, but {len(names)} are needed: "
                    f"{listing(names)}"
                )
            return self
        present = [*self.channels, *self.aside]
        places = match(names, present)
        stacked = self.X if self.kind == "rows" else np.concatenate(list(map(np.asarray, self.X)))
        columns = [*_columns(stacked), *self.aside.values()]
        samples = side_by_side([columns[place] for place in places], names)
        if self.kind == "recordings":
            if not isinstance(samples, np.ndarray):
                raise DataError(f"the channels {listing(names)} are not all numbers")
            samples = cut(samples, [len(recording) for recording in self.X])
        used = {present[place] for place in places}
        aside = {name: c for name, c in zip(present, columns, strict=True) if name not in used}
        notes = [f"used {listing(names, 100)}"]
        if unused := [name for name in aside if name != self.label]:
            notes.append(f"left out {listing(unused)}")
        notes += [note for note in self.notes if not note.startswith(("used ", "left out "))]
        # A feature that is called "class" was not the label after all.
        labels = None if self.label in used else self.y
        return replace(self, X=samples, y=labels, channels=names, notes=notes, aside=aside)


def cut(frames: NDArray[Any], lengths: Sequence[int] | NDArray[Any]) -> Any:
    """Split concatenated frames into recordings, in the form of :attr:`Dataset.X`."""
    if np.ptp(lengths) == 0:
        return frames.reshape(len(lengths), -1, frames.shape[1])
    return np.split(frames, np.cumsum(lengths)[:-1])


def train_or_test(words: NDArray[Any]) -> NDArray[np.str_] | None:
    """The split that a word for each sample gives, unless they are all on one side."""
    tested = np.strings.startswith(np.strings.lower(np.strings.strip(words.astype(str))), "test")
    return np.where(tested, "test", "train") if 0 < tested.sum() < len(tested) else None


def side_by_side(columns: Sequence[NDArray[Any]], names: Sequence[str]) -> Any:
    """Columns as a 2-D array if all are numbers, and otherwise as a DataFrame."""
    if all(column.dtype.kind in "biuf" for column in columns):
        return np.column_stack(columns)
    import pandas as pd  # Slow to import, and arrays never need it.

    return with_names(pd.DataFrame(dict(zip(names, columns, strict=True))), names)


def _columns(table: Any) -> list[NDArray[Any]]:
    if isinstance(table, np.ndarray):
        return list(np.asarray(table).T)
    return [column.to_numpy() for _, column in table.items()]
