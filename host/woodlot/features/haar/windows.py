"""Slide a cascade's window over one level of the pyramid."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.cascades import NORM_FRACTION_BITS, THRESHOLD_FRACTION_BITS, Shape
from woodlot_hw.format.records import pick

from ..alignment import wide
from .cascade import END, Quantised
from .shapes import CORNERS, corners

#: A threshold times a norm has this many fraction bits.
BOUND_BITS = NORM_FRACTION_BITS + THRESHOLD_FRACTION_BITS
#: A *probe* is the offsets of a shape's corners in the integrals, and then these.
WEIGHT, CHECKERED = CORNERS, CORNERS + 1
_THRESHOLD, _CHILDREN, _LOSSES = CORNERS + 2, CORNERS + 3, CORNERS + 5
#: An index that Numba need not check for being negative.
_index: Any = np.uint64


class Found(NamedTuple):
    """The x and y of each hit, and the work that it took to find them."""

    hits: NDArray[np.int64]
    windows: int
    trees: int


class Scanner:
    """Searches levels of up to ``width`` by ``height`` pixels for one cascade."""

    def __init__(self, cascade: Quantised, width: int, height: int) -> None:
        self._cascade, self._size = cascade, (height + 1, width + 1)
        columns = probes(cascade.shapes, *self._size), cascade.thresholds[:, np.newaxis]
        self._splits = np.hstack([*columns, cascade.children, cascade.losses]).astype(np.int32)

    def scan(
        self, level: NDArray[np.uint8], rows: int, step: int, *, skipping: bool = True
    ) -> Found:
        """Try ``rows`` rows. With ``skipping``, a failure in stage 0 rules out the next window."""
        cascade = self._cascade
        sums, squares = np.zeros((2, *self._size), np.int32), np.zeros(self._size, np.int64)
        integrate(level, sums, squares)
        window = cascade.width, cascade.height, cascade.contrast
        stages = cascade.roots, cascade.ends, cascade.ceilings
        columns = level.shape[1] - cascade.width + 1
        grid = columns, rows, step, skipping
        settings: Any = *window, *stages, *grid
        return Found(*_scan(sums.ravel(), squares, self._splits, *settings))


def probes(shapes: NDArray[np.int64], rows: int, pitch: int) -> NDArray[np.int64]:
    """How to read shapes from an upright and a tilted integral, each of (rows, pitch) entries."""
    x, y = corners(shapes)
    planes = pick(Shape, "tilted", shapes)[:, np.newaxis] * rows
    factors = [pick(Shape, name, shapes) for name in ("weight", "checkered")]
    return np.column_stack([(planes + y) * pitch + x, *factors])


@njit(cache=True, nogil=True)
def integrate(
    level: NDArray[np.uint8], sums: NDArray[np.int32], squares: NDArray[np.int64]
) -> None:
    """Fill zeroed arrays with the upright and the tilted integral, and that of the squares.

    The tilted one is the difference of two sums of row prefixes, one along each diagonal. That is
    the textbook's plus terms that are constant along diagonals, which every rectangle cancels.
    """
    height, width = level.shape
    rising, falling = np.zeros(width + height + 1, np.int32), np.zeros(width + height + 1, np.int32)
    for y in range(height):
        prefix = prefix_of_squares = 0
        for x in range(width + 1):
            falling[x - y + height] += prefix
            if x:
                pixel = wide(level[y, x - 1])
                prefix += pixel
                prefix_of_squares += pixel * pixel
            rising[x + y] += prefix
            sums[0, y + 1, x] = sums[0, y, x] + prefix
            sums[1, y + 1, x] = rising[x + y] - falling[x - y + height]
            squares[y + 1, x] = squares[y, x] + prefix_of_squares


@njit(cache=True, inline="always")
def norm_at(
    sums: NDArray[np.int32],
    squares: NDArray[np.int64],
    x: int,
    y: int,
    width: int,
    height: int,
    contrast: int,
) -> int:
    """The norm of a window, or zero if it is flat. ``sums`` is flattened."""
    left, right, top, bottom = x + 1, x + width - 1, y + 1, y + height - 1
    above, below = top * squares.shape[1], bottom * squares.shape[1]
    total = np.int32(
        sums[above + left] - sums[above + right] - sums[below + left] + sums[below + right]
    )
    power = (
        squares[top, left] - squares[top, right] - squares[bottom, left] + squares[bottom, right]
    )
    squared = (width - 2) * (height - 2) * power - np.int64(total) * total
    # Below 2 ** 52, the floor of a float64's root is that of the true root.
    return int(math.sqrt(squared << 2 * NORM_FRACTION_BITS)) if squared >= contrast else 0


@njit(cache=True, inline="always")
def value_at(sums: NDArray[np.int32], at: int, table: NDArray[np.int32], row: Any) -> Any:
    """The value of the probe in a row of ``table``, for the window at offset ``at``."""

    def corner(number: int) -> Any:
        return sums[_index(at + table[row, number])]

    inner = corner(4) - corner(5) - corner(6) + corner(7)
    if table[row, CHECKERED]:
        inner += corner(0) - corner(8) - corner(9) + corner(4)
    # The integrals of a large photograph wrap, and their differences with them.
    return np.int32(inner * table[row, WEIGHT] - (corner(0) - corner(1) - corner(2) + corner(3)))


@njit(cache=True, nogil=True)
def _scan(
    sums: NDArray[np.int32],
    squares: NDArray[np.int64],
    splits: NDArray[np.int32],
    width: int,
    height: int,
    contrast: int,
    roots: NDArray[np.int64],
    ends: NDArray[np.int64],
    ceilings: NDArray[np.int64],
    columns: int,
    rows: int,
    step: int,
    skipping: bool,
) -> tuple[NDArray[np.int64], int, int]:
    hits = np.empty((rows * columns, 2), np.int64)
    count = windows = trees = 0
    for y in range(0, rows * step, step):
        x = 0
        while x < columns:
            at, norm = (
                y * squares.shape[1] + x,
                norm_at(sums, squares, x, y, width, height, contrast),
            )
            stage = tree = 0
            while norm and stage < len(ends):
                room, end = ceilings[stage], ends[stage]
                while room > 0 and tree < end:
                    split = roots[_index(tree)]
                    while split != END:
                        row = _index(split)
                        bound = splits[row, _THRESHOLD] * norm >> BOUND_BITS
                        side = _index(value_at(sums, at, splits, row) > bound)
                        room -= splits[row, _index(_LOSSES) + side]
                        split = splits[row, _index(_CHILDREN) + side]
                    tree += 1
                if room <= 0:
                    break
                stage += 1
            windows, trees = windows + 1, trees + tree
            if norm and stage == len(ends):
                hits[count, 0], hits[count, 1] = x, y
                count += 1
            x += 2 * step if skipping and norm and len(ends) > stage == 0 else step
    return hits[:count].copy(), windows, trees
