"""NumPy's .npy and .npz files. Nothing in them is ever unpickled."""

import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..names import listing
from .dataset import Dataset, cut, train_or_test

ARRAY_SUFFIXES = (".npy", ".npz")
MAX_UNPACKED_BYTES = 4 << 30

_UNKNOWN_PERSON = -1
_SPELLINGS = {
    "X": ("x", "data", "arr_0"),
    "lengths": ("lengths",),
    "y": ("y", "label", "labels", "target", "arr_1"),
    "subject": ("subject", "subjects", "person", "groups"),
    "split": ("split",),
    "channel_names": ("channel_names", "feature_names", "channels"),
}
_DAMAGE = (ValueError, EOFError, RuntimeError, SyntaxError, TokenError, BadZipFile, zlib.error)


def read_arrays(path: Path, kind: str | None = None) -> Dataset:
    """Read a 3-D ``X``, or one with ``lengths``, as recordings.

    Any other is rows or, if recordings are wanted and it has no label for each row, one recording.
    """
    arrays = _load(path)
    samples, labels = arrays["X"], arrays.get("y")
    if samples.dtype.kind not in "biuf" or samples.ndim not in (1, 2, 3) or not samples.size:
        raise DataError(
            f"{path}: X holds {samples.dtype} of shape {samples.shape}; it must hold numbers, as "
            "(rows, features) or (recordings, frames, channels)"
        )
    samples = samples.astype(np.promote_types(samples.dtype, np.float32), copy=False)
    if samples.ndim == 1:
        samples = samples[None] if kind == "rows" else samples[:, None]
    width = samples.shape[-1]
    if (lengths := arrays.get("lengths")) is not None and samples.ndim == 2:
        whole = lengths.dtype.kind in "iu" and lengths.ndim == 1
        if not whole or lengths.sum() != len(samples) or lengths.min() < 0:
            raise DataError(
                f"{path}: lengths must be counts that add up to X's {len(samples)} rows"
            )
        if not lengths.all():
            raise DataError(f"{path}: recording {np.argmin(lengths)} is empty")
        samples = cut(samples, lengths)
    elif samples.ndim == 2 and kind == "recordings" and labels is None:
        samples = samples[None]

    def per(role: str, size: int) -> NDArray[Any] | None:
        if (array := arrays.get(role)) is None:
            return None
        if array.shape not in ((size,), (size, 1)):
            raise DataError(f"{path}: {role} has shape {array.shape}, but X needs ({size},)")
        is_bytes = array.dtype.kind == "S"
        return np.strings.decode(array.ravel(), errors="replace") if is_bytes else array.ravel()

    labels, subjects, split = (per(role, len(samples)) for role in ("y", "subject", "split"))
    if subjects is not None and np.all(subjects == _UNKNOWN_PERSON):
        subjects = None
    if split is not None:
        split = train_or_test(split)
    given = per("channel_names", width)
    names = None if given is None else [str(name) for name in given]
    notes = [f"used {listing(names, 100)}" if names else f"used {width} unnamed columns"]
    files, rows = np.full(len(samples), path, object), np.arange(1, len(samples) + 1)
    data = Dataset(samples, labels, subjects, split, names, notes, files, rows)
    if kind not in (None, data.kind):
        advice = "; pass --channels if each row is one" if data.kind == "rows" else ""
        raise DataError(f"{path} holds {data.kind}, but {kind} are needed{advice}")
    return data


def _load(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as file:
            stored = np.load(file, allow_pickle=False)
            if isinstance(stored, np.ndarray):
                return {"X": stored}
            if sum(member.file_size for member in stored.zip.infolist()) > MAX_UNPACKED_BYTES:
                raise MemoryError
            names = {name.lower(): name for name in stored}
            arrays = {
                role: np.asarray(stored[names[spelling]])
                for role, spellings in _SPELLINGS.items()
                for spelling in reversed(spellings)
                if spelling in names
            }
    except MemoryError as error:
        raise DataError(
            f"{path} is too large; the most is {MAX_UNPACKED_BYTES >> 30} GiB"
        ) from error
    except _DAMAGE as error:
        if "Object arrays" in str(error):
            raise DataError(
                f"{path} holds Python objects, which are never unpickled. Save labels as strings, "
                "and recordings of different lengths as X=np.concatenate(recordings) and lengths"
            ) from error
        raise DataError(f"{path} is damaged, or is not a NumPy file") from error
    if "X" not in arrays:
        raise DataError(f"{path} has no array X; it has {listing(list(names.values()))}")
    return arrays
