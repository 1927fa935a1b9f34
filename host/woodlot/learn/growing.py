"""Grow a tree that tells one class from the rest, on a table of 16-bit values."""

import heapq
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..features.alignment import wide
from .trees import NO_CHILD

Column = NDArray[np.uint16]
Rows = NDArray[np.uint32]

_NO_SPLIT = np.inf
#: A node tries this many times its candidates before it concludes that no column varies.
_PATIENCE = 8


class Growth(NamedTuple):
    """How far and how carefully a tree grows."""

    max_depth: int
    max_leaves: int
    #: Columns tried at each node.
    candidates: int
    #: Whether a candidate is judged by its best cut, or by one random cut, which is far quicker.
    #: The winner always gets its best cut.
    exhaustive: bool
    #: A node whose others weigh at most this share of its members is a leaf. Weeding out the last
    #: few would lengthen the very paths that the winning class walks.
    tolerance: float


class Tree(NamedTuple):
    """Per node, parents first: a column of the table, a threshold, two children and a vote."""

    places: NDArray[np.int32]
    thresholds: NDArray[np.uint16]
    children: NDArray[np.int32]
    votes: NDArray[np.int32]


@njit(cache=True, nogil=True)
def grow(
    table: NDArray[np.uint16],
    members: Rows,
    others: Rows,
    weight: float,
    growth: Growth,
    rng: np.random.Generator,
) -> Tree:
    """Separate the rows ``members`` of a (columns, rows) table from ``others``, reordering both.

    A member counts ``weight`` times. The most mixed leaf is split first, by Gini impurity.
    """
    room = 2 * min(growth.max_leaves, len(members) + len(others))
    tree = Tree(
        np.zeros(room, np.int32),
        np.zeros(room, np.uint16),
        np.full((room, 2), NO_CHILD, np.int32),
        np.zeros(room, np.int32),
    )
    tree.votes[0] = weight * len(members) > len(others)
    count, leaves = 1, [(0.0, 0, 0, (0, len(members), 0, len(others)))]
    while leaves and count + 2 <= room:
        _, node, depth, (m_first, m_end, o_first, o_end) = heapq.heappop(leaves)
        inside, outside = members[m_first:m_end], others[o_first:o_end]
        place = _choose_column(table, inside, outside, weight, growth, rng)
        if place < 0:
            continue
        threshold = _best_cut(table[place], inside, outside, weight)[1]
        tree.places[node], tree.thresholds[node] = place, threshold
        m_cut = m_first + _partition(table[place], inside, threshold)
        o_cut = o_first + _partition(table[place], outside, threshold)
        sides = ((m_first, m_cut, o_first, o_cut), (m_cut, m_end, o_cut, o_end))
        for side, rows in enumerate(sides):
            ayes, noes = weight * (rows[1] - rows[0]), rows[3] - rows[2]
            tree.children[node, side], tree.votes[count] = count, ayes > noes
            if ayes and noes > growth.tolerance * ayes and depth + 1 < growth.max_depth:
                heapq.heappush(leaves, (-_impurity(ayes, noes), count, depth + 1, rows))
            count += 1
    return _without_idle_splits(tree, count)


@njit(cache=True, nogil=True)
def table_votes(tree: Tree, table: NDArray[np.uint16]) -> NDArray[np.int32]:
    """The tree's vote on each row of the table."""
    places, thresholds, children, votes = tree
    result = np.empty(table.shape[1], np.int32)
    for row in range(len(result)):
        node = 0
        while children[node, 0] != NO_CHILD:
            node = children[node, wide(table[places[node], row] > thresholds[node])]
        result[row] = votes[node]
    return result


@njit(cache=True, nogil=True)
def _choose_column(
    table: NDArray[np.uint16],
    members: Rows,
    others: Rows,
    weight: float,
    growth: Growth,
    rng: np.random.Generator,
) -> int:
    """The best of some random columns, or -1 if none of them varies."""
    best, chosen = _NO_SPLIT, -1
    for tried in range(_PATIENCE * growth.candidates):
        if tried >= growth.candidates and chosen >= 0:
            break
        place = int(rng.random() * len(table))
        column = table[place]
        if growth.exhaustive:
            impurity = _best_cut(column, members, others, weight)[0]
        else:
            # Cutting between a member and another row is blind to outliers, unlike a uniform cut.
            one = wide(column[members[int(rng.random() * len(members))]])
            two = wide(column[others[int(rng.random() * len(others))]])
            cut = min(one, two) + int(rng.random() * abs(one - two))
            ayes, noes = _count_left(column, members, cut), _count_left(column, others, cut)
            impurity = _split_impurity(ayes, noes, len(members), len(others), weight)
        if impurity < best:
            best, chosen = impurity, place
    return chosen


@njit(cache=True, nogil=True)
def _best_cut(column: Column, members: Rows, others: Rows, weight: float) -> tuple[float, int]:
    """The least impurity that a cut leaves, and its threshold, midway between two values."""
    keys = np.empty(len(members) + len(others), np.uint32)
    for i, row in enumerate(members):
        keys[i] = wide(column[row]) << 1 | 1
    for i, row in enumerate(others):
        keys[len(members) + i] = wide(column[row]) << 1
    keys = _sort_by_value(keys)
    best, threshold, ayes = _NO_SPLIT, 0, 0
    for i in range(1, len(keys)):
        ayes += wide(keys[i - 1]) & 1
        below, above = wide(keys[i - 1]) >> 1, wide(keys[i]) >> 1
        if below < above:
            impurity = _split_impurity(ayes, i - ayes, len(members), len(others), weight)
            if impurity < best:
                best, threshold = impurity, (below + above) // 2
    return best, threshold


@njit(cache=True, nogil=True)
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


@njit(cache=True, nogil=True)
def _impurity(ayes: float, noes: float) -> float:
    return ayes * noes / (ayes + noes) if ayes + noes else _NO_SPLIT


@njit(cache=True, nogil=True)
def _split_impurity(ayes: int, noes: int, members: int, others: int, weight: float) -> float:
    """The impurity left when so many members and others go left."""
    return _impurity(weight * ayes, noes) + _impurity(weight * (members - ayes), others - noes)


@njit(cache=True, nogil=True, inline="always")
def _count_left(column: Column, rows: Rows, threshold: int) -> int:
    count = 0
    for i in range(len(rows)):
        count += column[rows[i]] <= threshold
    return count


@njit(cache=True, nogil=True)
def _partition(column: Column, rows: Rows, threshold: int) -> int:
    """Move the rows that go left to the front, and count them. Both sides keep their order."""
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


@njit(cache=True, nogil=True)
def _without_idle_splits(tree: Tree, count: int) -> Tree:
    """The first ``count`` nodes, each subtree whose leaves all vote alike made into one leaf."""
    places, thresholds, children, votes = tree
    is_kept = np.ones(count, np.bool_)
    for node in range(count - 1, -1, -1):
        left, right = children[node, 0], children[node, 1]
        if left == NO_CHILD:
            continue
        if children[left, 0] == children[right, 0] == NO_CHILD and votes[left] == votes[right]:
            votes[node] = votes[left]
            children[node, 0] = children[node, 1] = NO_CHILD
            is_kept[left] = is_kept[right] = False
        else:
            votes[node] = 0
    numbers = np.empty(count, np.int32)
    kept = 0
    for node in range(count):
        numbers[node] = kept
        kept += is_kept[node]
    for node in range(count):
        if is_kept[node]:
            to = numbers[node]
            places[to], thresholds[to], votes[to] = places[node], thresholds[node], votes[node]
            for side in range(2):
                child = children[node, side]
                children[to, side] = NO_CHILD if child == NO_CHILD else numbers[child]
    return Tree(
        places[:kept].copy(), thresholds[:kept].copy(), children[:kept].copy(), votes[:kept].copy()
    )
