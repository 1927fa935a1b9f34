"""The XML file in which a training keeps the stages that it has finished."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np

from ...data.cascade_xml import read_cascade, to_xml
from ...errors import ModelError
from ...features.haar.cascade import Cascade
from ...files import write_whole

_MARK = "Written by woodlot, in training"


class Checkpoint:
    """A file that only the same training may resume from, or replace.

    ``training`` is the arrays and plain values that decide its stages.
    """

    def __init__(self, path: str | os.PathLike[str], training: tuple[Any, ...]) -> None:
        digest = hashlib.sha256(b"".join(np.asarray(part).tobytes() for part in training))
        self._path = Path(path)
        self._mark = f"{_MARK} {digest.hexdigest()[:16]}."

    def load(self, most_stages: int) -> Cascade | None:
        """The stages so far, or None if there is no file yet."""
        if not self._path.exists():
            return None
        text = self._path.read_bytes()
        if _MARK.encode() not in text:
            raise ModelError(
                f"{self._path} is not a checkpoint of woodlot's, and training would overwrite it:"
                " name another file"
            )
        cascade = read_cascade(self._path)
        if self._mark.encode() not in text:
            raise ModelError(
                f"{self._path} was trained on other photographs or with other settings:"
                " name another file, or move it away to start again"
            )
        if len(cascade.stages) > most_stages:
            raise ModelError(
                f"{self._path} already has {len(cascade.stages)} stages: ask for at least as many,"
                " or name another file"
            )
        return cascade

    def save(self, cascade: Cascade) -> None:
        """Replace the file in one step."""
        write_whole(self._path, to_xml(cascade, self._mark))
