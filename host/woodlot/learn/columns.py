"""Choose what the trees may ask about: which channels, and which views of them."""

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.gestures import (
    FEATURE_WORDS,
    MAX_CHANNELS,
    SUMMARY_ROWS,
    GestureColumn,
    Summary,
    View,
)
from woodlot_hw.format.records import join


def channel_merits(codes: NDArray[np.uint16], classes: NDArray[np.intp]) -> NDArray[np.float64]:
    """Per channel, how far the classes' mean curves lie apart, against its noise."""
    members = [codes[classes == k] for k in range(classes.max() + 1)]
    between = np.var([member.mean(axis=0) for member in members], axis=0).mean(axis=0)
    within = np.mean([member.var(axis=0) for member in members], axis=(0, 1))
    return between / (within + 1)


def choose_channels(
    codes: NDArray[np.uint16], classes: NDArray[np.intp], guides: list[int]
) -> NDArray[np.int64]:
    """All the channels if they fit on chip; else the guides, and the most telling others."""
    _, frames, channels = codes.shape
    room = min(MAX_CHANNELS, FEATURE_WORDS // (frames + SUMMARY_ROWS))
    if channels <= room:
        return np.arange(channels)
    merits = channel_merits(codes, classes)
    merits[guides] = np.inf
    return np.sort(np.argsort(-merits, kind="stable")[:room])


def offered_columns(
    frames: int, channels: int, templates: int, relative: bool
) -> NDArray[np.uint16]:
    """The packed columns: aligned means and statistics; if ``relative``, every other kind too."""
    views = [View.MEAN, View.CENTRED, View.CHANGE] if relative else [View.MEAN]
    blocks = [(view, range(frames), range(channels)) for view in views]
    blocks.append((View.SUMMARY, range(len(Summary)), range(channels)))
    if relative:
        costs = range(channels, channels + templates)
        blocks.append((View.SUMMARY, range(Summary.MEAN, Summary.MEAN + 1), costs))
    packed = [
        join(GestureColumn, view=view, frame=np.array(rows)[:, None], channel=np.array(sources))
        for view, rows, sources in blocks
    ]
    return np.concatenate(packed, axis=None).astype(np.uint16)
