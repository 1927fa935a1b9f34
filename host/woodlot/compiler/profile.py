"""How much of each lane an average sample reads, from the training data's share at each split."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.nodes import LANES

from ..image.words import is_split, steps
from .layout import Lane

#: Words kept on chip per lane, for which the profile says what is left to read from flash.
_RESIDENT = (0, 256, 1024, 2048, 4096, 16384)


def profile(lanes: Sequence[Lane], trees: int) -> dict[str, Any]:
    """Mean reads per sample when every tree is walked."""
    visits, reads = 0.0, []
    flash = np.zeros((len(_RESIDENT), 2))
    for number, lane in enumerate(lanes):
        rows = len(range(number, trees, LANES))
        heat, leaps = _flow(*steps(lane.words), lane.far_shares, rows)
        visits += heat[is_split(lane.words)].sum()
        reads.append(round(heat[rows:].sum(), 1))
        flash += [(heat[max(kept, rows) :].sum(), leaps[kept:].sum()) for kept in _RESIDENT]
    return {
        "visits": round(visits, 1),
        "lane_reads": reads,
        "flash": [
            [kept, *row] for kept, row in zip(_RESIDENT, flash.round(1).tolist(), strict=True)
        ],
    }


@njit(cache=True)
def _flow(
    near: NDArray[np.int64], far: NDArray[np.int64], far_shares: NDArray[np.float32], rows: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Per word, how often it is read, and how often not straight after the word before it."""
    heat, leaps = np.zeros(len(near)), np.zeros(len(near))
    heat[:rows] = 1
    for at in range(len(near)):
        share = np.float64(far_shares[at])
        for step, walks in ((near[at], heat[at] * (1 - share)), (far[at], heat[at] * share)):
            if step:
                heat[at + step] += walks
                if step > 1 or at < rows:
                    leaps[at + step] += walks
    return heat, leaps
