"""The file that ``woodlot record`` writes: recordings for ``train``, and how they were cut."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from zipfile import is_zipfile

import numpy as np
from numpy.typing import NDArray

from ..data import read
from ..errors import DataError, ModelError
from ..files import write_whole
from .settings import CHANNELS, Listening

_KEY = "woodlot_listening"


@dataclass
class Takes:
    """Recordings, each with its gesture and its person."""

    listening: Listening
    recordings: list[NDArray[Any]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    #: The readings' names, for a sensor that is not built in.
    channels: list[str] | None = None

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a file that :meth:`save` wrote."""
        data = read(path, kind="recordings")
        listening = saved_listening(path)
        if listening is None or data.y is None or data.subjects is None:
            raise DataError(f"{path} was not made by `woodlot record`: choose another name")
        return cls(listening, list(data.X), data.y.tolist(), data.subjects.tolist(), data.channels)

    def add_to(self, path: Path) -> None:
        """Save these after whatever the file holds by now."""
        held = self.load(path) if path.exists() else Takes(self.listening)
        held.check_settings(self.listening, path)
        recordings, labels = held.recordings + self.recordings, held.labels + self.labels
        channels = held.channels or self.channels
        if self.channels not in (None, channels):
            raise DataError(f"{path} has been given other columns meanwhile: try again")
        Takes(self.listening, recordings, labels, held.people + self.people, channels).save(path)

    def check_settings(self, listening: Listening, path: Path) -> None:
        """Raise unless recordings that are cut in this way may join these."""
        if listening != self.listening:
            raise DataError(
                f"{path} was recorded from {self.listening}: keep to that, or use a new file"
            )

    def save(self, path: Path) -> None:
        """Write an .npz file, whole or not at all."""
        arrays: dict[str, Any] = {
            "X": np.concatenate(self.recordings).astype(np.int16),
            "lengths": [len(recording) for recording in self.recordings],
            "y": self.labels,
            "subject": self.people,
            _KEY: np.frombuffer(self.listening.to_bytes(), np.uint8),
        }
        if names := CHANNELS.get(self.listening.sensor, self.channels):
            arrays["channel_names"] = names
        np.savez(file := io.BytesIO(), **arrays)
        write_whole(path, file.getvalue())


def saved_listening(path: Path) -> Listening | None:
    """How a file's recordings were cut, if ``record`` made it. Call ``read`` on it first."""
    if path.suffix.lower() != ".npz" or not is_zipfile(path):
        return None
    with np.load(path, allow_pickle=False) as arrays:
        try:
            return Listening.from_bytes(arrays[_KEY].tobytes()) if _KEY in arrays else None
        except ModelError as error:
            raise DataError(f"{path} has impossible sensor settings: {error}") from None
