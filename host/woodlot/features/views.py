"""The values that the trees of a gesture model compare, as the hardware computes them."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format import gestures
from woodlot_hw.format.gestures import CHANGE_LAG, MANTISSA_BITS, MIDDLE, RECIPROCAL_SHIFT
from woodlot_hw.format.records import position

from .alignment import Aligner, wide

_CHANNEL_SHIFT, _CHANNEL_MASK = position(gestures.GestureColumn, "channel")
_FRAME_SHIFT, _FRAME_MASK = position(gestures.GestureColumn, "frame")
_VIEW_SHIFT, _VIEW_MASK = position(gestures.GestureColumn, "view")
_, _CENTRED, _CHANGE, _SUMMARY = map(int, gestures.View)
_MINIMUM, _MAXIMUM, _DEVIATION, _RMS, _MEAN = map(int, gestures.Summary)
#: So many recordings stay in the cache while all their columns are computed.
_CACHED_RECORDINGS = 64


class Aligned(NamedTuple):
    """Recordings as the walkers see them."""

    #: (recordings, frames, channels)
    codes: NDArray[np.uint16]
    #: (recordings, templates, frames, 2)
    spans: NDArray[np.uint8]
    #: (recordings, 5, channels + templates), the DTW costs following the channels' means.
    summaries: NDArray[np.uint16]


def reciprocal(frames: int) -> int:
    """What the hardware multiplies by, in place of dividing by ``frames``."""
    return (1 << RECIPROCAL_SHIFT) // frames


def prepare(codes: NDArray[np.uint16], aligner: Aligner) -> Aligned:
    """Align and summarise (recordings, frames, channels) codes."""
    spans, costs = aligner.align(codes)
    return Aligned(
        codes, spans, _summarise(codes, aligner.zeros, costs, reciprocal(codes.shape[1]))
    )


@njit(cache=True, nogil=True)
def _summarise(
    codes: NDArray[np.uint16], zeros: NDArray[np.uint16], costs: NDArray[np.uint16], scale: int
) -> NDArray[np.uint16]:
    count, frames, channels = codes.shape
    summaries = np.zeros((count, _MEAN + 1, channels + costs.shape[1]), np.uint16)
    for n in range(count):
        # Assigning to a slice would take Numba over a second to compile.
        for k in range(costs.shape[1]):
            summaries[n, _MEAN, channels + k] = costs[n, k]
        for c in range(channels):
            zero = wide(zeros[c])
            low, high, total, squares = 0xFFFF, 0, 0, 0
            for f in range(frames):
                code = wide(codes[n, f, c])
                low, high = min(low, code), max(high, code)
                total += code
                squares += (code - zero) ** 2
            spread = frames * squares - (total - frames * zero) ** 2
            summaries[n, _MINIMUM, c] = low
            summaries[n, _MAXIMUM, c] = high
            summaries[n, _DEVIATION, c] = _float_code(spread)
            summaries[n, _RMS, c] = _float_code(squares)
            summaries[n, _MEAN, c] = total * scale >> RECIPROCAL_SHIFT
    return summaries


@njit(cache=True, nogil=True)
def _float_code(square: int) -> int:
    """A 16-bit code that never falls as ``square`` rises, which is all that a tree needs."""
    exponent = 0
    while square >> exponent >= 2 << MANTISSA_BITS:
        exponent += 1
    return (exponent << MANTISSA_BITS) + (square >> exponent)


# Counting references to the arrays would take several times as long as the arithmetic.
@njit(cache=True, nogil=True, _nrt=False, forceinline=True)  # type: ignore[call-overload]
def column_value(aligned: Aligned, recording: int, template: int, column: int) -> int:
    """The value of one ``GestureColumn``. A centred one may lie outside 16 bits."""
    channel = column >> _CHANNEL_SHIFT & _CHANNEL_MASK
    frame = column >> _FRAME_SHIFT & _FRAME_MASK
    view = column >> _VIEW_SHIFT & _VIEW_MASK
    if view == _SUMMARY:
        return wide(aligned.summaries[recording, frame, channel])
    first = wide(aligned.spans[recording, template, frame, 0])
    last = wide(aligned.spans[recording, template, frame, 1])
    if view == _CHANGE:
        before = wide(aligned.codes[recording, max(first - CHANGE_LAG, 0), channel])
        return (wide(aligned.codes[recording, last, channel]) >> 1) - (before >> 1) + MIDDLE
    mean = wide(aligned.codes[recording, last, channel])
    if first < last:
        for f in range(first, last):
            mean += aligned.codes[recording, f, channel]
        mean = (mean + last - first) // (last - first + 1)
    if view == _CENTRED:
        return mean - wide(aligned.summaries[recording, _MEAN, channel]) + MIDDLE
    return mean


@njit(cache=True, nogil=True)
def column_values(
    aligned: Aligned, template: int, columns: NDArray[np.uint16]
) -> NDArray[np.uint16]:
    """A table of (columns, recordings), clipped to 16 bits, which changes no comparison."""
    count = len(aligned.codes)
    values = np.empty((len(columns), count), np.uint16)
    for first in range(0, count, _CACHED_RECORDINGS):
        for place, column in enumerate(columns):
            for n in range(first, min(first + _CACHED_RECORDINGS, count)):
                value = column_value(aligned, n, template, wide(column))
                values[place, n] = min(max(value, 0), 0xFFFF)
    return values
