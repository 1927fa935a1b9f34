"""The input stage: readings of any scale and length become a fixed number of frames of codes.

``woodlot_hw.format.scaling`` defines the arithmetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.gestures import MIDDLE
from woodlot_hw.format.nodes import CODE_BITS
from woodlot_hw.format.records import pack, size_of, unpack
from woodlot_hw.format.scaling import ChannelScale, ScalingHeader

from ..errors import ImageError
from .recordings import Recordings, gather

MAX_CODE = (1 << CODE_BITS) - 1

#: A reading further from the median than this many times the usual distance is an outlier.
_OUTLIER = 32
_USUAL = 0.9
_SAMPLED_FRAMES = 1 << 14
#: Offsets stay below two to this power, so that floating point adds them exactly.
_OFFSET_BITS = 52
_MAX_SHIFT = 1023


@dataclass(frozen=True, eq=False)
class Scaling:
    """How the readings of a recording become codes."""

    #: Values in a frame of the input.
    readings: int
    #: Frames in the output.
    frames: int
    #: Per channel of the output: the reading that it is made from, its shift and its offset.
    sources: NDArray[np.int64]
    shifts: NDArray[np.int64]
    offsets: NDArray[np.int64]

    @classmethod
    def fit(cls, recordings: Recordings, frames: int) -> Self:
        """Fit each channel, outliers aside, into the middle half of the codes.

        The rest is room for larger gestures, and keeps the difference of two codes in 16 bits.
        """
        readings = recordings.readings
        rows = np.random.default_rng(0).permutation(len(readings))[:_SAMPLED_FRAMES]
        ends = zip(readings.min(axis=0).tolist(), readings.max(axis=0).tolist(), strict=True)
        scales = [_scale(readings[rows, channel], *end) for channel, end in enumerate(ends)]
        shifts, offsets = np.array(scales, np.int64).T.copy()
        return cls(readings.shape[1], frames, np.arange(readings.shape[1]), shifts, offsets)

    @classmethod
    def from_bytes(cls, section: bytes) -> Self:
        """Read an image's ``SCALING`` section."""
        header, start = unpack(ScalingHeader, section), size_of(ScalingHeader)
        places = range(start, len(section), size_of(ChannelScale))
        if not header.frames or not places or len(section) != start + header.channels * places.step:
            raise ImageError("the image's scaling section has the wrong size")
        scales = [unpack(ChannelScale, section[place:]) for place in places]
        sources, shifts, offsets = np.array([(s.reading, s.shift, s.offset) for s in scales]).T
        if sources.max() >= header.readings or abs(shifts).max() > _MAX_SHIFT:
            raise ImageError("the image's scaling section is out of range")
        return cls(header.readings, header.frames, sources.copy(), shifts.copy(), offsets.copy())

    def __bytes__(self) -> bytes:
        header = pack(
            ScalingHeader, readings=self.readings, channels=len(self.sources), frames=self.frames
        )
        scales = np.column_stack([self.sources, self.shifts, self.offsets]).tolist()
        return header + b"".join(
            pack(ChannelScale, reading=reading, shift=shift, offset=offset)
            for reading, shift, offset in scales
        )

    @property
    def zeros(self) -> NDArray[np.uint16]:
        """Per channel, the code of a reading of zero."""
        return np.clip(self.offsets, 0, MAX_CODE).astype(np.uint16)

    def keep(self, channels: NDArray[np.int64]) -> Self:
        """The same stage with only these channels in its output."""
        return replace(
            self,
            sources=self.sources[channels],
            shifts=self.shifts[channels],
            offsets=self.offsets[channels],
        )

    def encode(self, X: Any, names: Sequence[str] | None = None) -> NDArray[np.uint16]:
        """The (recordings, frames, channels) codes of a user's recordings.

        ``names`` picks the columns of DataFrames. Raises ``DataError`` for unsuitable input.
        """
        return self.apply(gather(X, self.readings, names))

    def apply(self, recordings: Recordings) -> NDArray[np.uint16]:
        """The codes of recordings that are already checked."""
        gains, offsets = np.ldexp(1.0, self.shifts), self.offsets.astype(np.float64)
        return _encode(*recordings, self.sources, gains, offsets, self.frames)


def _scale(sample: NDArray[Any], least: float, most: float) -> tuple[int, int]:
    """The shift and offset of a channel, from its extremes and a sample of its readings."""
    # Working in halves keeps the differences of the very largest floats finite.
    halves, low, high = sample.astype(np.float64) / 2, least / 2, most / 2
    median = float(np.quantile(halves, 0.5, method="lower"))
    distances = abs(halves[halves != median] - median)
    if len(distances):
        reach = _OUTLIER * float(np.quantile(distances, _USUAL, method="lower"))
        low, high = max(low, median - reach), min(high, median + reach)
    centre = low + high
    radius = high - low or abs(centre) or 1.0
    shift = min(CODE_BITS - 2 - np.frexp(radius)[1], _MAX_SHIFT)
    if centre:
        shift = min(shift, _OFFSET_BITS - np.frexp(centre)[1])
    return int(shift), MIDDLE - int(np.floor(np.ldexp(centre, shift)))


@njit(cache=True, nogil=True)
def _encode(
    readings: NDArray[Any],
    starts: NDArray[np.int64],
    sources: NDArray[np.int64],
    gains: NDArray[np.float64],
    offsets: NDArray[np.float64],
    frames: int,
) -> NDArray[np.uint16]:
    channels = len(sources)
    codes = np.empty((len(starts) - 1, frames, channels), np.uint16)
    sums = np.empty(channels, np.int64)
    for n in range(len(codes)):
        length = starts[n + 1] - starts[n]
        for part in range(frames):
            first, end = part * length, (part + 1) * length
            sums[:] = length // 2
            for frame in range(first // frames, (end - 1) // frames + 1):
                overlap = min(end, (frame + 1) * frames) - max(first, frame * frames)
                for c in range(channels):
                    code = np.floor(readings[starts[n] + frame, sources[c]] * gains[c]) + offsets[c]
                    sums[c] += overlap * int(min(max(code, 0.0), MAX_CODE))
            for c in range(channels):
                codes[n, part, c] = sums[c] // length
    return codes
