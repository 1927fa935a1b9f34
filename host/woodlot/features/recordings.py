"""Check a user's recordings and lay them end to end."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..names import match

_EXPECTED = "recordings must be a 3-D array, or a list of arrays of (frames, channels)"


class Recordings(NamedTuple):
    """Recordings that are known to be finite, not empty, and alike in their channels."""

    #: (frames of all recordings, channels)
    readings: NDArray[np.float32 | np.float64]
    #: Recording n runs from ``starts[n]`` up to ``starts[n + 1]``.
    starts: NDArray[np.int64]


def column_names(X: Any) -> list[str] | None:
    """The names of the channels, if the recordings are DataFrames or come from ``read``."""
    is_listed = isinstance(X, Sequence) or getattr(X, "ndim", None) in (1, 3)
    first = next(iter(X), None) if is_listed else None
    columns = getattr(first, "columns", getattr(first, "channels", None))
    if columns is None or not all(isinstance(name, str) for name in columns):
        return None
    return list(columns)


def gather(X: Any, channels: int | None = None, names: Sequence[str] | None = None) -> Recordings:
    """Check recordings, which must have ``channels`` channels if that is given.

    The columns of DataFrames, and of recordings from ``read``, are matched to ``names``.
    """
    if hasattr(X, "columns"):
        raise DataError(f"{_EXPECTED}, not {type(X).__name__}: for one recording, pass [df]")
    if isinstance(X, str | bytes) or not isinstance(X, Iterable):
        raise DataError(f"{_EXPECTED}, not {type(X).__name__}")
    if isinstance(X, np.ndarray) and X.ndim != 3:
        is_list = X.ndim == 1 and (X.dtype == object or not X.size)
        if not is_list:
            remedy = ": for one recording, pass [array]" if X.ndim == 2 else ""
            raise DataError(f"{_EXPECTED}, not an array of shape {X.shape}{remedy}")
    if isinstance(X, np.ndarray) and X.ndim == 3 and len(X):
        if names and hasattr(X, "in_order"):
            X = X.in_order(names, "the data")
        _checked(X[0], 0, channels, None)
        readings = _numbers(X, "the recordings").reshape(-1, X.shape[2])
        starts = np.arange(len(X) + 1) * X.shape[1]
    else:
        arrays = []
        for number, recording in enumerate(X):
            arrays.append(_checked(recording, number, channels, names))
            channels = arrays[0].shape[1]
        readings = np.concatenate(arrays) if arrays else np.empty((0, channels or 0))
        starts = np.cumsum([0, *map(len, arrays)])
    if not np.isfinite(readings).all():
        row, channel = np.argwhere(~np.isfinite(readings))[0]
        number = int(np.searchsorted(starts, row, side="right")) - 1
        value = "NaN" if np.isnan(readings[row, channel]) else "an infinite value"
        raise DataError(
            f"recording {number} has {value} in frame {row - starts[number]}, "
            f"channel {names[channel] if names else channel}"
        )
    return Recordings(np.ascontiguousarray(readings), starts)


def _checked(
    recording: Any, number: int, channels: int | None, names: Sequence[str] | None
) -> NDArray[Any]:
    if names and hasattr(recording, "in_order"):
        recording = recording.in_order(names, f"recording {number}")
    elif names and (present := column_names([recording])) and present != list(names):
        places = match(names, present, f"recording {number}")
        recording = recording[[present[place] for place in places]]
    array = _numbers(recording, f"recording {number}")
    if not array.size:
        raise DataError(f"recording {number} is empty")
    if array.ndim != 2:
        raise DataError(f"{_EXPECTED}, but recording {number} has shape {array.shape}")
    if channels is not None and array.shape[1] != channels:
        raise DataError(f"recording {number} has {array.shape[1]} channels, not {channels}")
    return array


def _numbers(values: Any, what: str) -> NDArray[Any]:
    """The values as floats that are wide enough to hold them."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"found {array.dtype.name}")
        narrow = np.can_cast(array.dtype, np.float32)
        return array.astype(np.float32 if narrow else np.float64, copy=False)
    except (OverflowError, TypeError, ValueError) as error:
        raise DataError(f"{what} must hold real numbers alone: {error}") from error
