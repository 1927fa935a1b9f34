"""One stage of a cascade, by Gentle or Discrete AdaBoost."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.cascades import NORM_FRACTION_BITS

from ...features.haar.cascade import THRESHOLD_RANGE, Node, Stage, quantise_threshold
from .patches import BINS, Patches

#: Leaves are multiples of this, so that their sums are exact in OpenCV and in an image alike.
_LEAF_STEP = 2.0**-12
_MOST_THRESHOLD = THRESHOLD_RANGE - 1
#: The lightest patches, with this share of the weight, have no say in which features are tried.
_TRIMMED = 0.01
#: The features that do best in bins are tried at every threshold.
_FINALISTS = 8
_SHAPES_A_TASK = 2048


class Targets(NamedTuple):
    """What a stage is to achieve, and with what."""

    hit_rate: float
    false_alarm: float
    max_trees: int
    max_depth: int
    discrete: bool


class Boosted(NamedTuple):
    """A stage, and the shares of its own positives and negatives that it passes."""

    stage: Stage
    hit_rate: float
    false_alarm: float


class Booster:
    """Tells patches apart by ``labels``, with trees over ``shapes``. No patch may be flat."""

    def __init__(
        self,
        patches: Patches,
        labels: NDArray[np.bool_],
        shapes: NDArray[np.int64],
        targets: Targets,
        threads: Executor,
    ) -> None:
        self._patches, self._labels, self._shapes = patches, labels, shapes
        self._targets, self._threads = targets, threads
        self._signs = np.where(labels, 1.0, -1.0)
        self._weights = 0.5 / np.where(labels, labels.sum(), (~labels).sum())
        tasks = np.array_split(shapes, math.ceil(len(shapes) / _SHAPES_A_TASK))
        self._bins = list(threads.map(lambda some: patches.binned(some, labels), tasks))

    def boost(self, advance: Callable[[float], None]) -> Boosted:
        """Add trees until few enough negatives pass. ``advance`` is told of each step to that."""
        targets, labels = self._targets, self._labels
        trees: list[Any] = []
        scores, false_alarm, done = np.zeros(len(labels)), 1.0, 0.0
        spared = math.floor((1 - targets.hit_rate) * labels.sum() + 1e-9)
        while not trees or (false_alarm > targets.false_alarm and len(trees) < targets.max_trees):
            tree, answers = self._next_tree()
            trees.append(tree)
            scores += answers
            self._weights *= np.exp(-self._signs * answers)
            self._weights /= self._weights.sum()
            least = np.partition(scores[labels], spared)[spared]
            false_alarm = float(np.mean(scores[~labels] >= least))
            share = min((1 - false_alarm) / (1 - targets.false_alarm), 1)
            advance(max(share - done, 0))
            done = max(share, done)
        advance(1 - done)
        # The last tree overshoots the target. New positives score lower than these, so they get
        # the slack: the threshold falls to just above the best negative that must still fail.
        negatives = np.sort(scores[~labels])[::-1]
        least = min(least, negatives[int(targets.false_alarm * len(negatives))] + _LEAF_STEP)
        stage = Stage(float(np.float32(least - _LEAF_STEP / 2)), tuple(trees))
        return Boosted(
            stage, *(float(np.mean(scores[some] >= least)) for some in (labels, ~labels))
        )

    def _next_tree(self) -> tuple[Node, NDArray[np.float64]]:
        """A tree for the present weights, and its leaf for each patch."""
        answers = np.empty(len(self._labels))
        tree: Any = self._grow(np.arange(len(answers)), 0, answers)
        if not self._targets.discrete:
            return tree, answers
        error = np.clip(self._weights[answers != self._signs].sum(), 1e-6, 0.5)
        say = _rounded(math.log((1 - error) / error) / 2)
        return _times(tree, say), answers * say

    def _grow(self, members: NDArray[np.intp], depth: int, answers: Any) -> Node | float:
        weights, signs = self._weights[members], self._signs[members]
        if depth and (depth == self._targets.max_depth or len(np.unique(signs)) < 2):
            mean = (weights * signs).sum() / max(weights.sum(), 1e-300)
            leaf = math.copysign(1, mean) if self._targets.discrete else _rounded(mean)
            answers[members] = leaf
            return leaf
        _, shape, threshold = max(
            self._best_split(shape, members) for shape in self._finalists(members)
        )
        bits, shift = quantise_threshold(threshold)
        left = (self._patches.values(shape) <= bits * self._patches.norms >> shift)[members]
        sides = (self._grow(members[side], depth + 1, answers) for side in (left, ~left))
        return Node(shape, threshold, *sides)

    def _finalists(self, members: NDArray[np.intp]) -> list[int]:
        lightest_first = members[np.argsort(self._weights[members], kind="stable")]
        below = np.cumsum(self._weights[lightest_first])
        heavy = np.sort(lightest_first[below >= _TRIMMED * below[-1]]).astype(np.uint32)
        arguments = heavy, self._weights[heavy], self._targets.discrete
        gains = self._threads.map(lambda bins: _binned_gains(bins, *arguments), self._bins)
        ranking = np.argsort(-np.concatenate(list(gains)), kind="stable")
        return self._shapes[ranking[:_FINALISTS]].tolist()

    def _best_split(self, shape: int, members: NDArray[np.intp]) -> tuple[float, int, float]:
        """The gain of the best threshold, the shape, and that threshold."""
        norms = self._patches.norms[members] / 2**NORM_FRACTION_BITS
        values = self._patches.values(shape)[members] / norms
        order = np.argsort(values, kind="stable")
        values, members = values[order], members[order]
        weights = np.cumsum(self._weights[members])
        sums = np.cumsum((self._weights * self._signs)[members])
        gains = _gain(sums, weights, sums[-1], weights[-1], self._targets.discrete)
        best = np.where(np.diff(values) > 0, gains[:-1], -1).argmax()
        between = np.clip(values[best : best + 2].mean(), -_MOST_THRESHOLD, _MOST_THRESHOLD)
        return gains[best], shape, float(np.float32(between))


def _rounded(leaf: float) -> float:
    return round(leaf / _LEAF_STEP) * _LEAF_STEP


def _times(node: Any, factor: float) -> Any:
    if not isinstance(node, Node):
        return node * factor
    return node._replace(left=_times(node.left, factor), right=_times(node.right, factor))


@njit(cache=True, nogil=True)
def _gain(left: Any, weight: Any, total: float, whole: float, discrete: bool) -> Any:
    """The merit of putting on the left a ``weight`` whose signed sum is ``left``."""
    right = total - left
    if discrete:
        return np.abs(left) + np.abs(right)
    return left * left / (weight + 1e-12) + right * right / (whole - weight + 1e-12)


@njit(cache=True, nogil=True)
def _binned_gains(
    bins: NDArray[np.uint8],
    members: NDArray[np.uint32],
    weights: NDArray[np.float64],
    discrete: bool,
) -> NDArray[np.float64]:
    gains, histogram, whole = np.zeros(len(bins)), np.empty(2 * BINS), weights.sum()
    for number in range(len(bins)):
        histogram[:], row = 0, bins[number]
        for n in range(len(members)):
            histogram[row[members[n]]] += weights[n]
        total, left, weight = 2 * histogram[1::2].sum() - whole, 0.0, 0.0
        for place in range(0, 2 * BINS - 2, 2):
            left += histogram[place + 1] - histogram[place]
            weight += histogram[place + 1] + histogram[place]
            gains[number] = max(gains[number], _gain(left, weight, total, whole, discrete))
    return gains
