"""Finding objects in a photograph: what comes before and after a device's search of a frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.cascades import FRAME_HEIGHT, FRAME_WIDTH

from ..data.photos import read_grey, shrink
from ..features.haar.pyramid import Level, Search, plan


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


def detect(
    photo: Any,
    window: tuple[int, int],
    search: Search,
    searcher: Callable[[NDArray[np.uint8], Sequence[Level], int], Searched],
) -> Detections:
    """Fit a photograph into the frame, have it searched, and give boxes in its own pixels."""
    frame = read_grey(photo)
    original = np.array(frame.shape[::-1])
    size = original
    if frame.size and (excess := (original / (FRAME_WIDTH, FRAME_HEIGHT)).max()) > 1:
        size = np.maximum(np.rint(original / excess).astype(np.int64), 1)
        frame = shrink(frame, *size.tolist())
        search = replace(
            search,
            min_size=_shrunk(search.min_size, excess),
            max_size=_shrunk(search.max_size, excess),
        )

    width, height = size.tolist()
    found = detect_in_frame((width, height), window, search, partial(searcher, frame))
    starts, ends = (
        np.rint(corner * original / np.maximum(size, 1)).astype(np.int64)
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


def _shrunk(size: tuple[int, int] | None, excess: float) -> tuple[int, int] | None:
    # Zero would mean that there is no limit.
    return size and (
        size[0] and max(round(size[0] / excess), 1),
        size[1] and max(round(size[1] / excess), 1),
    )
