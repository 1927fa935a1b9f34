"""Find the gestures in a log: how it ends, what each is called, and why none was found."""

import sys
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..names import label_key
from ..stream import Listening
from ..stream.cutter import Cutter

#: A label counts if it is on more than this share of a movement's frames.
_LABELLED_SHARE = 0.25
#: At least this share of any log is taken to be rest.
_RESTING_SHARE = 0.1


def with_ending(listening: Listening, frames: NDArray[np.int16]) -> NDArray[np.int16]:
    """A log, and the stillness that its last gesture needs to be over."""
    (cutter := Cutter(listening, frames.shape[1])).feed(frames)
    if (pause := cutter.closing_pause()) is None:
        print("The log ends in the middle of a movement, which is left out.", file=sys.stderr)
        return frames
    if len(pause) == listening.pause:
        print("The log ends before its last movement has died away; it is kept.", file=sys.stderr)
    return np.concatenate([frames, pause])


def activity_in(listening: Listening, frames: NDArray[np.int16]) -> str:
    """What the thresholds have to tell apart, in words."""
    (cutter := Cutter(listening, frames.shape[1])).feed(frames)
    rest = np.quantile(cutter.activity, _RESTING_SHARE)
    words = (
        f"its activity is about {rest:,.0f} at rest and peaks at {cutter.activity.max():,}, "
        f"with --quiet {listening.quiet} and --loud {listening.loud}"
    )
    if 2 * rest > listening.quiet and listening.smoothing and not listening.absolute:
        words += "; if rest drifts or gestures end in a new pose, lower --settle"
    return words


def named_by(labels: NDArray[np.str_], gestures: Sequence[str]) -> str | None:
    """The one of ``gestures`` that a movement's frames are labelled as, if just one is."""
    counts = Counter(map(label_key, labels.tolist()))
    enough = _LABELLED_SHARE * len(labels)
    found = {gesture for gesture in gestures if counts[label_key(gesture)] > enough}
    return found.pop() if len(found) == 1 else None
