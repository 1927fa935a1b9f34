"""Compile a ``DeepForestClassifier``: all its trees in one forest, and the plan that runs them."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from woodlot_hw.format import methods, records
from woodlot_hw.format.image import Section
from woodlot_hw.format.methods import ROW_CODES, SHARE_BITS
from woodlot_hw.format.nodes import MAX_TREES, WORD_BYTES

from ...errors import ModelError
from ...features.powers import powers
from ...image import Image
from ...image.plans import MAX_LAYERS, regression_records
from ...learn import DeepForestClassifier
from ...learn.deep.regression import Regression
from ...learn.deep.thinning import least_words
from ...learn.deep.trees import Tree, whole_shares
from ..forest import NO_CHILD, Forest
from ..packer import pack
from .parts import check_flash, describe, ranks_among


def compile_deep_forest(model: DeepForestClassifier) -> Image:
    """The image computes the very integers that the estimator does."""
    trees = [tree for forest in model.forests_ for tree in forest]
    check_flash(model, WORD_BYTES * sum(map(least_words, trees)))
    classes, inputs = len(model.classes_), model.n_features_in_
    added = classes * len(model.layers_[0].weights)
    scanned = classes * sum(len(scan.windows) * len(scan.forests) for scan in model.scans_)
    # The firmware keeps a layer's levels, and the sum of the earlier ones, beside the row.
    memory = inputs + scanned + 3 * added
    for what, number, limit, remedy in (
        ("codes of memory", memory, ROW_CODES, "use fewer features or windows"),
        ("trees", len(trees), MAX_TREES, "lower n_estimators"),
        ("layers", len(model.layers_), MAX_LAYERS, "lower max_layers"),
    ):
        if number > limit:
            raise ModelError(f"the model needs {number:,} {what}; the limit is {limit:,}: {remedy}")
    sections = {
        Section.RANKS: bytes(ranks_among(model.edges_)),
        Section.METHOD: b"".join(_plan(model)),
    }
    forest = _forest(trees, inputs + scanned + added, classes)
    about = describe(model, link="share")
    return pack(forest, about=about, sections=sections, method=(inputs, classes))


def _plan(model: DeepForestClassifier) -> Iterator[bytes]:
    counts = [len(forest) for forest in model.forests_]
    groups = ({"first": sum(counts[:n]), "count": count} for n, count in enumerate(counts))
    yield records.pack(
        methods.DeepPlan,
        method=methods.Method.DEEP_FOREST,
        scans=len(model.scans_),
        layers=len(model.layers_),
        logistic=int(model.layers_[0].regression is not None),
        differences=int(model.differences_),
    )
    yield powers().tobytes()
    for scan in model.scans_:
        forests, (positions, size) = list(islice(groups, len(scan.forests))), scan.windows.shape
        yield records.pack(methods.Scan, forests=forests, positions=positions, size=size)
        yield scan.windows.astype("<u2").tobytes()
    for layer in model.layers_:
        fields, regression = ({}, b"") if layer.regression is None else _records(layer.regression)
        yield records.pack(
            methods.Layer,
            forests=list(islice(groups, len(layer.forests))),
            weights=layer.whole_weights.tolist(),
            **fields,
        )
        yield regression


def _records(regression: Regression) -> tuple[dict[str, int], bytes]:
    """A layer's fields about its regression, and a record for each class."""
    classes, columns = regression.weights.shape
    table = np.zeros(classes, regression_records(columns))
    table["bias"], table["weights"] = regression.biases, regression.weights
    return {"columns": columns, "shift": regression.shift}, table.tobytes()


def _forest(trees: list[Tree], columns: int, classes: int) -> Forest:
    sizes = np.array([len(tree.nodes) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    nodes = np.concatenate([tree.nodes for tree in trees])
    children = (nodes["left"] + roots.repeat(sizes))[:, np.newaxis] + [0, 1]
    children[np.concatenate([tree.is_leaf for tree in trees])] = NO_CHILD
    terms = np.concatenate([np.diff(tree.term_starts) for tree in trees])
    shares = np.concatenate([tree.term_shares for tree in trees])
    return Forest(
        inputs=columns,
        biases=np.zeros(classes, np.int64),
        roots=roots.astype(np.int32),
        groups=None,
        columns=nodes["column"],
        thresholds=nodes["threshold"],
        children=children.astype(np.int32),
        heat=np.concatenate([tree.heat for tree in trees]),
        term_starts=np.concatenate([[0], np.cumsum(terms)]),
        term_outputs=np.concatenate([tree.term_classes for tree in trees]),
        term_values=whole_shares(shares).astype(np.int64),
        vote_shift=SHARE_BITS,
    )
