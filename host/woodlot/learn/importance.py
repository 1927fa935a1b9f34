"""Which channels a fitted model relies on."""

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.gestures import GestureColumn
from woodlot_hw.format.records import pick

from .gestures import GestureForest
from .trees import NO_CHILD


def channel_importances(model: GestureForest) -> NDArray[np.float64]:
    """Per channel of the input, its share of the decisions made about the training recordings.

    Decisions about an alignment's cost make up the rest.
    """
    trees, sources = model.trees_, model.scaling_.sources
    decisions = model.heat_ * (trees.children[:, 0] != NO_CHILD)
    channels = pick(GestureColumn, "channel", trees.columns.astype(np.int64))
    totals = np.bincount(channels, decisions, len(sources))
    shares = np.zeros(model.n_features_in_)
    shares[sources] = totals[: len(sources)] / (totals.sum() or 1)
    return shares
