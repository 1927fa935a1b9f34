"""Find recordings that hold the same readings: copies, and windows that overlap.

A model that has trained on one of them knows the other, so they must not lie on both sides of a
test. They are found by their readings, whoever cut or copied them.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..features.recordings import Recordings

#: An overlap with fewer different frames may be chance, padding or a sensor at rest.
_TELLING_FRAMES = 8


class Runs(NamedTuple):
    """Runs of frames: the hash of each, and the recording that it is in."""

    hashes: NDArray[np.uint64]
    owners: NDArray[np.intp]

    def found_in(self, others: NDArray[np.uint64]) -> "Runs":
        """Those whose hash is among ``others``."""
        found = np.isin(self.hashes, others)
        return Runs(self.hashes[found], self.owners[found])


class Repeats(NamedTuple):
    """Two recordings overlap if one opens with the run of frames that closes the other."""

    #: Per recording, the first that equals it.
    originals: NDArray[np.intp]
    openings: Runs
    closings: Runs

    def around(self, fold: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The recordings of a fold, and all that copy or overlap one of them."""
        marked = np.isin(self.originals, self.originals[fold])
        for ours, theirs in ((self.openings, self.closings), (self.closings, self.openings)):
            marked[theirs.found_in(ours.hashes[fold[ours.owners]]).owners] = True
        return marked


def find_repeats(recordings: Recordings) -> Repeats:
    """Takes time in proportion to the frames, not to the pairs of recordings."""
    import pandas as pd  # Slow to import, and plain training never needs it.

    table = pd.DataFrame(recordings.readings, copy=False)
    frames = pd.util.hash_pandas_object(table, index=False).to_numpy()
    # A run's hash is the sum of its steps from one frame to the next, so it depends on their order.
    steps = pd.util.hash_array(3 * frames[:-1] + frames[1:])
    sums = np.insert(np.cumsum(steps), 0, 0)

    starts = recordings.starts
    owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    originals, is_telling = np.arange(len(starts) - 1), np.zeros(len(frames), np.bool_)
    seen: dict[bytes, int] = {}
    for number, (start, end) in enumerate(pairwise(starts)):
        firsts = np.sort(np.unique(frames[start:end], return_index=True)[1])
        if len(firsts) > 1:
            originals[number] = seen.setdefault(frames[start:end].tobytes(), number)
        if len(firsts) >= _TELLING_FRAMES:
            is_telling[start + firsts[_TELLING_FRAMES - 1] : end] = True
    openings = Runs((sums - sums[starts[owners]])[is_telling], owners[is_telling])
    closings = Runs(sums[starts[owners + 1] - 1] - sums, owners)
    return Repeats(
        originals, openings.found_in(closings.hashes), closings.found_in(openings.hashes)
    )
