"""Read a model's file, and unpickle it only if the user has asked for that."""

from pathlib import Path
from typing import Any

from ..errors import ModelError

#: How a pickle starts: as it is, or compressed in each of the ways that joblib offers.
_PICKLES = (b"\x80", b"\x78", b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x5d\x00", b"\x04\x22\x4d\x18")


def read_model_file(path: Path, size: int = -1) -> bytes:
    """The file's bytes, or the first ``size`` of them."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error


def is_pickle(path: Path) -> bool:
    """Whether a file starts as a pickle does, which is told without loading it."""
    return read_model_file(path, max(map(len, _PICKLES))).startswith(_PICKLES)


def unpickle(path: Path, *, allow_pickle: bool) -> Any:
    """The object in a pickle, if the user has agreed to run whatever code it holds."""
    if not allow_pickle:
        raise ModelError(
            f"{path} is a pickle, and loading one runs any code in it. If you trust it, "
            "pass --allow-pickle (in Python, allow_pickle=True)"
        )
    import joblib

    try:
        return joblib.load(path)
    except Exception as error:  # A pickle runs code of its own, so it can raise anything.
        raise ModelError(f"cannot unpickle {path}: {error!r}") from error
