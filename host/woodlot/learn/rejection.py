"""Answer "none" to a movement that resembles no gesture.

"None" is one more output, with no trees. Its bias is the score that a gesture must reach, so the
hardware's ordinary vote applies it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError, ModelError
from .folds import Mask, folds_by_class, folds_by_person

#: The share of genuine gestures that ``reject=True`` gives up.
DEFAULT_SHARE = 0.04


def with_none(labels: NDArray[Any], none_label: Any) -> NDArray[Any]:
    """The labels, and after them the answer for no gesture."""
    is_text = labels.dtype.kind in "UO"
    if none_label is None:
        none_label = "none" if is_text else -1
    if none_label in labels.tolist():
        raise ModelError(f"a gesture is already called {none_label!r}: choose another none_label")
    if isinstance(none_label, str) != is_text:
        kind = "text" if is_text else "a number"
        raise ModelError(f"none_label must be {kind}, like the labels, not {none_label!r}")
    return np.array([*labels.tolist(), none_label])


def calibration_folds(classes: NDArray[np.intp], groups: Any) -> list[Mask]:
    """What to hold out, to see the scores of unseen gestures: people if possible."""
    people = None if groups is None else np.asarray(groups)
    if people is not None and people.shape != classes.shape:
        raise DataError(f"there are {len(classes)} recordings, but groups of shape {people.shape}")
    everything = np.ones(len(classes), np.bool_)
    by_person = folds_by_person(classes, people, everything)
    if folds := by_person or folds_by_class(classes, interleaved=True):
        return folds
    raise DataError("calibrating rejection takes more than one recording of a gesture")


def rejection_bias(votes: NDArray[np.int64], share: float | bool) -> int:
    """The highest bar that at most ``share`` of these unseen gestures' votes fail to reach.

    A gesture wins a tie with "none". A recording for which no tree votes is always "none".
    """
    share = DEFAULT_SHARE if share is True else share
    return max(int(np.quantile(votes.max(axis=1), share, method="lower")), 1)
