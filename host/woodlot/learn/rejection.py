"""Answer "none" to a movement that resembles no gesture.

"None" is one more output, with no trees. Its bias is the score that a gesture must reach, so the
hardware's ordinary vote applies it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError, ModelError
from ..features.recordings import Recordings
from .folds import Mask, folds_apart, folds_by_class, folds_by_person
from .repeats import find_repeats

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


def calibration_folds(
    recordings: Recordings, classes: NDArray[np.intp], groups: Any
) -> list[tuple[Mask, Mask]]:
    """What to train on and to hold out, to see unseen gestures' scores: people if possible."""
    people = None if groups is None else np.asarray(groups)
    if people is not None and people.shape != classes.shape:
        raise DataError(f"there are {len(classes)} recordings, but groups of shape {people.shape}")
    everything, repeats = np.ones(len(classes), np.bool_), find_repeats(recordings)
    folds = folds_by_person(classes, people, everything)
    if not folds:
        folds = folds_by_class(classes, interleaved=True, originals=repeats.originals)
        # Between interleaved windows that overlap, nothing would be left to train on.
        if any((repeats.around(fold) != fold).any() for fold in folds):
            folds = folds_by_class(classes, originals=repeats.originals)
    if tests := folds_apart(classes, folds, everything, repeats):
        return tests
    raise DataError(
        "calibrating rejection takes more than one recording of a gesture, "
        "not counting those that copy or overlap one another"
    )


def rejection_bias(votes: NDArray[np.int64], share: float | bool) -> int:
    """The highest bar that at most ``share`` of these unseen gestures' votes fail to reach.

    A gesture wins a tie with "none". A recording for which no tree votes is always "none".
    """
    share = DEFAULT_SHARE if share is True else share
    return max(int(np.quantile(votes.max(axis=1), share, method="lower")), 1)
