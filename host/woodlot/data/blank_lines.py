"""Tell the blank lines that end a repetition from those that are there by accident."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from .table import Starts, Table, lengths

#: A piece this many times shorter than the usual one is no repetition.
_FRAGMENT = 5


def repetitions(table: Table, units: Starts, jumps: Starts | None, rule: str | None) -> Starts:
    """Split ``units`` (files, or runs of one label) further, at the blank lines that mean it.

    ``jumps`` marks where the clock leaps or runs back, if there is a clock. ``rule`` is the option
    ``blank_lines``.
    """
    if rule == "ignore" or not table.blanks[~units].any():
        return units
    firsts, sizes = np.flatnonzero(units), lengths(units)
    broken: dict[int, NDArray[np.intp]] = {}
    for unit in np.unique(np.cumsum(units)[(table.blanks > 0) & ~units] - 1):
        blanks = table.blanks[firsts[unit] + 1 : firsts[unit] + sizes[unit]]
        # Doubled line ends put the same number of blank lines after every row.
        spacing = blanks.min() if len(blanks) > 1 else 0
        if len(breaks := np.flatnonzero(blanks > spacing) + 1):
            broken[unit] = breaks
    whole = np.delete(sizes, list(broken))
    usual = np.median(whole) if len(whole) >= len(broken) else None

    starts = units.copy()
    for unit, breaks in broken.items():
        first, size = firsts[unit], sizes[unit]
        if rule != "split":
            if jumps is not None and (jumps[first + breaks].any() or len(breaks) == 1):
                breaks = breaks[jumps[first + breaks]]
            elif usual and len(breaks) < 3 and _nearer(usual, size, size / (len(breaks) + 1)):
                breaks = breaks[:0]
            else:
                breaks = _by_length(table, first, breaks, size, alone=len(sizes) == 1)
        starts[first + breaks] = True
    return starts


def _nearer(target: Any, one: Any, other: Any) -> bool:
    return bool(abs(np.log(one / target)) <= abs(np.log(other / target)))


def _by_length(table: Table, first: int, breaks: NDArray[Any], size: int, alone: bool) -> Any:
    """The breaks that leave pieces of believable lengths."""
    pieces = np.diff(breaks, prepend=0, append=size)
    fixed, count = max(Counter(pieces.tolist()).items(), key=lambda item: item[0] * item[1])
    if count > 1 and 2 * fixed * count >= size and fixed > 1:
        return _rejoin(breaks, size, fixed)
    short = pieces * _FRAGMENT <= np.median(np.repeat(pieces, pieces))
    if short.sum() == len(breaks):
        return breaks[:0]
    # A fragment at either end has only one neighbour that it can belong to.
    keep = np.ones(len(breaks), bool)
    keep[0] &= ~short[0]
    keep[-1] &= ~short[-1]
    doubtful = np.flatnonzero(short[1:-1])
    if len(doubtful) or (alone and len(breaks) == 1):
        row = first + breaks[doubtful[0] if len(doubtful) else 0]
        raise DataError(
            f"{table.where(row)}: the blank line above may end a recording or be a stray one. "
            "Remove it, or pass --blank-lines split or --blank-lines ignore"
        )
    return breaks[keep]


def _rejoin(breaks: NDArray[Any], size: int, fixed: int) -> Any:
    """Drop the breaks between pieces that add up to exactly the usual length."""
    edges = {*breaks.tolist(), size}
    kept = [0]
    for edge in breaks.tolist():
        if edge >= kept[-1] + fixed or kept[-1] + fixed not in edges:
            kept.append(edge)
    return np.array(kept[1:], np.intp)
