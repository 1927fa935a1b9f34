"""Turn a sample's integer scores into the probabilities or values that its model predicts."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def _softmax(margins: Floats) -> Floats:
    powers = np.exp(margins - margins.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def _share(margins: Floats, *, if_none: float) -> Floats:
    totals = margins.sum(axis=1, keepdims=True)
    return np.divide(margins, totals, out=np.full_like(margins, if_none), where=totals > 0)


#: By ``about["link"]``: from (samples, outputs) margins to predictions.
LINKS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda margins: margins,
    "sigmoid": lambda margins: np.exp(-np.logaddexp(0, -margins)),
    "softmax": _softmax,
    "exp": np.exp,
    "softplus": lambda margins: np.logaddexp(0, margins),
    "signed_square": lambda margins: margins * np.abs(margins),
    "step": lambda margins: np.heaviside(margins, 0),
    "share": lambda margins: _share(margins, if_none=1 / margins.shape[1]),
    "share_or_zero": lambda margins: _share(margins, if_none=0),
}


def decode(about: Mapping[str, Any], scores: NDArray[np.int64]) -> Floats:
    """The predictions for (samples, outputs) scores, shaped as scikit-learn shapes them.

    A *margin* is ``(score + offset) / scale``, with an offset and a scale for each output. If the
    model is ``binary``, output 0 is only the constant that output 1 has to beat.
    """
    offsets = np.asarray(about.get("offsets", 0), np.float64)
    margins = (scores + offsets) / np.asarray(about.get("scales", 1), np.float64)
    link = LINKS[about["link"]]
    if about.get("binary"):
        second = link(margins[:, 1:])
        return np.hstack([1 - second, second])
    predictions = link(margins)
    is_single_value = about.get("kind") == "regressor" and scores.shape[1] == 1
    return predictions[:, 0] if is_single_value else predictions
