"""What reading gives: samples, what is known about each, and how they were found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError


def key(name: object) -> str:
    """A name without its case and spacing, as names are compared."""
    return "".join(normalize("NFKC", str(name)).casefold().replace("_", " ").split())


def listing(names: Sequence[object], most: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    shown = ", ".join(map(str, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def match(wanted: Sequence[str], names: Sequence[str], where: str = "the data") -> list[int]:
    """The place of each wanted name in ``names``. An exact spelling wins over a loose one."""
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        exact.setdefault(name, []).append(place)
        loose.setdefault(key(name), []).append(place)
    found = [exact.get(name) or loose.get(key(name), []) for name in wanted]
    if missing := [name for name, places in zip(wanted, found, strict=True) if not places]:
        raise DataError(f"{where} has no column {listing(missing)}; it has {listing(names)}")
    for name, places in zip(wanted, found, strict=True):
        if len(places) > 1:
            raise DataError(f"{where} has {len(places)} columns that could be {name}; rename them")
    chosen = [places[0] for places in found]
    if len(set(chosen)) < len(set(wanted)):
        twice = max(chosen, key=chosen.count)
        raise DataError(f"{where} has one column {names[twice]}, but two such are needed")
    return chosen


class NamedArray(np.ndarray):
    """A recording, or several, whose last axis has names for a model to store and to match.

    Picking recordings or frames keeps the names. Anything else may move or change the channels,
    so its result has none.
    """

    channels: list[str] | None = None

    def __getitem__(self, index: Any) -> Any:
        part = np.asarray(self)[index]
        # scikit-learn picks its folds with X[rows, ...].
        is_padded = isinstance(index, tuple) and len(index) == 2 and index[1] is Ellipsis
        rows = index[0] if is_padded else index
        if isinstance(rows, tuple) or np.ndim(rows) > 1 or np.ndim(part) < 2:
            return part
        return _named(part, self.channels)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def in_order(self, names: Sequence[str], where: str) -> NDArray[Any]:
        """The channels ``names``, or all of them as they lie if they have no names."""
        if self.channels is None or self.channels == list(names):
            return np.asarray(self)
        return np.asarray(self)[..., match(names, self.channels, where)]


def _named(array: NDArray[Any], channels: list[str] | None) -> NamedArray:
    view = array.view(NamedArray)
    view.channels = channels
    return view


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
    split: NDArray[np.str_] | None = None
    channels: list[str] | None = None
    #: Lines for the user: which columns were used or left out, and how the files were cut.
    notes: list[str] = field(default_factory=list)
    #: The columns left out of ``X``, with a value for every frame or row, for :meth:`select`.
    aside: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    #: The one of them that ``y`` came from.
    label: str | None = None

    def __post_init__(self) -> None:
        if self.kind == "recordings" and self.channels is not None:
            X, names = self.X, self.channels
            named = [_named(each, names) for each in X] if isinstance(X, list) else _named(X, names)
            object.__setattr__(self, "X", named)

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

    def select(self, names: Sequence[str] | None) -> "Dataset":
        """The same samples with just the columns ``names``, in that order.

        Case and spacing do not matter, and a column that reading left out can be asked for.
        When either side has no names, the columns stay in the order they are in.
        """
        if names is None or list(names) == self.channels:
            return self
        if self.channels is None:
            if len(names) != self.width:
                raise DataError(
                    f"the data has {self.width} unnamed columns, but {len(names)} are needed: "
                    f"{listing(names)}"
                )
            return self
        present = [*self.channels, *self.aside]
        places = match(names, present)
        stacked = self.X if self.kind == "rows" else np.concatenate(self.X)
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
        return replace(self, X=samples, y=labels, channels=list(names), notes=notes, aside=aside)


def cut(frames: NDArray[Any], lengths: Sequence[int] | NDArray[Any]) -> Any:
    """Split concatenated frames into recordings, in the form of :attr:`Dataset.X`."""
    if np.ptp(lengths) == 0:
        return frames.reshape(len(lengths), -1, frames.shape[1])
    return np.split(frames, np.cumsum(lengths)[:-1])


def side_by_side(columns: Sequence[NDArray[Any]], names: Sequence[str]) -> Any:
    """Columns as a 2-D array if all are numbers, and otherwise as a DataFrame."""
    if all(column.dtype.kind in "biuf" for column in columns):
        return np.column_stack(columns)
    import pandas as pd  # Slow to import, and arrays never need it.

    return pd.DataFrame(dict(zip(names, columns, strict=True)))


def _columns(table: Any) -> list[NDArray[Any]]:
    if isinstance(table, np.ndarray):
        return list(table.T)
    return [column.to_numpy() for _, column in table.items()]
