"""Find leaves, in different trees, that no one row can reach together."""

import numpy as np
from numpy.typing import NDArray

from .trees import Trees

#: Every pair of leaves is compared, so with more than this each tree just keeps its own.
_MOST_LEAVES = 2000
#: Splits further above a leaf than this are left out, which can only widen its region.
_MOST_SPLITS = 64
_NO_PARENT = -1


def exclusive_sets(
    trees: Trees, chosen: NDArray[np.int64], owners: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Put leaves into few sets, of each of which a row reaches at most one.

    ``chosen`` has their rising places in ``trees.leaves``, and ``owners`` their trees. The result
    has each one's set, named by the tree of its first member.
    """
    if not 0 < len(owners) <= _MOST_LEAVES:
        return owners
    above, at_most, takes_missing = _regions(trees, np.flatnonzero(~trees.is_split)[chosen])
    sets = owners.copy()
    for leaf, owner in enumerate(owners):
        earlier = np.searchsorted(owners, owner)
        tested = (above[:, leaf] > -np.inf) | (at_most[:, leaf] < np.inf)
        lows, highs, missing = above[tested], at_most[tested], takes_missing[tested]
        apart = (lows[:, :earlier] >= highs[:, [leaf]]) | (highs[:, :earlier] <= lows[:, [leaf]])
        apart &= ~(missing[:, :earlier] & missing[:, [leaf]])
        open_sets = np.setdiff1d(sets[:earlier], sets[:earlier][~apart.any(axis=0)])
        sets[leaf] = open_sets.min(initial=owner)
    return sets


def _regions(
    trees: Trees, nodes: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.bool_]]:
    """As (features, nodes) arrays, the values that lead to each node. Edges are given as ranks."""
    splits = np.flatnonzero(trees.is_split)
    parents = np.full(len(trees.children), _NO_PARENT)
    parents[trees.children[splits]] = splits[:, None]
    # Where ways join, nothing is assumed about what came before.
    parents[np.bincount(trees.children[splits].ravel(), minlength=len(parents)) > 1] = _NO_PARENT
    _, ranks = np.unique(trees.edges, return_inverse=True)
    features, rows = np.unique(trees.features, return_inverse=True)
    shape = len(features), len(nodes)
    above, at_most, missing = np.full(shape, -np.inf), np.full(shape, np.inf), np.ones(shape, bool)
    columns = np.arange(len(nodes))
    for _ in range(_MOST_SPLITS):
        climbs = parents[nodes] != _NO_PARENT
        children, columns = nodes[climbs], columns[climbs]
        nodes = parents[children]
        is_left, places = trees.children[nodes, 0] == children, (rows[nodes], columns)
        np.maximum.at(above, places, np.where(is_left, -np.inf, ranks[nodes]))
        np.minimum.at(at_most, places, np.where(is_left, ranks[nodes], np.inf))
        missing[places] &= trees.missing_left[nodes] == is_left
    return above, at_most, missing
