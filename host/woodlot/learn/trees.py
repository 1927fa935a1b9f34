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


def walk(
    aligner: Aligner, trees: Trees, codes: NDArray[np.uint16], outputs: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The (recordings, outputs) votes, and how many recordings reached each node."""
    return _walk(trees, prepare(codes, aligner), outputs)


@njit(cache=True, nogil=True)
def _walk(
    trees: Trees, aligned: Aligned, outputs: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    votes = np.zeros((len(aligned.codes), outputs), np.int64)
    visits = np.zeros(len(trees.votes), np.int64)
    for n in range(len(votes)):
        for tree, node in enumerate(trees.roots):
            group = trees.classes[tree]
            while trees.children[node, 0] != NO_CHILD:
                visits[node] += 1
                value = column_value(aligned, n, group % MAX_TEMPLATES, wide(trees.columns[node]))
                node = trees.children[node, wide(value > trees.thresholds[node])]
            visits[node] += 1
            votes[n, group] += trees.votes[node]
    return votes, visits
