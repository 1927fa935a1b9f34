"""Train a gesture model whose image fits a number of bytes."""

from typing import Any

from sklearn.base import clone

from ..errors import ModelError
from ..image import Image
from ..learn import GestureForest
from .gestures import compile_gestures

#: A model that fills this share of its room is good enough; so is any after this many tries.
_FULL = 0.9
_TRIES = 5
#: The shape of a small forest: a tree has about this many splits for each tree that there is.
_SPLITS_PER_TREE = 0.5


def fit_within(
    model: GestureForest, max_bytes: int, X: Any, y: Any, groups: Any = None
) -> tuple[GestureForest, Image]:
    """A fitted copy of ``model``, with fewer and smaller trees if need be, and its image.

    Raises ``ModelError``, naming the least size, if no model can fit.
    """

    def attempt(**settings: Any) -> tuple[GestureForest, Image]:
        fitted = clone(model).set_params(**settings).fit(X, y, groups)
        return fitted, compile_gestures(fitted)

    best = attempt(n_estimators=1, max_leaf_nodes=2)
    least = len(bytes(best[1]))
    if least > max_bytes:
        raise ModelError(
            f"no model of these classes and channels fits in {max_bytes:,} bytes: "
            f"the smallest takes {least:,}"
        )
    whole = attempt()
    size = len(bytes(whole[1]))
    if size <= max_bytes:
        return whole
    splits = whole[1].decision_nodes / whole[1].outline.outputs
    for _ in range(_TRIES):
        splits *= (1 + _FULL) / 2 * (max_bytes - least) / max(size - least, 1)
        trees = min(max(round((splits / _SPLITS_PER_TREE) ** 0.5), 1), model.n_estimators)
        leaves = min(max(round(splits / trees), 1) + 1, model.max_leaf_nodes or 1 << 20)
        smaller = attempt(n_estimators=trees, max_leaf_nodes=leaves)
        size = len(bytes(smaller[1]))
        if len(bytes(best[1])) < size <= max_bytes:
            best = smaller
            if size - least >= _FULL * (max_bytes - least):
                break
    return best
