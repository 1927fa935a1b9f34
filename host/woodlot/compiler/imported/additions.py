"""Round a regressor's leaves as XGBoost's float32 sum will, so that an exact sum matches it.

XGBoost adds the leaves to the base one by one. Between two powers of two, float32 numbers are one
*step* apart. While the sum stays there, an addition moves it by the leaf rounded to that step,
whatever the other trees have said. Only a *tie*, a leaf halfway between steps, depends on them.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .bounds import BASE_ROUNDINGS, Floats, Spread
from .exclusion import exclusive_sets
from .source import Residues, Source


def round_as_added(source: Source) -> Source:
    """The model with its leaves rounded, in every tree whose step is the same for all rows."""
    # A classifier's equal leaves must stay equal in all trees, for ties between its labels.
    if source.sums_in is not np.float32 or source.weights_leaves or source.labels is not None:
        return source
    trees, spread = source.trees, Spread(source)
    tree_steps = np.empty_like(spread.lows)
    for margin, base in enumerate(source.base):
        own = spread.margins == margin
        # Behind a link, XGBoost's base may differ from ours in its last bits.
        doubt = BASE_ROUNDINGS * np.spacing(np.float32(abs(base))) * (source.link != "identity")
        tree_steps[own] = _steps(
            np.append(base - doubt, spread.lows[own]), np.append(base + doubt, spread.highs[own])
        )
    steps = tree_steps.repeat(spread.leaf_counts, axis=0)
    rounded = np.rint(trees.leaves / steps) * steps
    is_tie = np.abs(rounded - trees.leaves) == steps / 2
    leaves = np.where(np.isnan(steps) | is_tie, trees.leaves, rounded)
    alone = np.logical_or.reduceat(is_tie, trees.first_leaves) * tree_steps / 2
    residues = Residues(alone, _together(source, spread, is_tie, alone))
    return replace(source, trees=replace(trees, leaves=leaves), residues=residues)


def _together(source: Source, spread: Spread, is_tie: NDArray[np.bool_], alone: Floats) -> Floats:
    """Of ties that exclude each other, count only the worst."""
    leaves, columns = np.nonzero(is_tie)
    owners = np.searchsorted(source.trees.first_leaves, leaves, "right") - 1
    margins, together = spread.margins[owners, columns], alone * 0
    for margin in np.unique(margins):
        own = margins == margin
        sets = exclusive_sets(source.trees, leaves[own], owners[own])
        np.maximum.at(together, (sets, columns[own]), alone[owners[own], columns[own]])
    return together


def _steps(lows: Floats, highs: Floats) -> Floats:
    """Given the extremes of the base and then of each tree: each addition's step, or NaN."""
    # Rounding keeps numbers in order, so every row's sums lie between these.
    with np.errstate(over="ignore", invalid="ignore"):
        least, most = np.cumsum([lows, highs], axis=1, dtype=np.float32)
        finest = np.spacing(np.maximum(np.maximum(least, -most), 0))
        coarsest = np.spacing(np.maximum(-least, most))
    # The sum so far must be a whole number of the new steps.
    is_fixed = (finest[1:] == coarsest[1:]) & (finest[:-1] >= coarsest[1:])
    return np.where(is_fixed, coarsest[1:], np.nan).astype(np.float64)
