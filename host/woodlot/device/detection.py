"""Finding objects in a photograph: what comes before and after a device's search of a frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.cascades import FRAME_HEIGHT, FRAME_WIDTH

from ..data.photos import read_grey, shrink
from ..errors import DataError, DeviceError
from ..features.haar.pyramid import Level, Search, plan
from ..image import Image
from ..image.cascades import is_cascade, window_size
from ..keywords import checks_keywords

_checked_search = checks_keywords(Search)


class Searched(NamedTuple):
    """A device's own answer, in no particular order."""

    #: The x, y, width, height and number of hits of each box.
    boxes: NDArray[np.int64]
    #: The level, x and y of each hit.
    hits: NDArray[np.int64]
    cycles: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Detections:
    """What a photograph holds."""

    #: The x, y, width and height of each box in the photograph, in reading order.
    boxes: NDArray[np.int64]
    #: The number of hits behind each box.
    neighbors: NDArray[np.int64]
    #: The level, x and y of each window that passed every stage, in order.
    hits: NDArray[np.int64]
    #: The width and height at which the photograph was searched.
    frame: tuple[int, int]
    #: To take in the frame, search it and group its hits. NaN with no clock.
    cycles: float


def prepare(image: Image, options: dict[str, Any]) -> tuple[tuple[int, int], Search]:
    """The window of a device's cascade, and the search that a user's options ask for."""
    if not is_cascade(image):
        raise DeviceError("the device holds no cascade: load one first")
    return window_size(image), _checked_search(**options)


def detect(
    photo: Any,
    image: Image,
    options: dict[str, Any],
    searcher: Callable[[NDArray[np.uint8], Sequence[Level], int], Searched],
) -> Detections:
    """Fit a photograph into the frame, have it searched, and give boxes in its own pixels."""
    window, search = prepare(image, options)
    grey = read_grey(photo)
    height, width = grey.shape
    excess = max(width / FRAME_WIDTH, height / FRAME_HEIGHT)
    if excess <= 1 or not grey.size:
        return detect_in_frame((width, height), window, search, partial(searcher, grey))

    size = _shrunk((width, height), excess)
    least, most = (limit and _shrunk(limit, excess) for limit in (search.min_size, search.max_size))
    if most and all(most) and (most[0] < window[0] or most[1] < window[1]):
        raise DataError(
            f"the photograph is searched at {size[0]} x {size[1]}, where no box is smaller than"
            f" {round(window[0] * excess)} x {round(window[1] * excess)} of its own pixels: raise"
            " the largest size, or crop it"
        )
    search = replace(search, min_size=least, max_size=most)
    found = detect_in_frame(size, window, search, partial(searcher, shrink(grey, *size)))
    starts, ends = (
        np.rint(corner * (width, height) / size).astype(np.int64)
        for corner in (found.boxes[:, :2], found.boxes[:, :2] + found.boxes[:, 2:])
    )
    return replace(found, boxes=np.hstack([starts, ends - starts]))


def detect_in_frame(
    size: tuple[int, int],
    window: tuple[int, int],
    search: Search,
    searcher: Callable[[Sequence[Level], int], Searched],
) -> Detections:
    """Have a frame searched, put what was found in order, and clip it to the frame."""
    found = Searched(np.empty((0, 5), np.int64), np.empty((0, 3), np.int64), 0)
    if levels := plan(size, window, search):
        found = searcher(levels, search.min_neighbors)
    boxes = found.boxes[np.lexsort(found.boxes.T[[4, 3, 2, 0, 1]])]
    starts = boxes[:, :2]
    return Detections(
        boxes=np.hstack([starts, np.minimum(boxes[:, 2:4], size - starts)]),
        neighbors=boxes[:, 4],
        hits=found.hits[np.lexsort(found.hits.T[[1, 2, 0]])],
        frame=size,
        cycles=found.cycles,
    )


def _shrunk(size: tuple[int, int], excess: float) -> tuple[int, int]:
    """Zero stays zero, and nothing else becomes it: as a limit it means that there is none."""
    width, height = (max(round(side / excess), min(side, 1)) for side in size)
    return width, height
