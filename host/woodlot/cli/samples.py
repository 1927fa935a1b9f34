"""Read DATA the way that a given image needs it."""

import argparse
from typing import Any

import numpy as np

from ..data import Dataset
from ..errors import ModelError
from ..features.rows import with_names
from ..image import Image
from .reading import read_data


def read_samples(arguments: argparse.Namespace, image: Image) -> tuple[Any, Dataset]:
    """What to hand to a device, and the data set that it came from."""
    if image.about["kind"] == "cascade":
        raise ModelError("the model is a cascade, which searches photographs: use woodlot detect")
    is_gestures = image.about["kind"] == "gestures"
    features = image.about.get("features")
    if "pose_values" in image.about:
        data = frames_as_rows(read_data(arguments, None, features))
    else:
        data = read_data(arguments, "recordings" if is_gestures else "rows", features)
    return data.X if is_gestures else with_names(data.X, data.channels), data


def frames_as_rows(data: Dataset) -> Dataset:
    """Every frame of a recording as a row of its own, as a model of poses takes them."""
    if data.kind == "rows":
        return data
    lengths = list(map(len, data.X))
    y, subjects, split, files, lines = (
        None if part is None else part.repeat(lengths)
        for part in (data.y, data.subjects, data.split, data.files, data.lines)
    )
    frames = np.concatenate(data.X)
    return Dataset(frames, y, subjects, split, data.channels, data.notes, files, lines)
