"""Integral images, and the norms and Haar features that are read from them.

Sums wrap at 32 bits, and their differences with them, so a picture may be of any size.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.cascades import NORM_FRACTION_BITS, Shape
from woodlot_hw.format.records import pick

from ..alignment import unsigned
from .shapes import CORNERS, corners

#: A *probe* is a shape's corners, numbered as in a window's own sums of both kinds, and then these.
WEIGHT, CHECKERED = CORNERS, CORNERS + 1


def probes(shapes: NDArray[np.int64], width: int) -> NDArray[np.int32]:
    """How to read shapes in a window of this ``width``."""
    x, y = corners(shapes)
    rows = 2 * y + pick(Shape, "tilted", shapes)[:, np.newaxis]
    factors = [pick(Shape, name, shapes) for name in ("weight", "checkered")]
    return np.column_stack([rows * (width + 1) + x, *factors]).astype(np.int32)


@njit(cache=True, nogil=True)
def integrate(pixels: NDArray[np.uint8], tilted: bool) -> tuple[Any, NDArray[np.int32]]:
    """The sums, by row, kind and column; and the sums of squares.

    The first kind is the upright integral. The second, if asked for, is the tilted one: the
    difference of two sums of row prefixes, one along each diagonal: the textbook's, plus terms
    that are constant along diagonals, which every rectangle cancels.
    """
    height, used = pixels.shape[0], pixels.shape[1] + 1
    sums = np.empty((height + 1, 1 + tilted, used), np.int32)
    squares = np.empty((height + 1, used), np.int32)
    sums[0], squares[0], sums[:, 0, 0], squares[:, 0] = 0, 0, 0, 0
    prefixes = np.zeros(used, np.int32)
    risings, fallings = np.zeros(used + height, np.int32), np.zeros(used + height, np.int32)
    for y in range(height):
        prefix = power = np.int64(0)
        for x in range(used - 1):
            pixel, right = np.int64(pixels[y, x]), unsigned(x + 1)
            prefix += pixel
            power += pixel * pixel
            prefixes[right] = prefix
            sums[y + 1, 0, right] = sums[y, 0, right] + prefix
            squares[y + 1, right] = squares[y, right] + power
        if tilted:
            rising, falling, row = risings[y:], fallings[height - y :], sums[y + 1, 1]
            for x in range(used - 1):
                rising[x + 1] += prefixes[x + 1]
                falling[x + 1] += prefixes[x]
            for x in range(used):
                row[x] = rising[x] - falling[x]
    return sums, squares


@njit(cache=True, inline="always")
def norm_at(
    sums: NDArray[np.int32], squares: NDArray[np.int32], x: int, y: int, window: Any
) -> int:
    """The norm of a window, given its width, height and least contrast. Zero if it is flat."""
    width, height, contrast = window
    left, right = unsigned(x + 1), unsigned(x + width - 1)
    top, bottom = unsigned(y + 1), unsigned(y + height - 1)
    total = np.int32(
        sums[top, 0, left] - sums[top, 0, right] - sums[bottom, 0, left] + sums[bottom, 0, right]
    )
    power = np.int32(
        squares[top, left] - squares[top, right] - squares[bottom, left] + squares[bottom, right]
    )
    squared = (width - 2) * (height - 2) * power - np.int64(total) * total
    root = int(math.sqrt(squared) * (1 << NORM_FRACTION_BITS))
    # A float64's root can round up to the next whole number.
    root -= root * root > squared << 2 * NORM_FRACTION_BITS
    return root if squared >= contrast else 0


@njit(cache=True, nogil=True)
def fill_values(
    entries: NDArray[np.int32], offsets: Any, table: Any, row: int, values: NDArray[np.int32]
) -> None:
    """Work out the probe in a row of ``table`` for windows that lie side by side.

    Corner c of window n is ``entries[offsets[c] + n]``.
    """

    def add(corners: tuple[int, int, int, int], factor: int, keep: bool) -> None:
        a, b = offsets[table[row, corners[0]]], offsets[table[row, corners[1]]]
        c, d = offsets[table[row, corners[2]]], offsets[table[row, corners[3]]]
        for n in range(unsigned(len(values))):
            box = entries[a + n] - entries[b + n] - entries[c + n] + entries[d + n]
            values[n] = box * factor + (values[n] if keep else 0)

    add((0, 1, 2, 3), -1, False)
    add((4, 5, 6, 7), table[row, WEIGHT], True)
    if table[row, CHECKERED]:
        add((0, 8, 9, 4), table[row, WEIGHT], True)
