"""OpenCV's bit-exact bilinear scaling. The gateware's frame.py is this file's twin."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.cascades import BLEND_BITS, PLACE_FRACTION_BITS

from ..alignment import unsigned
from .pyramid import Axis

_WHOLE = 1 << BLEND_BITS
_DROPPED = PLACE_FRACTION_BITS - BLEND_BITS


def resize(frame: NDArray[np.uint8], x: Axis, y: Axis) -> NDArray[np.uint8]:
    """What ``cv2.resize`` gives with ``INTER_LINEAR_EXACT``."""
    return _blend(frame, _places(*x), _places(*y))


@njit(cache=True, nogil=True)
def _places(length: int, start: int, pitch: int) -> NDArray[np.int64]:
    """Each pixel's place in the frame, rounded half to even to ``BLEND_BITS`` of fraction."""
    places = np.empty(length, np.int64)
    for n in range(length):
        place = start + pitch * n
        places[n] = (place + (1 << _DROPPED - 1) - 1 + (place >> _DROPPED & 1)) >> _DROPPED
    return places


@njit(cache=True, nogil=True)
def _blend(
    frame: NDArray[np.uint8], xs: NDArray[np.int64], ys: NDArray[np.int64]
) -> NDArray[np.uint8]:
    height, width = frame.shape
    level, line = np.empty((len(ys), len(xs)), np.uint8), np.zeros(width + 1, np.uint16)
    for row in range(len(ys)):
        top, lower = ys[row] >> BLEND_BITS, ys[row] & _WHOLE - 1
        above, below = frame[top], frame[min(top + 1, height - 1)]
        for x in range(width):
            line[x] = above[x] * (_WHOLE - lower) + below[x] * lower
        for column in range(len(xs)):
            left, right = xs[column] >> BLEND_BITS, xs[column] & _WHOLE - 1
            total = line[unsigned(left)] * (_WHOLE - right) + line[unsigned(left + 1)] * right
            level[row, column] = (total + _WHOLE * _WHOLE // 2) >> 2 * BLEND_BITS
    return level
