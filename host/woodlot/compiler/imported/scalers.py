"""Fold a pipeline's scalers into the thresholds, rounding and all."""

from copy import copy
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .floats import Precision, last_where

#: Per scaler, its fitted attributes with one entry a feature. None of them ever reverses an order.
SCALERS = {
    "StandardScaler": ("mean_", "scale_"),
    "MinMaxScaler": ("min_", "scale_"),
    "MaxAbsScaler": ("scale_",),
    "RobustScaler": ("center_", "scale_"),
}
#: Edges searched together: few enough to stay in the processor's cache.
_BATCH = 32768


def unscale(
    scalers: tuple[Any, ...],
    features: NDArray[Any],
    edges: NDArray[np.float64],
    *,
    given: Precision,
    compared: Precision,
) -> NDArray[Any]:
    """For each edge, the greatest raw value of type ``given`` that scales to at most that edge.

    Inverting the formula would miss by a rounding, so this asks the scalers' own ``transform``.
    """
    found = np.empty(len(edges), given)
    for start in range(0, len(edges), _BATCH):
        batch = slice(start, start + _BATCH)
        steps = [(_spread(scaler, features[batch]), _widens(scaler)) for scaler in scalers]
        goes_left = partial(_goes_left, steps, edges[batch], compared)
        found[batch] = last_where(goes_left, len(edges[batch]), given)
    return found


def _goes_left(
    steps: list[tuple[Any, bool]], edges: NDArray[np.float64], compared: Precision, raw: Any
) -> Any:
    from sklearn import config_context

    row = raw[np.newaxis]
    with config_context(assume_finite=True):
        for scaler, widens in steps:
            row = scaler.transform(row)
            row = row.astype(np.float64) if widens else row
    return row[0].astype(compared) <= edges


def _widens(scaler: Any) -> bool:
    """Whether it hands on a Polars table, which the next scaler reads as float64."""
    return bool(getattr(scaler, "_sklearn_output_config", {}).get("transform") == "polars")


def _spread(scaler: Any, features: NDArray[Any]) -> Any:
    """A copy of a scaler that treats its column n as the original treats ``features[n]``."""
    spread = copy(scaler)
    for name in ("feature_names_in_", "_sklearn_output_config"):
        vars(spread).pop(name, None)
    for name in SCALERS[type(scaler).__name__]:
        if getattr(scaler, name) is not None:
            setattr(spread, name, getattr(scaler, name)[features])
    spread.n_features_in_ = len(features)
    return spread.set_output(transform="default")
