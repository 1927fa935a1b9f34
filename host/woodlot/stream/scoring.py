"""Judge what was reported on a stream against what was done."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..image import Image
from .events import Gesture
from .golden import recognise


class Stream(NamedTuple):
    """Frames, and the frames and label of each gesture among them."""

    frames: NDArray[np.int16]
    done: list[tuple[range, Any]]


class Score(NamedTuple):
    """Of the gestures that were ``done``, those reported ``right``: once, and by their name."""

    done: int
    right: int
    missed: int
    #: Reports during no gesture, and those after the first during one.
    surplus: int


def score(image: Image, streams: Iterable[Stream]) -> Score:
    """How well the golden model of a board does on these streams."""
    labels = image.about["labels"]
    done = right = missed = surplus = 0
    for stream in streams:
        reports = [each for each in recognise(image, stream.frames) if isinstance(each, Gesture)]
        unclaimed = set(reports)
        for span, label in stream.done:
            during = [each for each in reports if overlap(each.frames, span)]
            unclaimed -= set(during[:1])
            right += [labels[each.output] for each in during] == [label]
            missed += not during
        done += len(stream.done)
        surplus += len(unclaimed)
    return Score(done, right, missed, surplus)


def overlap(one: range, other: range) -> bool:
    """Whether two runs of frames have any in common."""
    return one.start < other.stop and other.start < one.stop
