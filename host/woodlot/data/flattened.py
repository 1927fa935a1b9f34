"""Unfold rows that each hold a whole recording, frame after frame."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..names import is_numbered
from .table import Starts, Table, changes

_LEAST_VALUES = 32
_LEAST_FRAMES = 4


def is_flattened(table: Table, names: list[str]) -> bool:
    """Whether every file is one long line of unnamed values."""
    one_line = len(table) == len(table.paths)
    return one_line and len(names) >= _LEAST_VALUES and all(map(is_numbered, names))


def unfold(table: Table, names: list[str], width: int | None) -> tuple[Table, Starts, list[str]]:
    """A table with a row for each frame, where its recordings start, and its channels."""
    values = np.column_stack([table.columns[name] for name in names]).astype(float)
    # Short recordings leave the last cells of their rows empty.
    sizes = len(names) - np.argmin(np.isnan(values)[:, ::-1], axis=1)
    width = width or _period(table, values, int(np.gcd.reduce(sizes)))
    if np.any(uneven := sizes % width):
        row = np.argmax(uneven > 0)
        raise DataError(
            f"{table.where(row)}: {sizes[row]} values are not whole frames of {width} channels"
        )
    frames = values[np.arange(len(names)) < sizes[:, None]].reshape(-1, width)
    rows = np.repeat(np.arange(len(table)), sizes // width)
    others = {name: column for name, column in table.columns.items() if name not in names}
    table = replace(table, columns=others).take(rows)
    # Unnamed still, but distinct from any numbered column that stays, such as a label.
    channels = [f"column 0{number + 1}" for number in range(width)]
    table.columns.update(zip(channels, frames.T, strict=True))
    table.notes.append(f"took each row for a recording with {width} values a frame")
    return table, changes(rows), channels


def _period(table: Table, values: NDArray[Any], size: int) -> int:
    """The distance at which values clearly resemble each other most: that of the next frame."""
    most = min(size // _LEAST_FRAMES, 512)
    unlike = {
        distance: np.nanmean(np.abs(values[:, distance:] - values[:, :-distance]))
        for distance in range(1, most + 1)
        if size % distance == 0
    }
    # Multiples of the frame's width fit about as well as it does.
    best = min((d for d in unlike if unlike[d] <= 1.5 * min(unlike.values())), default=1)
    if best == 1 or unlike[best] > 0.6 * unlike[1]:
        raise DataError(
            f"{table.where(0)}: a whole recording is on this line; "
            "pass --channels with the number of values in a frame"
        )
    return best
