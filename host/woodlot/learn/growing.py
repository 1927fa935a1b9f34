"""Grow trees that tell one class from the rest, on columns of 16-bit values."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..features.alignment import wide
from .trees import NO_CHILD, Trees

_NO_SPLIT = 1e300


def grow_tree(
    values: NDArray[np.uint16],
    columns: NDArray[np.uint16],
    members: NDArray[np.uint32],
    others: NDArray[np.uint32],
    *,
    group: int,
    weight: float,
    max_depth: int,
    candidates: int,
    exact: int,
    pool: NDArray[np.int64],
    alpha: float,
    rng: np.random.Generator,
) -> Trees:
    """Grow a tree on the (columns, rows) table ``values``."""
    places, thresholds, children, votes = _grow(
        values, members, others, weight, max_depth, candidates, exact, pool, alpha, rng
    )
    return Trees(
        np.zeros(1, np.int32),
        np.full(1, group, np.int32),
        columns[places],
        thresholds,
        children,
        votes,
    )


@njit(cache=True, nogil=True)
def _grow(values, members, others, weight, max_depth, candidates, exact, pool, alpha, rng):  # type: ignore[no-untyped-def]
    room = 2 * (len(members) + len(others))
    places = np.zeros(room, np.int32)
    thresholds = np.zeros(room, np.uint16)
    children = np.full((room, 2), NO_CHILD, np.int32)
    votes = np.zeros(room, np.int32)
    errors = np.zeros(room)
    pending = [(0, 0, 0, len(members), 0, len(others))]
    count = 1
    while pending:
        node, depth, a, b, c, d = pending.pop()
        votes[node] = weight * (b - a) > d - c
        errors[node] = min(weight * (b - a), d - c)
        if depth == max_depth or errors[node] <= alpha:
            continue
        best = _NO_SPLIT
        for _ in range(candidates):
            place = pool[int(rng.random() * len(pool))]
            if exact == 2:
                impurity, threshold = _best_cut(values[place], members[a:b], others[c:d], weight)
            else:
                impurity, threshold = _random_cut(
                    values[place], members[a:b], others[c:d], weight, rng
                )
            if impurity < best:
                best, places[node], thresholds[node] = impurity, place, threshold
        if best == _NO_SPLIT:
            continue
        column = values[places[node]]
        if exact == 1:
            thresholds[node] = _best_cut(column, members[a:b], others[c:d], weight)[1]
        m = a + _partition(column, members[a:b], thresholds[node])
        o = c + _partition(column, others[c:d], thresholds[node])
        children[node, 0], children[node, 1] = count, count + 1
        pending.append((count, depth + 1, a, m, c, o))
        pending.append((count + 1, depth + 1, m, b, o, d))
        count += 2
    for node in range(count - 1, -1, -1):
        left, right = children[node]
        if left != NO_CHILD:
            below = errors[left] + errors[right] + alpha
            if below < errors[node] - 1e-9:
                errors[node], votes[node] = below, 0
            else:
                children[node] = NO_CHILD
    kept = np.zeros(count, np.bool_)
    kept[0] = True
    for node in range(count):
        if kept[node] and children[node, 0] != NO_CHILD:
            kept[children[node, 0]] = kept[children[node, 1]] = True
    number = np.cumsum(kept) - 1
    for node in range(count):
        if children[node, 0] != NO_CHILD:
            children[node, 0] = number[children[node, 0]]
            children[node, 1] = number[children[node, 1]]
    k = np.flatnonzero(kept)
    return places[k], thresholds[k], children[k], votes[k]


@njit(cache=True, nogil=True, inline="always")
def _impurity(
    members_left: int, others_left: int, members: int, others: int, weight: float
) -> float:
    a, b = weight * members_left, others_left
    c, d = weight * (members - members_left), others - others_left
    return a * b / (a + b) + c * d / (c + d) if a + b and c + d else _NO_SPLIT


@njit(cache=True, nogil=True, inline="always")
def _random_cut(column, members, others, weight, rng):  # type: ignore[no-untyped-def]
    one = wide(column[members[int(rng.random() * len(members))]])
    two = wide(column[others[int(rng.random() * len(others))]])
    threshold = min(min(one, two) + int(rng.random() * abs(one - two)), 0xFFFE)
    left = _count_left(column, members, threshold), _count_left(column, others, threshold)
    return _impurity(left[0], left[1], len(members), len(others), weight), threshold


@njit(cache=True, nogil=True)
def _best_cut(column, members, others, weight):  # type: ignore[no-untyped-def]
    keys = np.empty(len(members) + len(others), np.int32)
    for i, row in enumerate(members):
        keys[i] = wide(column[row]) << 1 | 1
    for i, row in enumerate(others):
        keys[len(members) + i] = wide(column[row]) << 1
    keys.sort()
    best, threshold, members_left = _NO_SPLIT, 0, 0
    for i in range(1, len(keys)):
        members_left += keys[i - 1] & 1
        below, above = keys[i - 1] >> 1, keys[i] >> 1
        if below < above:
            impurity = _impurity(members_left, i - members_left, len(members), len(others), weight)
            if impurity < best:
                best, threshold = impurity, (below + above) // 2
    return best, threshold


@njit(cache=True, nogil=True, inline="always")
def _count_left(column: NDArray[np.uint16], rows: NDArray[np.uint32], threshold: int) -> int:
    count = 0
    for i in range(len(rows)):
        count += column[rows[i]] <= threshold
    return count


@njit(cache=True, nogil=True)
def _partition(column: NDArray[np.uint16], rows: NDArray[np.uint32], threshold: int) -> int:
    """Move the rows that go left to the front, keeping their order, and count them."""
    right = np.empty_like(rows)
    lefts = rights = 0
    for row in rows:
        goes_left = column[row] <= threshold
        rows[lefts] = right[rights] = row
        lefts += goes_left
        rights += not goes_left
    for i in range(rights):
        rows[lefts + i] = right[i]
    return lefts
