"""Read a file as one unbroken stream, with its columns in the order that a board takes them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.stream import Sensor

from ..data import Dataset, read
from ..names import key
from .settings import CHANNELS, whole_readings

#: The letter in names such as ``ax``, ``Acc_X`` and ``x (raw)``.
_AXIS = re.compile(r"(?:.*(?=[xyz]$)|(?=[xyz]-?(?:axis|acc)))([xyz])")


class Log(NamedTuple):
    """Frames, and what their file says of them."""

    frames: NDArray[np.int16]
    channels: list[str] | None
    #: For each frame. A frame with no label has an empty one.
    labels: NDArray[np.str_] | None
    people: NDArray[np.str_] | None


def read_log(path: Path, sensor: Sensor, channels: Sequence[str] | None = None) -> Log:
    """The readings of a built-in sensor, or else ``channels``. Unnamed columns go by position."""
    wanted = None if sensor in CHANNELS else channels
    data = read(path, kind="recordings", features=wanted)
    labels = None
    if column := data.label:
        # Reading drops the frames that have no label, which here are the rests.
        data = read(path, kind="recordings", features=wanted, ignore=[column])
        labels = _as_text(data.aside[column])
    elif data.y is not None and (path.suffix.lower() == ".npz" or len(set(data.y)) > 1):
        # One label for a whole table is only the name of its file.
        labels = _per_frame(data.y, data)
    if sensor in CHANNELS:
        data = data.select(sensor_columns(sensor, data.channels))
    people = None if data.subjects is None else _per_frame(data.subjects, data)
    frames = whole_readings(np.concatenate(list(map(np.asarray, data.X))))
    return Log(frames, data.channels, labels, people)


def sensor_columns(sensor: Sensor, names: list[str] | None) -> list[str] | None:
    """The columns that hold a built-in sensor's readings, in its order, if their names tell."""
    own = list(CHANNELS[sensor])
    if names is None:
        return None
    if sensor == Sensor.ACCELEROMETER:
        found = (_AXIS.match(re.sub(r"[(\[].*", "", key(name))) for name in names)
        axes = [axis[1] if axis else "" for axis in found]
        if sorted(filter(None, axes)) == own:
            return [names[axes.index(axis)] for axis in own]
    return own if {*map(key, own)} & {*map(key, names)} else None


def _per_frame(values: NDArray[Any], data: Dataset) -> NDArray[np.str_]:
    return values.astype(str).repeat(list(map(len, data.X)))


def _as_text(column: NDArray[Any]) -> NDArray[np.str_]:
    from ..data.cells import identities  # It imports pandas, which arrays never need.

    codes, values = identities(column, [])
    return np.append(values.astype(str), "")[codes]
