"""Judge what was reported on a stream against what was done."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..image import Image
from .events import Gesture


class Score(NamedTuple):
    """Of the gestures that were ``done``, those reported ``right``: once, and by their name."""

    done: int
    right: int
    missed: int
    #: Reports during no gesture, and those after the first during one.
    surplus: int


def score(image: Image, events: Iterable[Any], done: Sequence[tuple[range, Any]]) -> Score:
    """``done`` has the frames and the label of each gesture."""
    labels = image.about["labels"]
    gestures = [event for event in events if isinstance(event, Gesture)]
    right = missed = 0
    for span, label in done:
        named = [labels[each.output] for each in gestures if overlap(each.frames, span)]
        right += named == [label]
        missed += not named
    return Score(len(done), right, missed, max(len(gestures) - len(done) + missed, 0))


def overlap(one: range, other: range) -> bool:
    """Whether two runs of frames have any in common."""
    return one.start < other.stop and other.start < one.stop
