"""From hits to boxes, as OpenCV groups them. The firmware's grouping.c is this file's twin."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .pyramid import Level, scaled


def to_boxes(
    hits: NDArray[np.int64], levels: Sequence[Level], window: tuple[int, int]
) -> NDArray[np.int64]:
    """The x, y, width and height in the frame of each hit's level, x and y."""
    scales = np.array([level.scale for level in levels], np.float32)[hits[:, :1]]
    windows = np.hstack([hits[:, 1:], np.tile(window, (len(hits), 1))])
    return scaled(windows, factor=scales)


def group(boxes: NDArray[np.int64], min_neighbors: int) -> NDArray[np.int64]:
    """The mean of each large enough set of like boxes, followed by the size of the set.

    A mean that lies within that of a larger set is dropped.
    """
    if not min_neighbors:
        return np.column_stack([boxes, np.ones(len(boxes), np.int64)])
    boxes = boxes[np.argsort(boxes[:, 0])]
    _, sets, counts = np.unique(_partition(boxes), return_inverse=True, return_counts=True)
    totals = np.zeros((len(counts), 4), np.int64)
    np.add.at(totals, sets, boxes)
    totals, counts = totals[counts > min_neighbors], counts[counts > min_neighbors]
    shares = np.float32(1) / counts.astype(np.float32)
    means = scaled(totals, factor=shares[:, np.newaxis])

    starts, ends = means[:, :2], means[:, :2] + means[:, 2:]
    margins = (means[:, 2:] + 2) // 5
    kept = np.ones(len(means), bool)
    for n, count in enumerate(counts):
        around = ((starts - margins <= starts[n]) & (ends[n] <= ends + margins)).all(axis=1)
        around[n] = False
        kept[n] = not (around & ((counts > max(count, 3)) | (count < 3))).any()
    return np.column_stack([means, counts])[kept]


@njit(cache=True)
def _partition(boxes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Per box, the first of those that a chain of like boxes joins it to. They are sorted by x."""
    parents = np.arange(len(boxes))

    def first_of(n: int) -> int:
        while parents[n] != n:
            parents[n] = parents[parents[n]]
            n = parents[n]
        return n

    for n in range(len(boxes)):
        x, y, width, height = boxes[n]
        for other in range(n - 1, -1, -1):
            dx, dy = boxes[other, 0] - x, boxes[other, 1] - y
            if -10 * dx > width + height:
                break
            wide, high = boxes[other, 2], boxes[other, 3]
            gap = max(-dx, abs(dy), abs(dx + wide - width), abs(dy + high - height))
            if 10 * gap <= min(width, wide) + min(height, high):
                one, another = first_of(n), first_of(other)
                parents[max(one, another)] = min(one, another)
    for n in range(len(boxes)):
        parents[n] = first_of(n)
    return parents
