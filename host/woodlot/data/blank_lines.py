"""Tell the blank lines that end a repetition from those that are there by accident."""

from collections import Counter
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from .layouts import are_single_recordings
from .table import Starts, Table, lengths

#: A piece this many times shorter than the usual one is no repetition.
_FRAGMENT = 5
#: A blank line is compared with the ends of this many repetitions on either side.
_NEIGHBOURS = 10

_Breaks = NDArray[np.intp]


def repetitions(
    table: Table, channels: list[str], units: Starts, jumps: Starts | None, rule: str | None
) -> Starts:
    """Split ``units`` (files, or runs of one label) further, at the blank lines that mean it.

    The evidence, strongest first: ``rule``, the option ``blank_lines``; ``jumps``, where the clock
    leaps or runs back; the length of the units with no blank line; how the files are named; the
    lengths of the pieces; and whether the movement carries on across the line.
    """
    firsts, sizes = np.flatnonzero(units), lengths(units)
    broken = {} if rule == "ignore" else _breaks(table, units)
    if not broken:
        return units
    pieces = {n: np.diff(breaks, prepend=0, append=sizes[n]) for n, breaks in broken.items()}
    unbroken = np.delete(sizes, list(broken))
    usual = np.median(unbroken) if len(unbroken) >= len(broken) else None
    single = are_single_recordings(table.paths)
    fixed_everywhere = _fixed(np.concatenate(list(pieces.values())))

    starts, uneven = units.copy(), np.zeros_like(units)
    for n, breaks in broken.items():
        rows = firsts[n] + breaks
        fixed = _fixed(pieces[n]) or fixed_everywhere
        if rule == "split":
            starts[rows] = True
        elif jumps is not None and jumps[rows].any():
            starts[rows] = jumps[rows]
        elif usual and usual**2 >= sizes[n] * np.median(pieces[n]):
            continue  # The whole is nearer the usual length than its pieces are.
        elif single and len(breaks) > 2 and jumps is None:
            _refuse(table, rows[0])
        elif single or (jumps is not None and len(breaks) == 1):
            continue
        elif (kept := _rejoin(breaks, sizes[n], fixed)) is not None:
            starts[firsts[n] + kept] = True
        elif jumps is None or pieces[n].min() * _FRAGMENT > pieces[n].max():
            starts[rows] = _believable(table, rows, pieces[n], alone=len(sizes) == 1)
            uneven[rows] = starts[rows] & (not _alike(pieces[n]))
    if (split := starts.sum() - len(sizes)) > 0:
        table.notes.append(f"split recordings at {split} blank lines")
    strays = [row for n in broken for row in firsts[n] + broken[n] if not starts[row]]
    if strays:
        table.notes.append(
            f"ignored {len(strays)} stray blank lines, from {table.where(strays[0])}"
        )
    if uneven.any():
        _refuse_midway(table, channels, starts, uneven)
        sizes = lengths(starts)
        shortest = table.where(np.flatnonzero(starts)[sizes.argmin()])
        table.notes.append(f"they have {sizes.min()} to {sizes.max()} rows, fewest at {shortest}")
    return starts


def _breaks(table: Table, units: Starts) -> dict[int, _Breaks]:
    """For each unit with blank lines inside it, the rows that follow them."""
    firsts, sizes = np.flatnonzero(units), lengths(units)
    found = {}
    for n in np.unique(np.cumsum(units)[(table.blanks > 0) & ~units] - 1):
        blanks = table.blanks[firsts[n] + 1 : firsts[n] + sizes[n]]
        # Doubled line ends put the same number of blank lines after every row.
        if len(breaks := np.flatnonzero(blanks > blanks.min()) + 1):
            found[n] = breaks
    return found


def _fixed(pieces: NDArray[Any]) -> int | None:
    """The length of every repetition, if a sketch printed the same number of rows each time."""
    size, count = max(Counter(pieces.tolist()).items(), key=lambda item: item[0] * item[1])
    return size if min(size, count) > 1 and 2 * size * count >= pieces.sum() else None


def _rejoin(breaks: _Breaks, size: int, fixed: int | None) -> _Breaks | None:
    """The breaks that leave every piece the fixed length, if any do.

    The first piece and the last may be short, since a capture can begin or end anywhere.
    """
    if fixed is None:
        return None
    edges = set(breaks.tolist())
    for first in (fixed, breaks[0]):
        kept = range(first, size, fixed)
        if first <= fixed and edges.issuperset(kept):
            return np.array(kept, np.intp) if size % fixed == 0 or len(kept) == len(edges) else None
    return None


def _believable(table: Table, rows: _Breaks, pieces: NDArray[Any], alone: bool) -> Starts:
    """Which breaks leave pieces that could be repetitions, where their lengths vary."""
    short = pieces * _FRAGMENT <= np.median(np.repeat(pieces, pieces))
    # Where short pieces are the rule, or the others differ too, only a row or two is suspect.
    if short.sum() > max(2, len(pieces) / 2) or not _alike(pieces[~short]):
        short &= pieces <= 2
    if short.sum() == len(rows) and np.all(pieces[1:-1][short[1:-1]] <= 2):
        return np.zeros(len(rows), bool)
    if short[1:-1].any() or (alone and len(rows) == 1):
        _refuse(table, *rows[np.argmax(short[1:]) :][:2])
    if len(pieces) >= 5 and not short.any():
        # Two neighbours that are too short apart, and like the rest together, may be one.
        pair = np.argmin(pieces[1:] + pieces[:-1])
        halves, others = pieces[pair : pair + 2], np.delete(pieces, [pair, pair + 1])
        if halves.min() < 0.7 * others.min() and _alike(np.append(others, halves.sum())):
            _refuse(table, rows[pair])
    # A fragment at either end has only one neighbour that it can belong to.
    return ~(short[:-1] | short[1:])


def _refuse_midway(table: Table, channels: list[str], starts: Starts, suspects: Starts) -> None:
    """Raise at a blank line in mid-movement.

    The values cross it smoothly, and either are far from where the repetitions around it start
    and end, or leap at every other blank line there.
    """
    values = np.column_stack([table.columns[name] for name in channels]).astype(float)
    spread = values.std(axis=0)
    values /= np.where(spread > 0, spread, 1)
    steps = np.linalg.norm(np.diff(values, axis=0, prepend=values[:1], append=values[-1:]), axis=1)
    usual = np.median(steps[steps > 0]) if steps.any() else 0
    firsts = np.flatnonzero(starts)
    lasts = firsts + lengths(starts) - 1
    for n in np.flatnonzero(suspects[firsts]):
        row = firsts[n]
        others = np.r_[max(0, n - _NEIGHBOURS) : n - 1, n + 1 : min(len(firsts), n + _NEIGHBOURS)]
        if len(others) < 2 or steps[row] > 2 * max(steps[row - 1], steps[row + 1]):
            continue
        to_ends = np.r_[
            values[firsts[others]] - values[row - 1], values[lasts[others]] - values[row]
        ]
        least_leap = steps[np.where(others < n, lasts[others] + 1, firsts[others])].min()
        if max(np.linalg.norm(to_ends, axis=1).min(), least_leap) > 3 * max(steps[row], usual):
            _refuse(table, row)


def _alike(pieces: NDArray[Any]) -> bool:
    return bool(pieces.max() <= 1.5 * pieces.min())


def _refuse(table: Table, row: Any, *others: Any) -> NoReturn:
    also = "".join(f" (or the one above line {table.line[other]})" for other in others)
    raise DataError(
        f"{table.where(row)}: the blank line above{also} may end a recording or be a stray one; "
        "remove it, or pass --blank-lines split or --blank-lines ignore"
    )
