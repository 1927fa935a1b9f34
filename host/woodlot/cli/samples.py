"""Read DATA the way that a given image needs it."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from woodlot_hw.format.image import Section

from ..data import Dataset
from ..data.arrays import ARRAY_SUFFIXES
from ..errors import ModelError
from ..features.conventions import Conventions
from ..features.ranks import Ranks
from ..features.rows import with_names
from ..features.spellings import review
from ..image import Image
from ..names import numbered
from .reading import print_notes, read_data, read_quietly


def read_samples(arguments: argparse.Namespace, image: Image) -> tuple[Any, Dataset]:
    """What to hand to a device, and the data set that it came from."""
    if image.about["kind"] == "cascade":
        raise ModelError("the model is a cascade, which searches photographs: use woodlot detect")
    features = image.about.get("features")
    if "pose_values" in image.about:
        data = frames_as_rows(read_data(arguments, None, features))
        return with_names(data.X, data.channels), data
    if image.about["kind"] == "gestures":
        data = read_data(arguments, "recordings", features)
        return data.X, data
    ranks = image.section(Section.RANKS)
    conventions = Ranks.from_bytes(ranks).conventions if ranks else Conventions()
    read = partial(read_quietly, arguments, kind="rows", features=features, blank_lines="keep")
    data = read(categories=_text_columns(conventions, features, read))
    print_notes(data.notes)
    X = with_names(data.X, data.channels)
    assert data.files is not None
    # A bare array may hold the library's codes. Any other file holds the categories themselves.
    is_array = not data.channels and data.files[0].suffix.lower() in ARRAY_SUFFIXES
    if conventions.vocabularies and not is_array:
        if not data.channels:
            X = with_names(np.asarray(X), features or numbered(data.width))
        placed = conventions.place_vocabularies(list(X.dtypes), from_file=True)
        for feature, vocabulary in placed.items():
            print_notes(review(X.iloc[:, feature], vocabulary.categories))
    return X, data


def _text_columns(
    conventions: Conventions, features: list[str] | None, read: Callable[[], Dataset]
) -> list[str]:
    """The columns whose categories only their exact text can tell apart."""
    places = [entry.feature for entry in conventions.vocabularies if entry.needs_text]
    if not places:
        return []
    if features and None not in places:
        return [name for place, name in enumerate(features) if place in places]
    # The model does not say which columns they are, so a first reading has to.
    data = read()
    kinds = getattr(data.X, "dtypes", [np.dtype(float)] * data.width)
    names = getattr(data.X, "columns", data.channels or numbered(data.width))
    columns = enumerate(zip(names, kinds, strict=True))
    return [name for place, (name, kind) in columns if place in places or kind.kind == "O"]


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
