"""Find the negatives that the stages so far still let through."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.photos import read_grey, shrink
from ...features.haar.cascade import Quantised
from ...features.haar.pyramid import Search, plan
from ...features.haar.resizing import resize
from ...features.haar.windows import Scanner

#: A background is scaled down to at most this many pixels, so that a large one costs no more.
_MOST_PIXELS = 1 << 20
#: Unless there are fewer, a stage's negatives come from at least this many backgrounds.
_VARIETY = 16
#: Patches are stacked into one tall picture, of at most this many.
_PATCHES_A_SCAN = 1024
_SIZES = Search(scale_factor=1.25)


class Mined(NamedTuple):
    """Negatives, and how many windows passed of how many that were tried."""

    patches: NDArray[np.uint8]
    hits: int
    windows: int


def survivors(cascade: Quantised, patches: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Which of (count, height, width) patches pass a cascade."""
    count, height, width = patches.shape
    scanner, passes = Scanner(cascade), np.zeros(count, bool)
    for first in range(0, count, _PATCHES_A_SCAN):
        some = patches[first : first + _PATCHES_A_SCAN]
        hits = scanner.scan(some.reshape(-1, width), len(some), step=height)
        passes[first + hits[:, 1] // height] = True
    return passes


def mine(
    cascade: Quantised,
    backgrounds: Sequence[Any],
    wanted: int,
    random: np.random.Generator,
    threads: Executor,
) -> Mined:
    """Draw up to ``wanted`` false alarms, searching only as many backgrounds as that takes.

    If upright they give too few, they are searched again after each quarter turn.
    """
    found = [np.empty((0, cascade.height, cascade.width), np.uint8)]
    order, hits, windows = random.permutation(len(backgrounds)), 0, 0
    for turns, first in product(range(4), range(0, len(order), _VARIETY)):
        numbers = order[first : first + _VARIETY]
        # Files are read in this thread, since reading changes the process's warning filters.
        batch = (read_grey(backgrounds[number]) for number in numbers)
        search = partial(_search, cascade, turns, wanted)
        for patches, passed, tried in threads.map(search, batch, random.spawn(len(numbers))):
            found.append(patches)
            hits, windows = hits + passed, windows + tried
        if sum(map(len, found)) >= wanted:
            break
    return Mined(random.permutation(np.concatenate(found))[:wanted], hits, windows)


def _search(
    cascade: Quantised,
    turns: int,
    wanted: int,
    grey: NDArray[np.uint8],
    random: np.random.Generator,
) -> tuple[NDArray[np.uint8], int, int]:
    """At most ``wanted`` of one background's hits, the number of them all, and of its windows."""
    grey, window = np.rot90(grey, turns).copy(), (cascade.width, cascade.height)
    if grey.size > _MOST_PIXELS:
        ratio = math.sqrt(_MOST_PIXELS / grey.size)
        grey = shrink(grey, math.ceil(grey.shape[1] * ratio), math.ceil(grey.shape[0] * ratio))
    size = grey.shape[1], grey.shape[0]
    scanner, windows = Scanner(cascade), 0
    views, places = [], [np.empty((0, 3), np.int64)]
    for number, level in enumerate(plan(size, window, _SIZES)):
        pixels = resize(grey, level.x, level.y)
        rows = level.y.length - cascade.height + 1
        found = scanner.scan(pixels, rows, 1, skipping=False)
        views.append(np.lib.stride_tricks.sliding_window_view(pixels, window[::-1]))
        places.append(np.column_stack([np.full(len(found), number), found]))
        windows += rows * level.columns
    hits = np.concatenate(places)
    chosen = hits[random.choice(len(hits), min(wanted, len(hits)), replace=False)]
    patches = [views[number][y, x] for number, x, y in chosen.tolist()]
    return np.array(patches, np.uint8).reshape(-1, *window[::-1]), len(hits), windows
