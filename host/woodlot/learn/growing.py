"""Grow a tree that tells one class from the rest, on a table of 16-bit values."""

import heapq
from typing import NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

from ..features.alignment import wide
from .cuts import NO_SPLIT, Sample, best_cut, impurity, partition, random_cut
from .trees import NO_CHILD

#: (columns, rows)
Table = NDArray[np.uint16]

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
def grow(table: Table, sample: Sample, growth: Growth, rng: np.random.Generator) -> Tree:
    """Separate a sample's members from its other rows, reordering both.

    The most mixed leaf is split first, by Gini impurity.
    """
    members, others, weight = sample
    scratch = np.empty(len(members) + len(others), np.uint32)
    room = 2 * min(growth.max_leaves, len(scratch))
    tree = Tree(
        np.zeros(room, np.int32),
        np.zeros(room, np.uint16),
        np.full((room, 2), NO_CHILD, np.int32),
        np.zeros(room, np.int32),
    )
    tree.votes[0] = weight * len(members) > len(others)
    # A leaf is its priority, its number, its depth, and its runs of members and of others.
    count, leaves = 1, [(0.0, 0, 0, (0, len(members), 0, len(others)))]
    while leaves and count + 2 <= room:
        _, node, depth, (m_first, m_end, o_first, o_end) = heapq.heappop(leaves)
        here = Sample(members[m_first:m_end], others[o_first:o_end], weight)
        place = _choose_column(table, here, growth, rng)
        if place < 0:
            continue
        threshold = best_cut(table[place], here)[1]
        tree.places[node], tree.thresholds[node] = place, threshold
        m_cut = m_first + partition(table[place], here.members, threshold, scratch)
        o_cut = o_first + partition(table[place], here.others, threshold, scratch)
        sides = ((m_first, m_cut, o_first, o_cut), (m_cut, m_end, o_cut, o_end))
        for side, rows in enumerate(sides):
            ayes, noes = weight * (rows[1] - rows[0]), rows[3] - rows[2]
            tree.children[node, side], tree.votes[count] = count, ayes > noes
            if ayes and noes > growth.tolerance * ayes and depth + 1 < growth.max_depth:
                heapq.heappush(leaves, (-impurity(ayes, noes), count, depth + 1, rows))
            count += 1
    return _without_idle_splits(tree, count)


@njit(cache=True, nogil=True)
def table_votes(tree: Tree, table: Table) -> NDArray[np.int32]:
    """The tree's vote on each row of the table."""
    places, thresholds, children, votes = tree
    result = np.empty(table.shape[1], np.int32)
    for row in range(len(result)):
        node = 0
        while children[node, 0] != NO_CHILD:
            node = children[node, wide(table[places[node], row] > thresholds[node])]
        result[row] = votes[node]
    return result


@register_jitable
def _choose_column(table: Table, sample: Sample, growth: Growth, rng: np.random.Generator) -> int:
    """The best of some random columns, or -1 if none of them varies."""
    least, chosen = NO_SPLIT, -1
    for tried in range(_PATIENCE * growth.candidates):
        if tried >= growth.candidates and chosen >= 0:
            break
        place = int(rng.random() * len(table))
        column = table[place]
        left = best_cut(column, sample)[0] if growth.exhaustive else random_cut(column, sample, rng)
        if left < least:
            least, chosen = left, place
    return chosen


@register_jitable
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
