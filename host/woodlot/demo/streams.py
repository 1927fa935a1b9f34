"""Streams of gestures for the board's two sensors, with what was done in each."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.stream import COUNTS_PER_G

from .. import echoes
from ..data import read
from ..features.ultrasound import process
from ..stream import Listening, cut
from ..stream.scoring import Stream, overlap
from . import RECORDINGS

#: The frames a second of the shipped recordings.
WATCH_RATE = 12.5
#: The rest between recordings is made up: a hand that trembles by so many counts, holds each pose
#: for a second, and turns to the next by so many counts a frame.
_TREMBLE, _HOLD, _TURN = 2.0, 12, 3.0


def watch_recordings() -> tuple[list[NDArray[np.int16]], NDArray[Any], NDArray[Any]]:
    """The shipped smartwatch's accelerometer in the ADXL362's counts: X, y and subjects."""
    data = read(RECORDINGS).select(["ax", "ay", "az"])
    assert data.y is not None and data.subjects is not None
    # As plain arrays, which have shed the smartwatch's names for the axes.
    X = [np.array(np.rint(each * COUNTS_PER_G), np.int16) for each in data.X]
    return X, data.y, data.subjects


def resting(poses: NDArray[Any], rng: np.random.Generator) -> NDArray[np.int16]:
    """What the accelerometer gives in a hand that means to hold these poses."""
    return np.rint(rng.normal(poses, _TREMBLE)).astype(np.int16)


def with_rests(recordings: Sequence[NDArray[Any]], labels: Iterable[Any], seed: int = 0) -> Stream:
    """Accelerometer recordings, unchanged, with rest around each."""
    rng, pose = np.random.default_rng(seed), recordings[0][0]
    parts, done, length = [], [], 0
    for recording, label in zip(recordings, labels, strict=True):
        steps = int(abs(recording[0] - pose).sum() / _TURN)
        turn = np.pad(np.linspace(pose, recording[0], steps + 2), ((_HOLD, _HOLD), (0, 0)), "edge")
        parts += [resting(turn, rng), recording]
        length += len(turn) + len(recording)
        done.append((range(length - len(recording), length), label))
        pose = recording[-1]
    return Stream(np.concatenate([*parts, resting(np.tile(pose, (_HOLD, 1)), rng)]), done)


def simulated_echoes(
    person: int, gestures: Sequence[str], seed: int = 0
) -> tuple[NDArray[np.uint16], Stream]:
    """The ADCs' words while a simulated person makes gestures, and the frames made of them."""
    samples, spans = echoes.stream(echoes.Person.random(person), gestures, [person, seed], rest=0.4)
    done = [(range(first, last + 1), y) for (first, last), y in zip(spans, gestures, strict=True)]
    return samples, Stream(process(samples).features, done)


def recorded(listening: Listening, streams: Iterable[Stream]) -> tuple[list[Any], list[Any]]:
    """X and y as ``woodlot record`` would save them: each cut, under the gesture that it is of."""
    takes = [
        (recording, label)
        for stream in streams
        for span, recording in cut(listening, stream.frames).items()
        for frames, label in stream.done
        if overlap(span, frames)
    ]
    return [recording for recording, _ in takes], [label for _, label in takes]
