"""Recordings that remember what their channels are called."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dataset import Dataset, match


class NamedArray(np.ndarray):
    """A recording, or several, whose last axis has names for a model to store and to match.

    Picking recordings or frames keeps the names. Anything else may move or change the channels,
    so its result has none.
    """

    channels: list[str] | None = None

    def __getitem__(self, index: Any) -> Any:
        part = np.asarray(self)[index]
        # scikit-learn picks its folds with X[rows, ...].
        is_padded = isinstance(index, tuple) and len(index) == 2 and index[1] is Ellipsis
        rows = index[0] if is_padded else index
        if isinstance(rows, tuple) or np.ndim(rows) > 1 or np.ndim(part) < 2:
            return part
        return _named(part, self.channels)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def in_order(self, names: Sequence[str], where: str) -> NDArray[Any]:
        """The channels ``names``, or all of them as they lie if they have no names."""
        if self.channels is None or self.channels == list(names):
            return np.asarray(self)
        return np.asarray(self)[..., match(names, self.channels, where)]


def with_named_channels(data: Dataset) -> Dataset:
    """The same data, whose recordings take their channels' names wherever ``X`` goes."""
    if data.kind == "rows" or data.channels is None:
        return data
    if isinstance(data.X, list):
        return replace(data, X=[_named(recording, data.channels) for recording in data.X])
    return replace(data, X=_named(data.X, data.channels))


def _named(array: NDArray[Any], channels: list[str] | None) -> NamedArray:
    view = array.view(NamedArray)
    view.channels = channels
    return view
