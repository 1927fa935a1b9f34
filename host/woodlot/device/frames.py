"""Send a frame to a detector over the link, and have it searched."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format import records
from woodlot_hw.format.cascades import FRAME_HEIGHT, FRAME_WIDTH, MAX_LEVELS, Box, Hit, Job, Task
from woodlot_hw.format.link import Command, Detect, Detected, Fill, Read, Status
from woodlot_hw.progress import progress

from ..errors import DataError, DeviceError
from ..features.haar.boxes import group, to_boxes
from ..features.haar.pyramid import Level
from ..image import Image
from ..image.cascades import window_size
from .detection import Searched
from .link import LONGEST_REPLY, OVERLAPPING_BODY, Link
from .refusals import Refusal

_HIT_BYTES, _BOX_FIELDS = records.size_of(Hit), records.size_of(Box) // 2
_READ_BYTES = LONGEST_REPLY // _HIT_BYTES * _HIT_BYTES
_MISMATCH = "the device's reply does not match the request"


def send_frame(link: Link, frame: NDArray[np.uint8]) -> None:
    """Fill the device's frame with these pixels."""
    height, width = frame.shape
    rows = (OVERLAPPING_BODY - records.size_of(Fill) - 1) // width
    bands = {first: frame[first : first + rows] for first in range(0, height, rows)}
    bodies = (
        records.pack(Fill, first_row=first, rows=len(band), width=width)
        + band.tobytes()
        + bytes(band.size % 2)
        for first, band in bands.items()
    )
    with progress("Sending the frame", len(bands)) as advance:
        for _ in link.ask_each(Command.FILL, bodies):
            advance(1)


def capture_frame(link: Link, width: int, height: int) -> None:
    """Fill the device's frame from its pixel stream."""
    if width not in range(1, FRAME_WIDTH + 1) or height not in range(1, FRAME_HEIGHT + 1):
        raise DataError(
            f"a frame is at most {FRAME_WIDTH} x {FRAME_HEIGHT}, not {width} x {height}"
        )
    link.ask(Command.FILL, records.pack(Fill, rows=height, width=width, from_stream=1))


def search_frame(link: Link, image: Image, levels: Sequence[Level], min_neighbors: int) -> Searched:
    """Search the device's frame. What its firmware has no room to group is grouped here."""
    with progress("Searching the frame"):
        return _search(link, image, levels, min_neighbors)


def job(number: int, level: Level) -> bytes:
    """The order to search one level."""
    return records.pack(
        Job,
        task=Task.SEARCH,
        level=number,
        columns=level.columns,
        rows=level.rows,
        step=level.step,
        scale=int(level.scale.view(np.uint32)),
        x_start=level.x.start,
        x_pitch=level.x.pitch,
        y_start=level.y.start,
        y_pitch=level.y.pitch,
    )


def _search(link: Link, image: Image, levels: Sequence[Level], min_neighbors: int) -> Searched:
    found = _ask(link, image, levels, min_neighbors)
    if found and min_neighbors:
        return found
    found = found or _in_halves(link, image, levels)
    boxes = to_boxes(found.hits, levels, window_size(image))
    return found._replace(boxes=group(boxes, min_neighbors))


def _in_halves(link: Link, image: Image, levels: Sequence[Level]) -> Searched:
    """The hits of levels that are too much for one request. One row of windows never is."""
    level, half = levels[0], len(levels) // 2
    if half:
        parts, offset = (levels[:half], levels[half:]), (half, 0, 0)
    elif rows := level.rows // 2:
        below = level.y._replace(start=level.y.start + rows * level.step * level.y.pitch)
        parts = [level._replace(rows=rows)], [level._replace(rows=level.rows - rows, y=below)]
        offset = 0, 0, rows * level.step
    else:
        raise Refusal(Status.TOO_MANY_HITS)
    first, second = (_ask(link, image, part, 0) or _in_halves(link, image, part) for part in parts)
    hits = np.concatenate([first.hits, second.hits + offset])
    return Searched(first.boxes, hits, first.cycles + second.cycles)


def _ask(link: Link, image: Image, levels: Sequence[Level], min_neighbors: int) -> Searched | None:
    """One request's answer, or None if the device has no room for it."""
    if len(levels) > MAX_LEVELS:
        return None
    fields = {"checksum": image.checksum, "levels": len(levels), "min_neighbors": min_neighbors}
    jobs = b"".join(job(number, level) for number, level in enumerate(levels))
    jobs += records.pack(Job, task=Task.FINISH)
    try:
        reply = link.ask(Command.DETECT, records.pack(Detect, **fields) + jobs)
    except Refusal as refusal:
        if refusal.status != Status.TOO_MANY_HITS:
            raise
        return None
    detected, box_bytes = records.unpack(Detected, reply), len(reply) - records.size_of(Detected)
    if box_bytes < 0 or box_bytes % records.size_of(Box):
        raise DeviceError(_MISMATCH)
    boxes = np.frombuffer(reply, "<u2", offset=records.size_of(Detected)).reshape(-1, _BOX_FIELDS)
    length = detected.hits * _HIT_BYTES
    parts = (
        records.pack(Read, offset=at, length=min(_READ_BYTES, length - at))
        for at in range(0, length, _READ_BYTES)
    )
    if len(raw := b"".join(link.ask_each(Command.HITS, parts))) != length:
        raise DeviceError(_MISMATCH)
    words = np.frombuffer(raw, "<u4").astype(np.int64)
    hits = np.column_stack([records.pick(Hit, name, words) for name in ("level", "x", "y")])
    if hits[:, 0].max(initial=0) >= len(levels):
        raise DeviceError(_MISMATCH)
    return Searched(boxes.astype(np.int64), hits, detected.cycles)
