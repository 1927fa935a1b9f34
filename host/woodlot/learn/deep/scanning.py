"""Slide windows over a sequence or an image, and describe each by two forests' probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from woodlot_hw.format.methods import SCAN_FORESTS

from ...errors import ModelError
from ...features.levels import level_codes, to_levels
from .forests import Codes, Forest, Trainer, probability_levels, shares

#: The paper's.
_FOLDS = 3
#: A table is scanned from this many features on.
_WIDE = 128


@dataclass(frozen=True)
class Scan:
    """One size of window."""

    #: (positions, size): the features in the window at each position.
    windows: NDArray[np.intp]
    forests: list[Forest]

    def transform(self, codes: Codes, classes: int) -> Codes:
        """The (samples, positions x forests x classes) codes that the cascade reads."""
        rows = codes[:, self.windows].reshape(-1, self.windows.shape[1])
        found = np.hstack([shares(forest, rows, classes) for forest in self.forests])
        return level_codes(to_levels(found)).reshape(len(codes), -1)


def window_sizes(
    width: int, input_shape: Sequence[int] | None, windows: Sequence[int] | str | None
) -> tuple[tuple[int, ...], list[int]]:
    """The shape of a row of ``width`` features, and the sizes that the estimator scans it with."""
    shape = (width,) if input_shape is None else tuple(input_shape)
    if len(shape) not in (1, 2) or not _are_sizes(shape, width) or np.prod(shape) != width:
        raise ModelError(f"input_shape={shape} is no sequence or image of {width} features")
    side = min(shape)
    if windows is None:
        return shape, []
    if not isinstance(windows, str):
        if not _are_sizes(windows, side):
            raise ModelError(f"windows must be sizes from 1 to {side}, not {windows!r}")
        return shape, list(map(int, windows))
    if input_shape is None and width < _WIDE:
        return shape, []
    sizes = (side // 2, side * 3 // 4) if len(shape) == 2 else (side // n for n in (4, 8, 16))
    return shape, sorted({max(size, 1) for size in sizes})


def important_in_the_middle(importances: NDArray[np.float64]) -> NDArray[np.intp]:
    """The features in an order whose importance rises to the middle and falls again."""
    rising = np.argsort(importances, kind="stable")
    return np.concatenate([rising[0::2], rising[1::2][::-1]])


def place_windows(grid: NDArray[np.intp], size: Sequence[int], stride: int) -> NDArray[np.intp]:
    """The entries of ``grid`` under a window at each position. What is left over is at the ends."""
    views = sliding_window_view(grid, tuple(size))
    steps = tuple(slice((n - 1) % stride // 2, None, stride) for n in views.shape[: grid.ndim])
    return views[steps].reshape(-1, int(np.prod(size)))


def fit_scan(
    trainer: Trainer, codes: Codes, labels: Codes, windows: NDArray[np.intp], trees: int, most: int
) -> tuple[Scan, Codes]:
    """A scan that learns from at most ``most`` windows, and its out-of-fold transform.

    All windows of a sample share its fold: they overlap, so each would give the others away.
    """
    folds = trainer.folds(labels, _FOLDS).repeat(len(windows))
    turns = trainer.chance.rand(len(folds))
    # The cap must leave no fold without windows.
    turns[np.unique(folds, return_index=True)[1]] = -1
    chosen = np.zeros(len(folds), bool)
    chosen[np.argsort(turns)[: max(most, _FOLDS)]] = True
    forests, unseen = trainer.cross_fit(
        codes[:, windows].reshape(-1, windows.shape[1]),
        labels.repeat(len(windows)),
        folds,
        forests=SCAN_FORESTS,
        trees=trees,
        chosen=chosen,
    )
    return Scan(windows, forests), level_codes(probability_levels(unseen)).reshape(len(codes), -1)


def _are_sizes(numbers: Sequence[Any], most: int) -> bool:
    return all(isinstance(number, Integral) and 1 <= int(number) <= most for number in numbers)
