"""Forests that are trained once a fold, so that every training row gets an honest probability."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from woodlot_hw.format.methods import SHARE_BITS

from ...features.levels import to_levels
from .trees import Tree, add_votes, grow

Codes = NDArray[np.uint8]
Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]
#: The trees of all folds, taking turns, so that any first few are a fair sample of them.
Forest = list[Tree]


def shares(forest: Forest, rows: Codes, classes: int) -> Numbers:
    """The mean of the trees' leaves, exactly as a device has it."""
    return _votes(forest, rows, classes, whole=True).astype(np.int64) // len(forest)


def probability_levels(probabilities: Floats) -> Numbers:
    """The levels of the out-of-fold probabilities, which no device ever computes."""
    return to_levels(probabilities * (1 << SHARE_BITS))


def _votes(forest: Forest, rows: Codes, classes: int, *, whole: bool) -> Floats:
    votes, rows = np.zeros((len(rows), classes)), np.ascontiguousarray(rows)
    for tree in forest:
        add_votes(tree, rows, votes, whole)
    return votes


@dataclass(frozen=True, kw_only=True)
class Trainer:
    """What all the training in one fit shares. Seeds are drawn before work is handed out."""

    classes: int
    least_split: int
    chance: np.random.RandomState
    parallel: Parallel

    def folds(self, labels: Codes, count: int) -> NDArray[np.intp]:
        """Each row's fold. Every class is dealt out evenly, however rare."""
        order = np.lexsort((self.chance.rand(len(labels)), labels))
        return np.argsort(order) % min(count, len(labels))

    def cross_fit(
        self,
        rows: Codes,
        labels: Codes,
        folds: NDArray[np.intp],
        *,
        forests: int,
        trees: int,
        chosen: Any = True,
    ) -> tuple[list[Forest], Floats]:
        """Forests, random and completely random in turn, that learn from the ``chosen`` rows.

        Also returns every row's (rows, forests, classes) probabilities from the other folds' trees.
        """
        columns = np.ascontiguousarray(rows.T)
        parts = [folds == fold for fold in range(folds.max() + 1)]

        def fit(at_random: bool, held: Any, seeds: Any) -> tuple[Forest, Floats]:
            training = np.flatnonzero(~held & chosen)
            forest = self.grow(columns, labels, training, at_random, seeds)[0]
            return forest, _votes(forest, rows[held], self.classes, whole=False) / len(forest)

        results = self.parallel(
            delayed(fit)(bool(number % 2), held, self._seeds(trees))
            for number in range(forests)
            for held in parts
        )
        unseen, fitted = np.empty((len(rows), forests, self.classes)), []
        for number in range(forests):
            own = results[number * len(parts) : (number + 1) * len(parts)]
            fitted.append([forest[n] for n in range(trees) for forest, _ in own])
            for held, (_, probabilities) in zip(parts, own, strict=True):
                unseen[held, number] = probabilities
        return fitted, unseen

    def importances(self, rows: Codes, labels: Codes, *, forests: int, trees: int) -> Floats:
        """Each column's share of the fall in impurity, over so many random forests."""
        columns, everything = np.ascontiguousarray(rows.T), np.arange(len(rows))

        def measure(seeds: Any) -> Floats:
            return self.grow(columns, labels, everything, False, seeds)[1]

        each = self.parallel(delayed(measure)(self._seeds(trees)) for _ in range(forests))
        gains = np.sum(each, axis=0)
        return gains / (gains.sum() or 1)

    def grow(
        self, columns: Codes, labels: Codes, training: Any, at_random: bool, seeds: list[int]
    ) -> tuple[Forest, Floats]:
        """A tree for each seed, and how far each column's splits lowered their impurity."""
        gains = np.zeros(len(columns))
        settings = self.classes, at_random, self.least_split
        return [grow(columns, labels, training, *settings, seed, gains) for seed in seeds], gains

    def _seeds(self, count: int) -> list[int]:
        return self.chance.randint(1 << 31, size=count).tolist()
