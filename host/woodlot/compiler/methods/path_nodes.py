"""Compile a ``PathNodeForestRegressor``: trees that name their leaves, and each node's record."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.image import Group, Section
from woodlot_hw.format.methods import ROW_CODES, Method, PathNode, PathPlan, Span
from woodlot_hw.format.nodes import LANES, MISSING
from woodlot_hw.format.ranks import COLUMN_EDGES
from woodlot_hw.format.records import pack as pack_record
from woodlot_hw.format.records import size_of

from ...errors import ModelError
from ...features.ranks import columns_needed
from ...image import Image
from ...image.plans import path_records
from ...learn import PathNodeForestRegressor
from ..forest import NO_CHILD, Forest
from ..imported.floats import before, round_down
from ..packer import pack
from .parts import check_flash, describe, ranks_among

_MAX_COLUMNS = (2 * ROW_CODES - size_of(PathNode)) // size_of(Span)
_TOP_VALUE = (1 << 32) - 1


def compile_path_nodes(model: PathNodeForestRegressor) -> Image:
    """The image stops every row at the very nodes that the estimator does."""
    trees = [member.tree_ for member in model.forest_]
    sizes = np.array([tree.node_count for tree in trees])
    check_flash(model, int(sizes.sum()) * path_records(model.n_features_in_).itemsize)
    roots = np.cumsum(sizes) - sizes
    firsts = roots.repeat(sizes)[:, np.newaxis]
    links, ranges, means, weights = map(np.concatenate, zip(*model.paths_, strict=True))
    left, right, features, cuts = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("children_left", "children_right", "feature", "threshold")
    )
    edges, spans, columns, thresholds = _rank(ranges, features, cuts)
    if spans.shape[1] > _MAX_COLUMNS:
        raise ModelError(
            f"the model's features take {spans.shape[1]:,} columns; the limit is {_MAX_COLUMNS}"
        )

    least, scale = means.min(), _TOP_VALUE / (np.ptp(means) or 1)
    records = np.zeros(len(links), path_records(spans.shape[1]))
    records["parent"], records["leap"] = (links + firsts).T
    records["value"], records["weight"] = np.rint((means - least) * scale), weights
    records["spans"] = spans
    passes = [
        pack_record(Group, first=first, count=min(LANES, len(trees) - first))
        for first in range(0, len(trees), LANES)
    ]
    k = min(model.k_, spans.shape[1] + 1)
    plan = pack_record(
        PathPlan, method=Method.PATH_NODES, k=k, passes=len(passes), nodes=len(links)
    )

    is_leaf, numbers = left == NO_CHILD, np.arange(len(left))
    adds = is_leaf & (numbers > 0)
    shares = [tree.weighted_n_node_samples / tree.weighted_n_node_samples[0] for tree in trees]
    children = np.where(is_leaf[:, np.newaxis], NO_CHILD, np.column_stack([left, right]) + firsts)
    forest = Forest(
        inputs=spans.shape[1],
        biases=np.zeros(min(LANES, len(trees)), np.int64),
        roots=roots.astype(np.int32),
        groups=None,
        columns=columns,
        thresholds=thresholds,
        children=children.astype(np.int32),
        heat=np.concatenate(shares, dtype=np.float32),
        term_starts=np.concatenate([[0], np.cumsum(adds)]),
        term_outputs=(np.arange(len(trees)) % LANES).repeat(sizes)[adds].astype(np.uint8),
        term_values=numbers[adds],
    )
    # Each value is rounded and so is their mean; the estimator's own sum rounds once a tree.
    bound = 1 / scale + (len(trees) + 4) * np.finfo(float).eps * np.abs(means).max()
    about = describe(
        model, link="identity", scales=[scale], offsets=[least * scale], error_bound=bound
    )
    sections = {
        Section.RANKS: bytes(ranks_among(edges)),
        Section.METHOD: plan + b"".join(passes) + records.tobytes(),
    }
    return pack(forest, about=about, sections=sections, method=(forest.inputs, 1))


def _rank(
    ranges: NDArray[np.float32], features: NDArray[Any], cuts: NDArray[np.float64]
) -> tuple[list[NDArray[np.float32]], NDArray[np.uint16], NDArray[np.uint16], NDArray[np.uint16]]:
    """Each feature's edges; each node's (columns, 2) spans; each split's column and threshold.

    The ends of the ranges are edges too, which makes the stop rule exact. Where a feature takes
    several columns, each end is tested in just one, so a row misses the feature at most once.
    """
    nodes = np.arange(len(ranges))
    columns, thresholds = np.zeros((2, len(nodes)), np.uint16)
    all_edges, all_spans, first = [], [], 0
    for feature, (lows, highs) in enumerate(ranges.T):
        splits = np.flatnonzero(features == feature)
        tests = [before(lows, np.float32), highs, round_down(cuts[splits], np.float32)]
        edges, places = np.unique(np.concatenate(tests, dtype=np.float32) + 0, return_inverse=True)
        parts, codes = (
            np.split(side, [len(nodes), 2 * len(nodes)]) for side in np.divmod(places, COLUMN_EDGES)
        )
        width = int(columns_needed(np.array(len(edges))))
        spans = np.tile(np.array([0, MISSING], np.uint16), (len(nodes), width, 1))
        spans[nodes, parts[0], 0], spans[nodes, parts[1], 1] = codes[0] + 1, codes[1]
        columns[splits], thresholds[splits] = first + parts[2], codes[2]
        all_edges.append(edges)
        all_spans.append(spans)
        first += width
    return all_edges, np.concatenate(all_spans, axis=1), columns, thresholds
