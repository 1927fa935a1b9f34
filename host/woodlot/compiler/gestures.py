"""Compile a ``GestureForest``. Its trees already compare the hardware's integers."""

import numpy as np

from woodlot_hw.format.image import Section

from ..errors import ModelError
from ..image import Image
from ..learn import GestureForest
from .forest import Forest
from .packer import pack


def compile_gestures(model: GestureForest) -> Image:
    """The image of a fitted model. The same model always gives the same bytes."""
    if not hasattr(model, "trees_"):
        raise ModelError("this GestureForest is not fitted yet: call fit() before compiling it")
    about = {
        "kind": "gestures",
        "source": "GestureForest",
        "features": model.channel_names_,
        "labels": model.answers_.tolist(),
        "label_type": model.answers_.dtype.str,
        "link": "share",
        "error_bound": 0.0,
    }
    sections = {Section.SCALING: bytes(model.scaling_)}
    return pack(_forest(model), about=about, aligner=model.aligner_, sections=sections)


def _forest(model: GestureForest) -> Forest:
    trees = model.trees_
    voting = trees.votes > 0
    node_classes = np.repeat(trees.classes, np.diff(trees.roots, append=len(voting)))
    return Forest(
        inputs=model.scaling_.frames * len(model.scaling_.sources),
        biases=model.biases_,
        roots=trees.roots,
        groups=trees.classes,
        columns=trees.columns,
        thresholds=trees.thresholds,
        children=trees.children,
        heat=model.heat_.astype(np.float32),
        term_starts=np.concatenate([[0], np.cumsum(voting)]),
        term_outputs=node_classes[voting].astype(np.uint8),
        term_values=trees.votes[voting].astype(np.int64),
        vote_shift=0,
    )
