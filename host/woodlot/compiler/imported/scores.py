"""Turn leaves into whole numbers that add up to unsigned scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.nodes import SCORE_BITS, VALUE_BITS

from .bounds import TOLERANCE, Accuracy, Spread
from .source import FENCES, Source

#: Leaves take more than one word only if the error would otherwise pass this share of the range.
_GOAL = TOLERANCE / 10
#: Kept free under each limit, as a share of it, for what rounding adds.
_HEADROOM = 2**-20
#: The least size that is scaled up to fill its bits, so that scales stay finite.
_NEGLIGIBLE = 2.0**-900


@dataclass(frozen=True, eq=False, kw_only=True)
class Scores:
    """``Forest``'s arrays about scores, and what ``features.links.decode`` needs to undo them."""

    biases: NDArray[np.int64]
    groups: NDArray[np.int32] | None
    term_starts: NDArray[np.int64]
    term_outputs: NDArray[np.uint8]
    term_values: NDArray[np.int64]
    vote_shift: int | None
    about: dict[str, Any]


def quantise(source: Source, allow_loose_bound: bool) -> Scores:
    """Scale by a power of two and round, so that equal leaves, and opposite ones, stay so.

    Each tree then gives up its least leaf to the biases. Votes are left as they are, because a
    whole vote of exactly one unit can fold into its parent.
    """
    trees, spread = source.trees, Spread(source)
    floors = np.zeros_like(spread.lows) if source.voters else spread.lows
    accuracy = Accuracy(source, spread)
    shifts = _choose_shifts(source, spread, floors, accuracy)

    scales = np.ldexp(1.0, shifts)
    tree_scales = scales[spread.margins]
    floors = np.rint(floors * tree_scales)
    owners = np.repeat(np.arange(len(trees.roots)), spread.leaf_counts)
    leaves, parts = np.nonzero(trees.leaves if source.voters else np.ones_like(trees.leaves, bool))
    places = owners[leaves], parts
    values = np.rint(trees.leaves[leaves, parts] * tree_scales[places]) - floors[places]
    counted = values > 0
    terms = np.zeros(len(trees.children) + 1, np.int64)
    terms[1:][~trees.is_split] = np.bincount(leaves[counted], minlength=len(trees.leaves))

    constants = np.rint(source.base * scales) + spread.total(floors)
    scales = scales * (source.voters or 1)
    if source.is_binary:
        fence = FENCES[source.link] * scales[0] - source.tie_goes_second
        constants, scales = np.array([fence, constants[0]]), scales.repeat(2)
    # Only differences decide a label, and a regressor's outputs are never compared.
    offsets = constants if source.labels is None else np.full_like(constants, constants.min())
    about = {"link": source.link, "scales": scales.tolist(), "offsets": offsets.tolist()}
    return Scores(
        biases=(constants - offsets).astype(np.int64),
        groups=None if trees.margins is None else trees.margins + np.int32(source.is_binary),
        term_starts=np.cumsum(terms),
        term_outputs=(spread.margins[places][counted] + source.is_binary).astype(np.uint8),
        term_values=values[counted].astype(np.int64),
        vote_shift=int(shifts[0]) if source.voters and shifts[0] < VALUE_BITS else None,
        about=about | {"binary": source.is_binary} | accuracy.statement(shifts, allow_loose_bound),
    )


def _choose_shifts(
    source: Source, spread: Spread, floors: NDArray[np.float64], accuracy: Accuracy
) -> NDArray[np.int64]:
    """Per margin, the power of two to scale it by. A classifier's margins share one."""
    reaches = spread.highs - floors
    largest = np.zeros(len(source.base))
    np.maximum.at(largest, spread.margins, reaches)
    totals = spread.total(reaches)
    if source.labels is not None:
        constants = source.base + spread.total(floors)
        least = constants.min()
        if source.is_binary:
            fence = FENCES[source.link] * (source.voters or 1)
            least, totals = min(least, fence), np.maximum(totals, fence - constants)
        totals[:] = (constants - least + totals).max()
        largest[:] = 1 if source.voters else largest.max()

    # Constants must stay whole numbers in float64, even if no leaf differs from another.
    exact = _room(52, spread.magnitudes if source.labels is None else spread.magnitudes.max())
    finest = np.minimum(_room(SCORE_BITS - 1, totals), exact)
    shifts = np.minimum(_room(VALUE_BITS, largest), finest)
    while (shifts < finest).any() and not accuracy.is_within(_GOAL, shifts):
        shifts = np.minimum(shifts + 1, finest)
    return shifts


def _room(bits: int, sizes: Any) -> NDArray[np.int64]:
    """The most that each size can be doubled and stay under ``2 ** bits``."""
    _, exponents = np.frexp(np.maximum(sizes * (1 + _HEADROOM), _NEGLIGIBLE))
    return np.asarray(bits - exponents, np.int64)
