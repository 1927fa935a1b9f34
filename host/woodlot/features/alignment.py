"""Match the frames of a recording to each template by dynamic time warping, in integers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.gestures import GUIDE_BITS, MIDDLE, WEIGHT_SHIFT

#: Widens an array's element; in Numba, int() would keep its narrow unsigned type.
wide: Any = np.int64
#: An index that Numba need not check for being negative.
unsigned: Any = np.uint64

_UNREACHABLE = 1 << 30


@dataclass(frozen=True, eq=False)
class Aligner:
    """Everything that the hardware's aligner is loaded with.

    A *guide* is a weighted sum of a frame's channels, cut to eight bits. With one weight it is
    simply that channel.
    """

    #: (channels, guides), int16.
    weights: NDArray[np.int16]
    #: (guides,), int16.
    offsets: NDArray[np.int16]
    #: (templates, frames, guides), uint8.
    templates: NDArray[np.uint8]
    #: (channels,), uint16: the code of a reading of zero.
    zeros: NDArray[np.uint16]
    band: int
    penalty: int

    def align(self, codes: NDArray[np.uint16]) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
        """Align (recordings, frames, channels) codes to every template; see :func:`warp`."""
        guides = guide_values(codes, self.weights, self.offsets)
        return warp(guides, self.templates, self.band, self.penalty)


def guide_values(
    codes: NDArray[np.uint16], weights: NDArray[np.int16], offsets: NDArray[np.int16]
) -> NDArray[np.uint8]:
    """The guides of each frame. They saturate at both ends."""
    # Sums stay below 2 ** 53, so floating point is exact here, and far faster.
    sums = ((codes - float(MIDDLE)) @ weights.astype(np.float64)).astype(np.int64)
    return np.clip((sums >> WEIGHT_SHIFT) + offsets, 0, (1 << GUIDE_BITS) - 1).astype(np.uint8)


@njit(cache=True, nogil=True)
def warp(
    guides: NDArray[np.uint8], templates: NDArray[np.uint8], band: int, penalty: int
) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    """Find the cheapest path from each recording to each template.

    A cell costs the sum of its guides' absolute differences. A step that advances only one side
    costs ``penalty`` more. In a tie, advancing both wins, then advancing the recording.

    Returns the spans, (recordings, templates, frames, 2): the first and last frame matched to each
    template frame; and the paths' costs, (recordings, templates). Those fit in 16 bits, because
    none exceeds the diagonal's: at most 32 frames of eight guides.
    """
    count, frames, _ = guides.shape
    spans = np.empty((count, len(templates), frames, 2), np.uint8)
    costs = np.empty((count, len(templates)), np.uint16)
    # Row and column 0 are a border, so that the first cell needs no special case.
    total = np.full((frames + 1, frames + 1), _UNREACHABLE, np.int32)
    total[0, 0] = 0
    for n in range(count):
        for k in range(len(templates)):
            for i in range(frames):
                for j in range(max(0, i - band), min(frames, i + band + 1)):
                    distance = 0
                    for g in range(guides.shape[2]):
                        distance += abs(wide(guides[n, i, g]) - wide(templates[k, j, g]))
                    repeated = min(total[i, j + 1], total[i + 1, j]) + penalty
                    total[i + 1, j + 1] = distance + min(total[i, j], repeated)
            costs[n, k] = total[frames, frames]
            _trace_back(total, penalty, spans[n, k])
    return spans, costs


@njit(cache=True, nogil=True)
def _trace_back(total: NDArray[np.int32], penalty: int, spans: NDArray[np.uint8]) -> None:
    i = j = len(spans) - 1
    spans[j, 1] = i
    while j >= 0:
        spans[j, 0] = i
        both, recording, template = total[i, j], total[i, j + 1], total[i + 1, j]
        if both <= min(recording, template) + penalty:
            i -= 1
        elif recording <= template:
            i -= 1
            continue
        j -= 1
        if j >= 0:
            spans[j, 1] = i
