"""Refuse settings and labels that cannot work, before any time goes into training."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.gestures import GUIDES, MAX_FRAMES
from woodlot_hw.format.nodes import MAX_OUTPUTS, MAX_TREES

from ..errors import DataError, ModelError

_RANGES: dict[str, tuple[type, float, float]] = {
    "n_estimators": (Integral, 1, MAX_TREES // 2),
    "max_depth": (Integral, 1, 1 << 20),
    "max_leaf_nodes": (Integral, 2, 1 << 20),
    "n_frames": (Integral, 2, MAX_FRAMES),
    "band": (Real, 0, 1),
    "warp_penalty": (Real, 0, 100),
    "augment": (Real, 0, 100),
    "balance": (Real, 0, 1),
    "boost": (Real, 0, 1000),
    "reject": (Real, 0, 0.5),
}
_OPTIONAL = ("max_depth", "max_leaf_nodes", "reject")
_SPLITTERS = ("random", "best")


def check_settings(settings: dict[str, Any]) -> None:
    """Raise ``ModelError`` for a parameter of ``GestureForest`` that is out of range."""
    for name, (kind, least, most) in _RANGES.items():
        value = settings[name]
        if (value is None and name in _OPTIONAL) or (name == "reject" and value is True):
            continue
        check_range(name, value, kind, least, most)
    if isinstance(seed := settings["random_state"], Integral) and not 0 <= int(seed) < 1 << 32:
        raise ModelError(f"random_state must be from 0 to {(1 << 32) - 1:,}, not {seed}")
    if settings["n_jobs"] == 0:
        raise ModelError("n_jobs must be a number of cores, or -1 for all of them, not 0")
    if settings["splitter"] not in _SPLITTERS:
        raise ModelError(f"splitter must be one of {_SPLITTERS}, not {settings['splitter']!r}")


def check_range(name: str, value: Any, kind: type, least: float, most: float) -> None:
    """Raise ``ModelError`` unless a setting is an ``Integral`` or a ``Real`` within these ends."""
    is_number = isinstance(value, kind)
    if not (is_number and least <= value <= most):
        number = "a whole number" if kind is Integral else "a number"
        raise ModelError(f"{name} must be {number} from {least} to {most:,}, not {value!r}")


def check_size(outputs: int, trees: int) -> None:
    """Raise ``ModelError`` if the hardware could not hold so many classes or trees."""
    if outputs > MAX_OUTPUTS:
        raise ModelError(
            f"there are {outputs} classes, and the limit is {MAX_OUTPUTS}: "
            "merge some, or divide them between models"
        )
    if trees > MAX_TREES:
        raise ModelError(
            f"the model would have {trees:,} trees, and the limit is {MAX_TREES:,}: "
            "lower n_estimators"
        )


def encode_labels(y: Any, recordings: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The sorted labels, and each recording's place among them."""
    if y is None:
        raise DataError("training needs a label for each recording, and there are none")
    labels = np.asarray(y)
    if labels.shape not in ((recordings,), (recordings, 1)):
        raise DataError(f"there are {recordings} recordings, but labels of shape {labels.shape}")
    # NumPy would quietly turn a missing label among texts into the text "nan".
    given = np.asarray(y, object).ravel().tolist()
    if not all(isinstance(label, str) for label in given):
        if not all(isinstance(label, Real | np.bool_) for label in given):
            raise DataError("labels must be all text or all numbers, with none missing")
        labels = np.array(given) if labels.dtype == object else labels
    names, classes = np.unique(labels.ravel(), return_inverse=True)
    if names.dtype.kind == "f" and not (np.isfinite(names).all() and (names % 1 == 0).all()):
        raise DataError("labels must name classes, but these are missing or continuous values")
    if len(names) < 2:
        found = f"all are {names.tolist()[0]!r}" if recordings else "there are no recordings"
        raise DataError(f"training needs recordings of at least two classes, but {found}")
    return names, classes


def guide_indices(guides: Any, channels: int, names: Sequence[str] | None) -> list[int]:
    """The channels that ``guides`` gives by index or by name; none for ``"auto"``."""
    if isinstance(guides, str) and guides == "auto":
        return []
    wanted = np.atleast_1d(np.asarray(guides, object)).tolist()
    if not 1 <= len(wanted) <= GUIDES:
        raise ModelError(f"guides must be 'auto' or 1 to {GUIDES} channels, not {len(wanted)}")
    known: dict[Any, int] = {index: index for index in range(channels)}
    known |= {name: index for index, name in enumerate(names or ())}
    for guide in wanted:
        if not isinstance(guide, str | Integral) or guide not in known:
            named = f"or one of {', '.join(names)}" if names else "or set channel_names"
            raise ModelError(f"there is no channel {guide!r}: give 0 to {channels - 1}, {named}")
    return [known[guide] for guide in wanted]
