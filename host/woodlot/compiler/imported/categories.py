"""Replace each test for a set of categories by threshold tests that share its two children."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .trees import CategorySets, Trees

#: From features and codes to the greatest value below each category, and the greatest in it.
Limits = Callable[[NDArray[Any], NDArray[np.int64]], tuple[NDArray[Any], NDArray[Any]]]


def lower_sets(trees: Trees, sets: CategorySets, limits: Limits) -> Trees:
    """Turn each set into a balanced search among the ends of its runs of categories.

    The ends cut the number line into stretches that lie outside and inside the set by turns.
    """
    if not len(sets.nodes):
        return trees
    owners, ends = _run_ends(trees, sets, limits)
    counts = np.bincount(owners)
    firsts = np.cumsum(counts) - counts
    origins = sets.nodes[owners]

    # Each end becomes a test. The middle one takes the place of the set's node; the rest are new.
    is_new = np.ones(len(ends), bool)
    is_new[firsts + counts // 2] = False
    nodes = np.where(is_new, len(trees.children) + np.cumsum(is_new) - 1, origins)
    copies = np.concatenate([np.arange(len(trees.children)), origins[is_new]])
    children, edges = trees.children[copies], trees.edges[copies]
    missing_left, heat = trees.missing_left[copies], trees.heat[copies]
    edges[nodes] = ends

    low, high, share = firsts, firsts + counts, 1.0
    while len(low):
        middle = (low + high) // 2
        owner, origin, node = owners[middle], origins[middle], nodes[middle]
        is_inside = (middle - firsts[owner]) % 2 == 1
        # The original child for the stretch just left of this test; the next has the other child.
        side = np.where(is_inside, sets.members_right[owner], ~sets.members_right[owner]) * 1
        more_left, more_right = low < middle, middle + 1 < high
        children[node, 0] = trees.children[origin, side]
        children[node, 1] = trees.children[origin, 1 - side]
        children[node[more_left], 0] = nodes[(low + middle)[more_left] // 2]
        children[node[more_right], 1] = nodes[(middle + 1 + high)[more_right] // 2]
        # A missing value leaves by the nearest way to its child. Any further test leads to both.
        wants_left = trees.missing_left[origin] == (side == 0)
        missing_left[node] = np.where(more_left, more_right | wants_left, wants_left)
        heat[node] *= share
        share /= 2
        low = np.concatenate([low[more_left], middle[more_right] + 1])
        high = np.concatenate([middle[more_left], high[more_right]])
    return replace(
        trees,
        children=children,
        features=trees.features[copies],
        edges=edges,
        missing_left=missing_left,
        heat=heat,
    )


def _run_ends(
    trees: Trees, sets: CategorySets, limits: Limits
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each end's split and its edge, sorted by both. Every split has at least one."""
    below, top = limits(trees.features[sets.nodes[sets.owners]], sets.members)
    opens, closes = np.ones((2, len(sets.members)), bool)
    opens[1:] = closes[:-1] = (np.diff(sets.owners) != 0) | (np.diff(sets.members) != 1)
    empty = np.setdiff1d(np.arange(len(sets.nodes)), sets.owners)
    owners = np.concatenate([sets.owners[opens], sets.owners[closes], empty])
    ends = np.concatenate([below[opens], top[closes], np.full(len(empty), np.inf)])
    order = np.lexsort((ends, owners))
    return owners[order], ends[order]
