"""Window-sized patches, on which features are worked out just as the detector works them out."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...features.haar.cascade import least_contrast
from ...features.haar.shapes import CORNERS
from ...features.haar.windows import CHECKERED, WEIGHT, integrate, norm_at, probes

#: A feature's values are sorted into this many bins, which span ``_SPREAD`` standard deviations.
BINS = 64
_SPREAD = 5.0
#: Steps in a norm. The spread is measured in whole steps, because sums of integers vectorise.
_STEPS = 1 << 15


class Patches:
    """The integrals of (count, height, width) pixels. ``norms`` is zero for a flat patch."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        _, height, width = pixels.shape
        self._size = height + 1, width + 1
        sums, self.norms = _integrate_each(pixels, least_contrast(width, height))
        # With the patches side by side, a feature is a few vector operations.
        self._sums = np.ascontiguousarray(sums.T)

    def values(self, shape: int) -> NDArray[np.int32]:
        """One shape's value in every patch."""
        values = np.empty(len(self.norms), np.int32)
        _fill_values(self._sums, probes(np.array([shape]), *self._size)[0], values)
        return values

    def binned(self, shapes: NDArray[np.int64], labels: NDArray[np.bool_]) -> NDArray[np.uint8]:
        """Per shape and patch, twice the bin of its value over the norm, plus the label."""
        inverses = (_STEPS / self.norms).astype(np.float32)
        return _bin(self._sums, probes(shapes, *self._size), inverses, labels.view(np.uint8))


@njit(cache=True)
def _integrate_each(pixels: NDArray[np.uint8], contrast: int) -> tuple[Any, NDArray[np.int64]]:
    count, height, width = pixels.shape
    sums = np.zeros((count, 2, height + 1, width + 1), np.int32)
    squares, norms = np.zeros((height + 1, width + 1), np.int64), np.empty(count, np.int64)
    for n in range(count):
        integrate(pixels[n], sums[n], squares)
        norms[n] = norm_at(sums[n].ravel(), squares, 0, 0, width, height, contrast)
    return sums.reshape(count, 2 * squares.size), norms


@njit(cache=True, nogil=True)
def _fill_values(
    sums: NDArray[np.int32], probe: NDArray[np.int64], values: NDArray[np.int32]
) -> None:
    weight, extra = probe[WEIGHT], probe[WEIGHT] * probe[CHECKERED]
    factors = (extra - 1, 1, 1, -1, weight + extra, -weight, -weight, weight, -extra, -extra)
    values[:] = 0
    for corner in range(CORNERS):
        row, factor = sums[probe[corner]], np.int32(factors[corner])
        for n in range(len(values) if factor else 0):
            values[n] += row[n] * factor


@njit(cache=True, nogil=True)
def _bin(
    sums: NDArray[np.int32],
    table: NDArray[np.int64],
    inverses: NDArray[np.float32],
    labels: NDArray[np.uint8],
) -> NDArray[np.uint8]:
    count = len(labels)
    bins, values = np.empty((len(table), count), np.uint8), np.empty(count, np.int32)
    for number in range(len(table)):
        _fill_values(sums, table[number], values)
        total = power = 0
        for n in range(count):
            steps = int(np.int32(np.float32(values[n]) * inverses[n]))
            total += steps
            power += steps * steps
        mean = total / count
        scale = np.float32(BINS / _SPREAD / np.sqrt(max(power / count - mean * mean, 1)))
        offset, row = np.float32(BINS / 2 - mean * scale), bins[number]
        for n in range(count):
            place = np.float32(values[n]) * inverses[n] * scale + offset
            row[n] = 2 * np.int32(min(max(place, np.float32(0)), np.float32(BINS - 1))) + labels[n]
    return bins
