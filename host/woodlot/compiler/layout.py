"""Lay trees out as the words of a lane.

The likelier child of a split follows it, so that a burst from flash seldom has to jump. Where a
lane outgrows the chip, the nodes that most samples reach come first.
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.format.nodes import ADDRESS_BITS, LANES, Jump, Kind, Leaf, Split
from woodlot_hw.format.records import join, position

from ..errors import ModelError
from .forest import NO_CHILD
from .graph import Graph

#: The hottest nodes are gathered within the part of a lane that the Nexys4 keeps on chip.
HOT_WORDS = EngineConfig().lane_words

_NEARLY_FULL = HOT_WORDS * 3 // 4
_LINK_SHIFT, _MAX_LINK = position(Split, "link")
_OUTPUT_SHIFT = position(Leaf, "output")[0]
_VALUE_SHIFT, _MAX_VALUE = position(Leaf, "value")
_OFFSET_SHIFT = position(Jump, "offset")[0]
_OTHER_SIDE = join(Split, far_is_left=1)
_LEAF, _MORE = join(Leaf, kind=Kind.PLAIN), join(Leaf, more=1)
_JUMP = join(Jump, kind=Kind.PLAIN, is_jump=1)
#: The height of a node that has not been placed: too far below for any link.
_UNPLACED = -(1 << ADDRESS_BITS)


class Lane(NamedTuple):
    """A lane's words, and for each the share of its walks that take the far side."""

    words: NDArray[np.int64]
    far_shares: NDArray[np.float32]


def level_lanes(
    ranking: NDArray[np.intp], groups: NDArray[Any], sizes: NDArray[np.int64]
) -> NDArray[np.intp]:
    """Even out lanes that come near the chip's size, so that a model that can fit does.

    Trees trade places only within their row and group, the largest going to the shortest lane.
    """
    lanes = np.arange(len(ranking)) % LANES
    if np.bincount(lanes, sizes[ranking], 1).max() < _NEARLY_FULL:
        return ranking
    levelled, lengths = ranking.copy(), np.zeros(LANES, np.int64)
    cuts = np.flatnonzero((lanes[1:] == 0) | (np.diff(groups) != 0)) + 1
    for places in sorted(np.split(np.arange(len(ranking)), cuts), key=len):
        largest_first = ranking[places][np.argsort(-sizes[ranking[places]], kind="stable")]
        shortest_first = places[np.argsort(lengths[lanes[places]], kind="stable")]
        levelled[shortest_first] = largest_first
        lengths[lanes[shortest_first]] += sizes[largest_first]
    return levelled


class LaneWriter:
    """Lays out the lanes of one forest, one at a time."""

    def __init__(self, graph: Graph, heat: NDArray[np.float32]) -> None:
        self._graph = graph
        self._heat = heat.astype(np.float32)
        values = graph.term_values
        words_before = np.concatenate([[0], np.cumsum(-(-values // _MAX_VALUE))])
        #: Per node, the most words that it can take.
        self._room = np.where(
            graph.is_leaf, np.maximum(np.diff(words_before[graph.term_starts]), 1), 3
        )
        self._is_one_word = (graph.near == NO_CHILD) & (~graph.is_leaf | (self._room == 1))
        #: Per node, the words from its first to the end of the lane.
        self._heights = np.full(len(heat), _UNPLACED, np.int64)
        #: Per node, whether a copy of it stands where a jump to it would, and whether any split
        #: leads straight to the node itself.
        self._copied = np.zeros(len(heat), np.bool_)
        self._linked = np.zeros(len(heat), np.bool_)

    def write(self, trees: Sequence[NDArray[np.int32]], reaches: NDArray[np.int64]) -> Lane:
        """Lay out trees, each given as its nodes in walking order, behind their directory."""
        if not trees:
            return Lane(np.empty(0, np.int64), np.empty(0, np.float32))
        order, roots = np.concatenate(trees), [tree[0] for tree in trees]
        if len(trees) + len(self._emit(order).words) > HOT_WORDS:
            order = self._hottest_first(order, HOT_WORDS - len(trees))
            self._emit(order)
        # A node of one word that is only ever reached through its copies need not stay.
        self._heights[order] = _UNPLACED
        body = self._emit(order[self._linked[order] | ~self._copied[order]])
        length = len(trees) + len(body.words)
        if length > 1 << ADDRESS_BITS:
            raise ModelError(
                f"a sixteenth of the trees takes {length:,} node words, and the limit is"
                f" {1 << ADDRESS_BITS:,}: train fewer or shallower trees"
            )
        offsets = length - self._heights[roots] - np.arange(1, len(trees) + 1)
        directory = _JUMP | join(Jump, offset=offsets, reach=reaches)
        return Lane(
            np.concatenate([directory, body.words]),
            np.concatenate([np.zeros(len(trees), np.float32), body.far_shares]),
        )

    def _hottest_first(self, order: NDArray[np.int32], words: int) -> NDArray[np.int32]:
        """Move as many of the hottest nodes to the front as fit in ``words``, jumps included."""
        _warm_parents(order, self._graph.near, self._graph.far, self._heat)
        hottest = np.argsort(-self._heat[order], kind="stable")[: max(words, 0)]
        self._heights[order] = _UNPLACED

        def size(count: int) -> int:
            hot = order[np.sort(hottest[:count])]
            taken = len(self._emit(hot).words)
            self._heights[hot] = _UNPLACED
            return taken

        hot = np.sort(hottest[: bisect_right(range(1, len(hottest) + 1), words, key=size)])
        return np.concatenate([order[hot], np.delete(order, hot)])

    def _emit(self, order: NDArray[np.int32]) -> Lane:
        self._copied[order] = self._linked[order] = False
        room = self._room[order].sum()
        lane = Lane(np.empty(room, np.int64), np.zeros(room, np.float32))
        marks = (self._heights, self._is_one_word, self._copied, self._linked)
        start = room - _emit(order, self._graph, lane, *marks)
        return Lane(lane.words[start:], lane.far_shares[start:])


@njit(cache=True)
def _warm_parents(
    order: NDArray[np.int32],
    near: NDArray[np.int32],
    far: NDArray[np.int32],
    heat: NDArray[np.float32],
) -> None:
    """Make every node as hot as its children, so that it is never placed after them."""
    for node in order[::-1]:
        for child in (near[node], far[node]):
            if child != NO_CHILD and heat[child] > heat[node]:
                heat[node] = heat[child]


@njit(cache=True)
def _emit(
    order: NDArray[np.int32],
    graph: Graph,
    lane: Lane,
    heights: NDArray[np.int64],
    is_one_word: NDArray[np.bool_],
    copied: NDArray[np.bool_],
    linked: NDArray[np.bool_],
) -> int:
    """Fill the lane from its end, so that every link is known. Returns the words used."""
    words, far_shares = lane
    heights[order] = _UNPLACED
    height = 0
    for node in order[::-1]:
        if graph.is_leaf[node]:
            height = heights[node] = _put_leaf(node, graph, words, height)
            continue
        word, far_share = graph.words[node], graph.far_share[node]
        near, far = graph.near[node], graph.far[node]
        # Whichever child was placed last will follow this word, so it takes the near side.
        if far != NO_CHILD and heights[far] == height != heights[near]:
            near, far, word, far_share = far, near, word ^ _OTHER_SIDE, 1 - far_share
        # A child that is *away*, out of this word's reach, needs a word right behind it: a jump,
        # or a copy of itself if it is a single word.
        near_is_away = near != NO_CHILD and heights[near] != height
        link = height - heights[far] + near_is_away if far != NO_CHILD else 0
        far_is_away = far != NO_CHILD and not 0 < link <= _MAX_LINK
        for child, is_away in ((far, far_is_away), (near, near_is_away)):
            if not is_away:
                if child != NO_CHILD:
                    linked[child] = True
            elif is_one_word[child]:
                copied[child] = True
                if graph.is_leaf[child]:
                    height = _put_leaf(child, graph, words, height)
                else:
                    height += 1
                    words[-height] = graph.words[child]
            else:
                words[-height - 1] = _JUMP | (height - heights[child]) << _OFFSET_SHIFT
                height += 1
        height = heights[node] = height + 1
        # The far child's stand-in is next (link 0), or comes after the near child's (link 1).
        words[-height] = word | (int(near_is_away) if far_is_away else link) << _LINK_SHIFT
        far_shares[-height] = far_share
    return height


@njit(cache=True)
def _put_leaf(node: int, graph: Graph, words: NDArray[np.int64], height: int) -> int:
    """Put a leaf's words in front of the last ``height``, and return the new height."""
    below = height
    for term in range(graph.term_starts[node], graph.term_starts[node + 1]):
        word = _LEAF | np.int64(graph.term_outputs[term]) << _OUTPUT_SHIFT
        for rest in range(graph.term_values[term], 0, -_MAX_VALUE):
            more = _MORE if height > below else 0
            height += 1
            words[-height] = word | more | min(rest, _MAX_VALUE) << _VALUE_SHIFT
    if height == below:
        height += 1
        words[-height] = _LEAF
    return height
