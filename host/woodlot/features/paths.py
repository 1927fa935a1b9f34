"""Find the node at which a sample stops, on the path from a tree's root to its leaf.

Ranges nest along a path, so the number that a sample lies outside never falls on the way down.
That allows a bisection. No path is stored: each node has a *leap* to a distant ancestor, laid out
as in Myers' skew-binary lists, so that the search takes steps in proportion to log(depth).
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True, nogil=True)
def ancestors(left: NDArray[np.intp], right: NDArray[np.intp]) -> NDArray[np.int32]:
    """Each node's parent and leap, for a tree whose children come after their parents."""
    links = np.zeros((len(left), 2), np.int32)
    depths = np.zeros(len(left), np.int32)
    for node in range(len(left)):
        if left[node] < 0:
            continue
        leap = links[node, 1]
        beyond = links[leap, 1]
        merges = depths[node] - depths[leap] == depths[leap] - depths[beyond]
        for child in (left[node], right[node]):
            depths[child] = depths[node] + 1
            links[child, 0], links[child, 1] = node, beyond if merges else node
    return links


@njit(cache=True, nogil=True)
def stopping_nodes(
    rows: NDArray[Any], leaves: NDArray[np.intp], links: NDArray[Any], ranges: NDArray[Any], k: int
) -> NDArray[np.intp]:
    """Per row, the first node whose (nodes, 2, columns) ``ranges`` it misses in ``k`` columns.

    A row that no node stops ends at its leaf.
    """
    nodes = leaves.copy()
    for row, node in enumerate(leaves):
        if _misses(rows, row, ranges, node) < k:
            continue
        # Ancestors with numbers below this one are known to let the row through.
        first = 0
        while first <= links[node, 0] < node:
            above = links[node, 1] if links[node, 1] >= first else links[node, 0]
            if _misses(rows, row, ranges, above) >= k:
                node = above
            else:
                first = above + 1
        nodes[row] = node
    return nodes


@njit(cache=True, inline="always")
def _misses(rows: NDArray[Any], row: int, ranges: NDArray[Any], node: int) -> int:
    count = 0
    for column in range(rows.shape[1]):
        value = rows[row, column]
        count += (value < ranges[node, 0, column]) | (value > ranges[node, 1, column])
    return count
