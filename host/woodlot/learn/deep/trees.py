"""Grow and walk classification trees over 8-bit codes.

A deep forest has thousands of trees. scikit-learn's keep a float64 per class at every node, which
comes to gigabytes a layer, and they sort at every split; with 8-bit codes neither is needed.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable
from numpy.typing import NDArray

from woodlot_hw.format.methods import SHARE_BITS, TOP_CODE

from ..cuts import partition

NODE = np.dtype([("left", "i4"), ("column", "u2"), ("threshold", "u2")])
#: Rows walked in step. Their walks are independent, so the processor overlaps them.
_BLOCK = 16


class Tree(NamedTuple):
    """A code at most the threshold goes to ``left``, others to the node after that.

    A leaf leads to itself. Its terms are the classes that it has seen, with their shares.
    """

    nodes: NDArray[np.void]
    #: Per node, the share of the training rows that reach it.
    heat: NDArray[np.float32]
    term_starts: NDArray[np.int32]
    term_classes: NDArray[np.uint8]
    term_shares: NDArray[np.float32]

    @property
    def is_leaf(self) -> NDArray[np.bool_]:
        """Per node, whether walks end there."""
        return np.asarray(self.nodes["left"] == np.arange(len(self.nodes)))


@njit(cache=True, nogil=True)
def grow(
    columns: NDArray[np.uint8],
    labels: NDArray[np.uint8],
    training: NDArray[np.intp],
    classes: int,
    at_random: bool,
    least_split: int,
    seed: int,
    gains: NDArray[np.float64],
) -> Tree:
    """A tree on the ``training`` rows of (columns, rows) codes.

    ``at_random``, every split is drawn blindly. Otherwise the rows are a bootstrap sample and a
    split is the best by Gini among the square root of the columns; ``gains`` adds up its worth.
    """
    np.random.seed(seed)
    weights = np.zeros(len(labels), np.uint8)
    for n in range(len(training)):
        weights[training[n if at_random else int(np.random.random() * len(training))]] += 1
    rows = np.flatnonzero(weights).astype(np.uint32)
    room = 2 * len(rows)
    nodes, heat = np.empty(room, NODE), np.empty(room, np.float32)
    starts = np.zeros(room, np.int32)
    kinds, shares = np.empty(room, np.uint8), np.empty(room, np.float32)
    # Per node, its run of the rows.
    spans = np.empty((room, 2), np.int64)
    totals, order = np.zeros(classes, np.int64), np.arange(len(columns))
    # Scratch for _best_cut and for partition.
    lefts, heads, chain = totals.copy(), np.full(TOP_CODE + 1, -1), np.empty(room, np.int32)
    seen, rights = np.zeros(4, np.uint64), np.empty(room, np.uint32)
    tries = 1 if at_random else int(np.sqrt(len(columns)))

    spans[0, 0], spans[0, 1], count, node = 0, len(rows), 1, 0
    while node < count:
        start, end = spans[node, 0], spans[node, 1]
        own = rows[start:end]
        totals[:] = 0
        total = 0
        for row in own:
            totals[labels[row]] += weights[row]
            total += weights[row]
        best, column, threshold, left_to_try = 0.0, -1, 0, tries
        if len(own) >= least_split and totals[labels[own[0]]] < total:
            for drawn in range(len(order)):
                pick = drawn + int(np.random.random() * (len(order) - drawn))
                order[drawn], order[pick] = order[pick], order[drawn]
                codes = columns[order[drawn]]
                if at_random:
                    gain, cut = 0.0, _any_cut(codes, own)
                else:
                    gain, cut = _best_cut(
                        codes, own, labels, weights, totals, lefts, heads, chain, seen
                    )
                if cut >= 0 and (column < 0 or gain > best):
                    best, column, threshold = gain, order[drawn], cut
                left_to_try -= cut >= 0
                if not left_to_try:
                    break

        heat[node], term = total / len(training), starts[node]
        if column < 0:
            nodes[node].left, nodes[node].column, nodes[node].threshold = node, 0, TOP_CODE
            for kind in range(classes):
                if totals[kind]:
                    kinds[term], shares[term] = kind, totals[kind] / total
                    term += 1
        else:
            nodes[node].left, nodes[node].column, nodes[node].threshold = count, column, threshold
            gains[column] += best
            middle = start + partition(columns[column], own, threshold, rights)
            spans[count, 0], spans[count, 1] = start, middle
            spans[count + 1, 0], spans[count + 1, 1] = middle, end
            count += 2
        node += 1
        starts[node] = term
    return Tree(
        nodes[:count].copy(),
        heat[:count].copy(),
        starts[: count + 1].copy(),
        kinds[: starts[count]].copy(),
        shares[: starts[count]].copy(),
    )


@njit(cache=True)
def _any_cut(codes: NDArray[np.uint8], rows: NDArray[np.uint32]) -> int:
    """A threshold with rows on both sides, or -1."""
    low, high = TOP_CODE, 0
    for row in rows:
        low, high = min(low, codes[row]), max(high, codes[row])
    return low + int(np.random.random() * (high - low)) if low < high else -1


@njit(cache=True, error_model="numpy")
def _best_cut(
    codes: NDArray[np.uint8],
    rows: NDArray[np.uint32],
    labels: NDArray[np.uint8],
    weights: NDArray[np.uint8],
    totals: NDArray[np.int64],
    lefts: NDArray[np.int64],
    heads: NDArray[np.int64],
    chain: NDArray[np.int32],
    seen: NDArray[np.uint64],
) -> tuple[float, int]:
    """The greatest fall in impurity, and its threshold or -1. The last four are scratch.

    The rows of each code are chained together, and a bit in ``seen`` says that there are some.
    Sums of squares are kept up as rows cross, so the cost does not grow with the classes. On the
    right they follow from (total - left) ** 2, whose middle term is ``crossed``.
    """
    for n in range(len(rows)):
        code = codes[rows[n]]
        chain[n], heads[code] = heads[code], n
        seen[code >> 6] |= np.uint64(1) << np.uint64(code & 63)
    total = squares = 0
    for kind in range(len(totals)):
        total, squares, lefts[kind] = total + totals[kind], squares + totals[kind] ** 2, 0
    best, cut, last, moved, left_squares, crossed = 0.0, -1, 0, 0, 0, 0
    for part in range(len(seen)):
        bits, seen[part] = seen[part], 0
        while bits:
            value = 64 * part + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)
            if moved:
                right_squares = squares - 2 * crossed + left_squares
                purity = left_squares / moved + right_squares / (total - moved)
                if purity > best:
                    best, cut = purity, (last + value - 1) >> 1
            at, heads[value], last = heads[value], -1, value
            while at >= 0:
                row = rows[np.uint32(at)]
                label, weight = labels[row], np.int64(weights[row])
                left_squares += weight * (2 * lefts[label] + weight)
                crossed += weight * totals[label]
                lefts[label] += weight
                moved += weight
                at = chain[np.uint32(at)]
    return best - squares / total, cut


@register_jitable
def whole_shares(fractions: Any) -> Any:
    """What a device adds for a leaf's terms."""
    return np.maximum(np.rint(fractions * (1 << SHARE_BITS)), 1)


@njit(cache=True, nogil=True)
def add_votes(tree: Tree, rows: NDArray[np.uint8], votes: NDArray[np.float64], whole: bool) -> None:
    """Add each row's leaf to its (rows, classes) ``votes``, as fractions or as ``whole_shares``."""
    nodes, starts, kinds, shares = tree.nodes, tree.term_starts, tree.term_classes, tree.term_shares
    places = np.empty(_BLOCK, np.uint32)
    for top in range(0, len(rows), _BLOCK):
        block, moving = min(_BLOCK, len(rows) - top), True
        places[:] = 0
        while moving:
            moving = False
            for n in range(block):
                node = nodes[places[n]]
                moving |= node.left != places[n]
                places[n] = node.left + (rows[top + n, node.column] > node.threshold)
        for n in range(block):
            for term in range(starts[places[n]], starts[places[n] + 1]):
                votes[top + n, kinds[term]] += whole_shares(shares[term]) if whole else shares[term]
