"""Trained trees, and the votes that they give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.gestures import MAX_TEMPLATES

from ..features.alignment import Aligner, wide
from ..features.views import Aligned, column_value, prepare

#: The child of a leaf.
NO_CHILD = -1
_BLOCK = 64


class Trees(NamedTuple):
    """Trees whose nodes share one set of arrays. A tree's nodes lie together, parents first."""

    #: Per tree, its first node and the class that it votes for.
    roots: NDArray[np.int32]
    classes: NDArray[np.int32]
    #: Per node: a packed ``GestureColumn``, the greatest value that goes left, its two children.
    columns: NDArray[np.uint16]
    thresholds: NDArray[np.uint16]
    children: NDArray[np.int32]
    #: Per node, the votes that it gives. Zero unless it is a leaf.
    votes: NDArray[np.int32]


def join_trees(parts: Sequence[Trees]) -> Trees:
    """The trees of all the parts, in order."""
    moved, first = [], 0
    for part in parts:
        children = np.where(part.children == NO_CHILD, NO_CHILD, part.children + first)
        moved.append(part._replace(roots=part.roots + first, children=children))
        first += len(part.votes)
    return Trees(*map(np.concatenate, zip(*moved, strict=True)))


def count_votes(
    aligner: Aligner, trees: Trees, codes: NDArray[np.uint16], outputs: int
) -> NDArray[np.int64]:
    """The (recordings, outputs) votes."""
    return _walk(trees, prepare(codes, aligner), np.zeros((len(codes), outputs)))[0]


def measure_heat(
    aligner: Aligner, trees: Trees, codes: NDArray[np.uint16], classes: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Per node, the share of its tree's walks that reach it.

    The hardware walks all trees of a recording's own class, and about twice as many in total.
    """
    count = classes.max() + 1
    weights = np.where(classes[:, None] == np.arange(count), 1, 1 / (count - 1))
    visits = _walk(trees, prepare(codes, aligner), weights)[1]
    return visits / np.repeat(visits[trees.roots], np.diff(trees.roots, append=len(visits)))


@njit(cache=True, nogil=True)
def _walk(
    trees: Trees, aligned: Aligned, weights: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The votes, and each node's visits, weighted by recording and class.

    A block of recordings descends level by level, so that the processor overlaps their steps.
    """
    roots, classes, columns, thresholds, children, leaves = trees
    votes, visits = np.zeros(weights.shape, np.int64), np.zeros(len(leaves))
    recordings, nodes = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    for first in range(0, len(votes), _BLOCK):
        for tree, root in enumerate(roots):
            group, walking = classes[tree], 0
            for n in range(first, min(first + _BLOCK, len(votes))):
                visits[root] += weights[n, group]
                votes[n, group] += leaves[root]
                recordings[walking], nodes[walking] = n, root
                walking += children[root, 0] != NO_CHILD
            while walking:
                level, walking = walking, 0
                for place in range(level):
                    n, node = recordings[place], nodes[place]
                    value = column_value(aligned, n, group % MAX_TEMPLATES, wide(columns[node]))
                    child = children[node, wide(value > thresholds[node])]
                    visits[child] += weights[n, group]
                    votes[n, group] += leaves[child]
                    recordings[walking], nodes[walking] = n, child
                    walking += children[child, 0] != NO_CHILD
    return votes, visits
