"""Window-sized patches, on which features are worked out just as the detector works them out."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.cascades import NORM_FRACTION_BITS

from ...features.haar.cascade import least_contrast
from ...features.haar.integrals import fill_values, integrate, norm_at, probes

#: A feature's values are sorted into this many bins, which span ``_SPREAD`` standard deviations.
BINS = 64
_SPREAD = 5.0
#: Steps in a norm. The spread is measured in whole steps, because sums of integers vectorise.
_STEPS = 1 << 14


class Patches:
    """The integrals of (count, height, width) pixels. ``norms`` is zero for a flat patch."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        _, height, self._width = pixels.shape
        sums, self.norms = _integrate_each(pixels, least_contrast(self._width, height))
        # With the patches side by side, a feature is a few vector operations.
        self._entries = sums.T.ravel()
        self._offsets = np.arange(0, sums.size, len(sums), dtype=np.uint64)

    def values(self, shape: int) -> NDArray[np.int32]:
        """One shape's value in every patch."""
        values = np.empty(len(self.norms), np.int32)
        fill_values(self._entries, self._offsets, probes(np.array([shape]), self._width), 0, values)
        return values

    def binned(self, shapes: NDArray[np.int64], labels: NDArray[np.bool_]) -> NDArray[np.uint8]:
        """Per shape and patch, twice the bin of its value over the norm, plus the label."""
        inverses = ((_STEPS << NORM_FRACTION_BITS) / self.norms).astype(np.float32)
        table = probes(shapes, self._width)
        return _bin(self._entries, self._offsets, table, inverses, labels.view(np.uint8))


@njit(cache=True)
def _integrate_each(pixels: NDArray[np.uint8], contrast: int) -> tuple[Any, NDArray[np.int64]]:
    count, height, width = pixels.shape
    table = np.empty((count, 2 * (height + 1) * (width + 1)), np.int32)
    norms = np.empty(count, np.int64)
    for n in range(count):
        sums, squares = integrate(pixels[n], True)
        norms[n] = norm_at(sums, squares, 0, 0, (width, height, contrast))
        for place, entry in enumerate(sums.ravel()):
            table[n, place] = entry
    return table, norms


@njit(cache=True, nogil=True)
def _bin(
    entries: NDArray[np.int32],
    offsets: NDArray[np.uint64],
    table: NDArray[np.int32],
    inverses: NDArray[np.float32],
    labels: NDArray[np.uint8],
) -> NDArray[np.uint8]:
    count = len(labels)
    bins, values = np.empty((len(table), count), np.uint8), np.empty(count, np.int32)
    for number in range(len(table)):
        fill_values(entries, offsets, table, number, values)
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
