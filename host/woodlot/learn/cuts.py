"""Cut a column of 16-bit values so as to part the members of a class from the other rows."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

from ..features.alignment import wide

Column = NDArray[np.uint16]
Rows = NDArray[np.uint32]

#: The impurity of a cut that leaves one side empty.
NO_SPLIT = np.inf


class Sample(NamedTuple):
    """The rows that reach a node."""

    members: Rows
    others: Rows
    #: How many times a member counts.
    weight: float


@register_jitable
def impurity(ayes: float, noes: float) -> float:
    """Gini's, in proportion to the weight of the rows."""
    return ayes * noes / (ayes + noes) if ayes + noes else NO_SPLIT


@njit(cache=True)
def best_cut(column: Column, sample: Sample) -> tuple[float, int]:
    """The least impurity that a cut leaves, and its threshold, midway between two values."""
    members, others, weight = sample
    keys = np.empty(len(members) + len(others), np.uint32)
    for i, row in enumerate(members):
        keys[i] = wide(column[row]) << 1 | 1
    for i, row in enumerate(others):
        keys[len(members) + i] = wide(column[row]) << 1
    keys = _sort_by_value(keys)
    least, threshold, ayes = NO_SPLIT, 0, 0
    for i in range(1, len(keys)):
        ayes += wide(keys[i - 1]) & 1
        below, above = wide(keys[i - 1]) >> 1, wide(keys[i]) >> 1
        if below < above:
            left = _impurity_after(ayes, i - ayes, len(members), len(others), weight)
            if left < least:
                least, threshold = left, (below + above) // 2
    return least, threshold


# Counting references to the arrays would add a sixth to the time of training.
@register_jitable(_nrt=False, forceinline=True)
def random_cut(column: Column, sample: Sample, rng: np.random.Generator) -> float:
    """The impurity left by a cut between a member and another row, which outliers cannot sway."""
    members, others, weight = sample
    one = wide(column[members[int(rng.random() * len(members))]])
    two = wide(column[others[int(rng.random() * len(others))]])
    cut = min(one, two) + int(rng.random() * abs(one - two))
    ayes, noes = _count_left(column, members, cut), _count_left(column, others, cut)
    return _impurity_after(ayes, noes, len(members), len(others), weight)


@register_jitable
def partition(column: NDArray[Any], rows: Rows, threshold: int, scratch: Rows) -> int:
    """Move the rows that go left to the front, and count them. Both sides keep their order."""
    lefts = rights = 0
    for n in range(len(rows)):
        row = rows[lefts] = scratch[rights] = rows[n]
        goes_left = column[row] <= threshold
        lefts, rights = lefts + goes_left, rights + (1 - goes_left)
    for n in range(rights):
        rows[lefts + n] = scratch[n]
    return lefts


@register_jitable
def _impurity_after(ayes: int, noes: int, members: int, others: int, weight: float) -> float:
    """The impurity left when so many members and others go left."""
    return impurity(weight * ayes, noes) + impurity(weight * (members - ayes), others - noes)


@register_jitable
def _count_left(column: Column, rows: Rows, threshold: int) -> int:
    count = 0
    for i in range(len(rows)):
        count += column[rows[i]] <= threshold
    return count


@register_jitable
def _sort_by_value(keys: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """A radix sort on the two bytes above bit 0: several times quicker than comparing."""
    ordered = np.empty_like(keys)
    for shift in (1, 9):
        starts = np.zeros(257, np.uint32)
        for key in keys:
            starts[(wide(key) >> shift & 255) + 1] += 1
        for digit in range(256):
            starts[digit + 1] += starts[digit]
        for key in keys:
            digit = wide(key) >> shift & 255
            ordered[starts[digit]] = key
            starts[digit] += 1
        keys, ordered = ordered, keys
    return keys
