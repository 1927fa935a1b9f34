"""The longest way through each tree of an image."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .words import steps

if TYPE_CHECKING:
    from .container import Image


class Paths:
    """An image's words as a graph. It is searched level by level, so that NumPy is enough."""

    def __init__(self, image: "Image") -> None:
        words = len(image.nodes)
        #: (2, words): how far on the near and the far successor are, or zero.
        self.steps = np.array(steps(image.nodes))
        # Where a tree ends, the successor is a word past the last, which is in no level.
        self._successors = np.where(self.steps, np.arange(words) + self.steps, words)
        self._entries = image.entries
        parents = np.bincount(self._successors.ravel(), minlength=words + 1)
        parents[words] += 1
        #: Each word is in a later level than all that lead to it.
        self._levels = []
        level = np.flatnonzero(parents == 0)
        while len(level):
            self._levels.append(level)
            reached, counts = np.unique(self._successors[:, level], return_counts=True)
            parents[reached] -= counts
            level = reached[parents[reached] == 0]

    def longest(self, costs: ArrayLike, at_ends: ArrayLike = 0) -> NDArray[np.int64]:
        """Per tree, the most that a walk from its directory entry can cost, given each step's.

        A side of a word on which the tree ends is no step, and costs ``at_ends``.
        """
        step_costs = np.where(self.steps, costs, at_ends)
        onward = np.zeros(self.steps.shape[1] + 1, np.int64)
        for level in reversed(self._levels):
            ways = step_costs.take(level, axis=1) + onward[self._successors.take(level, axis=1)]
            onward[level] = np.maximum(*ways)
        return onward[self._entries]
