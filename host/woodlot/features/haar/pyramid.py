"""The sizes at which OpenCV searches a frame, and where each one's pixels lie in the frame."""

import math
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.cascades import BLEND_BITS, PLACE_FRACTION_BITS

from ...errors import DataError

#: This already makes thousands of levels.
_LEAST_SCALE_FACTOR = 1.001
#: OpenCV divides every level's rows among one stripe for each so many columns of the first.
_STRIPE_COLUMNS = 32


@dataclass(frozen=True, kw_only=True)
class Search:
    """The options of OpenCV's ``detectMultiScale``. Sizes are a width and a height."""

    scale_factor: float = 1.1
    min_neighbors: int = 3
    min_size: tuple[int, int] | None = None
    max_size: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        factor, neighbors = self.scale_factor, self.min_neighbors
        if not (isinstance(factor, Real) and _LEAST_SCALE_FACTOR <= factor <= 1000):
            raise DataError(
                f"the scale factor must be from {_LEAST_SCALE_FACTOR} to 1000, not {factor!r}"
            )
        if not (isinstance(neighbors, Integral) and 0 <= neighbors < 1 << 16):
            raise DataError(f"min_neighbors must be from 0 to 65,535, not {neighbors!r}")
        for size in (self.min_size, self.max_size):
            if size is not None and not _is_size(size):
                raise DataError(f"a size is a width and a height in pixels, not {size!r}")


def _is_size(size: Any) -> bool:
    is_pair = isinstance(size, tuple | list) and len(size) == 2
    return is_pair and all(isinstance(side, Integral) and 0 <= int(side) < 1 << 31 for side in size)


class Axis(NamedTuple):
    """A level's ``length`` pixels lie in the frame from ``start`` on, ``pitch`` apart."""

    length: int
    start: int
    pitch: int


class Level(NamedTuple):
    """One size of the frame. The last three are as in a ``Job``."""

    scale: np.float32
    x: Axis
    y: Axis
    columns: int
    rows: int
    step: int


def plan(frame: tuple[int, int], window: tuple[int, int], search: Search) -> list[Level]:
    """The levels to search, for a frame and a window of these widths and heights."""
    levels: list[Level] = []
    scales, stripes = _scales(frame, window, search), 0
    sizes = scaled(frame, divisor=scales[:, np.newaxis]).tolist()
    for scale, (width, height) in zip(scales, sizes, strict=True):
        columns, places = width - window[0] + 1, height - window[1] + 1
        if min(columns, places) < 1:
            break
        step = 1 if scale >= 2 else 2
        stripes = stripes or math.ceil(columns / _STRIPE_COLUMNS)
        # The stripes are cut from a count that is rounded down, so they can miss the last row.
        rows = min(max(math.ceil(places // step / stripes), 1) * stripes, math.ceil(places / step))
        axes = axis(frame[0], width), axis(frame[1], height)
        levels.append(Level(scale, *axes, columns, rows, step))
    return levels


def scaled(size: Any, *, factor: Any = 1, divisor: Any = 1) -> NDArray[np.int64]:
    """Lengths scaled in float32 and rounded half to even, as OpenCV's are."""
    lengths = np.asarray(size, np.float32) * np.float32(factor) / np.float32(divisor)
    return np.rint(lengths).astype(np.int64)


def _scales(frame: tuple[int, int], window: tuple[int, int], search: Search) -> NDArray[np.float32]:
    factors, factor = [], 1.0
    while round(window[0] * factor) <= frame[0] and round(window[1] * factor) <= frame[1]:
        factors.append(factor)
        factor *= float(search.scale_factor)
    scales = np.array(factors, np.float32)
    least = np.array(search.min_size or (0, 0), float)
    most = search.max_size if search.max_size and all(search.max_size) else frame
    sizes = scaled(window, factor=scales[:, np.newaxis])
    wanted: Any = ((least <= sizes) & (sizes <= most)).all(axis=1)
    if factors and not wanted.any():
        # OpenCV then searches the one size that is nearest to the least.
        return scales[[((sizes - least) ** 2).sum(axis=1).argmin()]]
    return scales[wanted]


def axis(source: int, length: int) -> Axis:
    """Shrink ``source`` pixels to ``length``, centre on centre."""
    one = 1 << PLACE_FRACTION_BITS
    start = round((source - length) * one / (2 * length))
    if length % (1 << BLEND_BITS) == 0:
        # Only here can a weight lie halfway, and then OpenCV's inexact ratio tips it.
        ratio, inexact = Fraction(source, length), 1 / (length / source)
        start += (inexact > ratio) - (inexact < ratio)
    return Axis(length, start, round(source * one / length))
