"""Read recordings and tables as people saved them."""

import os
from pathlib import Path

from ..errors import DataError
from .arrays import read_arrays
from .dataset import Dataset

__all__ = ["Dataset", "read"]


def read(path: str | os.PathLike[str], *, kind: str | None = None) -> Dataset:
    """Read a .npz or .npy file. ``kind`` is "recordings" or "rows", if the caller knows."""
    if not Path(path).exists():
        raise DataError(f"{path} does not exist")
    data = read_arrays(Path(path))
    if kind not in (None, data.kind):
        raise DataError(f"{path} holds {data.kind}, but {kind} are needed")
    return data
