"""NumPy's .npy and .npz files. Nothing in them is ever unpickled."""

import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from .dataset import Dataset, cut, listing

_UNKNOWN_PERSON = -1
_SPELLINGS = {
    "X": ("x", "data", "arr_0"),
    "lengths": ("lengths",),
    "y": ("y", "label", "labels", "target", "arr_1"),
    "subjects": ("subject", "subjects", "person", "groups"),
    "split": ("split",),
    "channels": ("channel_names", "feature_names", "channels"),
}


def read_arrays(path: Path) -> Dataset:
    """Read a 2-D ``X`` as rows, and a 3-D one, or one with ``lengths``, as recordings."""
    arrays = _load(path)
    samples = arrays["X"]
    if samples.dtype.kind not in "biuf" or samples.ndim not in (2, 3) or not samples.size:
        raise DataError(
            f"{path}: X holds {samples.dtype} of shape {samples.shape}; it must hold numbers, as "
            "(rows, features) or (recordings, frames, channels)"
        )
    width = samples.shape[-1]
    samples = samples.astype(np.promote_types(samples.dtype, np.float32), copy=False)
    if (lengths := arrays.get("lengths")) is not None:
        samples = cut(samples, lengths)
    count = len(samples)
    for role, size in {"y": count, "subjects": count, "split": count, "channels": width}.items():
        if role in arrays and arrays[role].shape != (size,):
            raise DataError(f"{path}: {role} has shape {arrays[role].shape}, not ({size},)")
    subjects = arrays.get("subjects")
    if subjects is not None and np.all(subjects == _UNKNOWN_PERSON):
        subjects = None
    split = arrays.get("split")
    if split is not None and not np.any(split == "test"):
        split = None
    names = [str(name) for name in arrays["channels"]] if "channels" in arrays else None
    notes = [f"used {listing(names)}" if names else f"used all {width} columns"]
    return Dataset(samples, arrays.get("y"), subjects, split, names, notes)


def _load(path: Path) -> dict[str, NDArray[Any]]:
    try:
        stored = np.load(path, allow_pickle=False)
        if isinstance(stored, np.ndarray):
            return {"X": stored}
        with stored:
            names = {name.lower(): name for name in stored}
            arrays = {
                role: stored[names[spelling]]
                for role, spellings in _SPELLINGS.items()
                for spelling in reversed(spellings)
                if spelling in names
            }
    except (ValueError, EOFError, BadZipFile, zlib.error) as error:
        raise DataError(f"{path} is damaged, or holds pickled objects") from error
    if "X" not in arrays:
        raise DataError(f"{path} has no array X; it has {listing(list(names.values()))}")
    return arrays
