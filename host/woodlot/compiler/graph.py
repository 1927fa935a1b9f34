"""Fold leaves into their parents, and put the nodes that remain in walking order."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.nodes import Kind, Split, Vote
from woodlot_hw.format.records import join

from .forest import NO_CHILD, Forest

_NOT_A_VOTE = -1


class Graph(NamedTuple):
    """The nodes of a forest as words that still lack their links."""

    #: Per split, its word; ``far_is_left`` describes ``far``, or else the folded vote.
    words: NDArray[np.int64]
    #: Per node, the likelier and the other child that need words of their own, or ``NO_CHILD``.
    near: NDArray[np.int32]
    far: NDArray[np.int32]
    is_leaf: NDArray[np.bool_]
    #: Per split, the share of its samples that take the far side.
    far_share: NDArray[np.float32]
    term_starts: NDArray[np.int64]
    term_outputs: NDArray[np.uint8]
    term_values: NDArray[np.int64]


def fold(forest: Forest, unit_shift: int) -> Graph:
    """Choose each split's kind and its near side."""
    is_leaf = forest.children[:, 0] == NO_CHILD
    terms = np.diff(forest.term_starts)
    votes = np.where(is_leaf & (terms == 0), 0, _NOT_A_VOTE)
    single = np.flatnonzero(terms == 1)
    single = single[forest.term_values[forest.term_starts[single]] == 1 << unit_shift]
    outputs = forest.term_outputs[forest.term_starts[single]].astype(np.int64)
    votes[single] = join(Vote, output=outputs, counts=1)

    left, right = forest.children.T
    left_folds, right_folds = votes[left] != _NOT_A_VOTE, votes[right] != _NOT_A_VOTE
    left_likelier = forest.heat[left] >= forest.heat[right]
    # A fork's near side is a leaf worth nothing; a stem folds one side only.
    fork = left_folds & right_folds & ((votes[left] == 0) | (votes[right] == 0))
    far_is_left = np.select(
        # Where only one of two votes can fold, the likelier does: it saves more reads.
        [fork, left_folds & right_folds, left_folds | right_folds],
        [votes[right] == 0, left_likelier, left_folds],
        ~left_likelier,
    )
    near, far = np.where(far_is_left, right, left), np.where(far_is_left, left, right)
    folds = left_folds | right_folds
    words = join(
        Split,
        kind=np.select([fork, folds], [Kind.FORK, Kind.STEM], Kind.BRANCH),
        far_is_left=far_is_left.astype(np.int64),
        link=np.where(folds, votes[far], 0),
        threshold=forest.thresholds.astype(np.int64),
        column=forest.columns.astype(np.int64),
    )
    both = forest.heat[left] + forest.heat[right]
    return Graph(
        words=words,
        near=np.where(is_leaf | fork, NO_CHILD, near).astype(np.int32),
        far=np.where(is_leaf | folds, NO_CHILD, far).astype(np.int32),
        is_leaf=is_leaf,
        far_share=np.divide(
            forest.heat[far], both, out=np.full(len(both), 0.5, np.float32), where=both > 0
        ),
        term_starts=forest.term_starts.astype(np.int64, copy=False),
        term_outputs=forest.term_outputs.astype(np.uint8, copy=False),
        term_values=forest.term_values.astype(np.int64, copy=False),
    )


@njit(cache=True)
def walking_order(
    roots: NDArray[np.int32], near: NDArray[np.int32], far: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """List each tree's nodes depth first, near child first, a shared child after all its parents.

    Returns the list, and where each tree starts in it followed by its length.
    """
    parents = np.zeros(len(near), np.int32)
    stack = np.empty(len(near), np.int32)
    order = np.empty(len(near), np.int32)
    starts = np.zeros(len(roots) + 1, np.int64)
    count = 0
    for tree, root in enumerate(roots):
        # The first sweep counts each node's parents; the second counts them down again.
        for change, due in ((1, 1), (-1, 0)):
            stack[0], depth, count = root, 1, starts[tree]
            while depth:
                depth -= 1
                node = order[count] = stack[depth]
                count += 1
                for child in (far[node], near[node]):
                    if child != NO_CHILD:
                        parents[child] += change
                        if parents[child] == due:
                            stack[depth] = child
                            depth += 1
        starts[tree + 1] = count
    return order[:count], starts
