"""Pack a Haar cascade into an image."""

import json

import numpy as np
from numpy.typing import ArrayLike, NDArray

from woodlot_hw.format.cascades import (
    FINE_BITS,
    LEAST_SHIFT,
    LOSS_BITS,
    MAX_FEATURES,
    Aperture,
    Detail,
    Shape,
    Table,
)
from woodlot_hw.format.image import Group, Needs, Outline, Section
from woodlot_hw.format.nodes import CODE_BITS, LANES, MAX_OUTPUTS, Jump
from woodlot_hw.format.records import join, pick

from ..errors import ModelError
from ..features.haar.cascade import END, Cascade, Quantised, quantise
from ..image import Image, assemble
from .forest import NO_CHILD, Forest
from .graph import Graph, fold, walking_order
from .layout import LaneWriter

#: No loss is worth this, so it can mark the leaves that are to fold into their splits.
_FOLDED = 1 << LOSS_BITS


def compile_cascade(cascade: Cascade) -> Image:
    """Make the image of a cascade."""
    model, stages = quantise(cascade), len(cascade.stages)
    if stages > MAX_OUTPUTS:
        raise ModelError(f"the cascade has {stages} stages; the limit is {MAX_OUTPUTS}")
    trees = np.searchsorted(model.roots, np.arange(len(model.shapes)), "right") - 1
    columns = _columns(trees % LANES)
    if columns.max() >= MAX_FEATURES:
        raise ModelError(
            f"the cascade has {len(columns):,} decision nodes; the limit is about {MAX_FEATURES:,}"
        )
    forest, votes = _forest(model, columns, np.searchsorted(model.ends, trees, "right"))
    graph = fold(forest, LOSS_BITS)
    order, starts = walking_order(forest.roots, graph.near, graph.far)
    writer, nodes = LaneWriter(graph, forest.heat), np.split(order, starts[1:-1])
    lanes = [_lane(nodes[lane::LANES], graph, writer) for lane in range(LANES)]

    shapes, details = np.zeros((2, columns.max() + 1), np.int64)
    shapes[columns], exponents = model.shapes, model.shifts - LEAST_SHIFT
    details[columns] = join(Detail, fine=model.thresholds, exponent=exponents, loss=votes)
    counts = np.diff(model.ends, prepend=0)
    tables: dict[Section, ArrayLike] = {
        Section.OUTLINE: join(Outline, inputs=1, outputs=stages),
        Section.BIASES: forest.biases,
        Section.CEILINGS: model.ceilings,
        Section.GROUPS: join(Group, first=model.ends - counts, count=counts),
        Section.LANES: np.cumsum([0, *map(len, lanes)]),
        Section.NODES: np.concatenate(lanes),
        Section(Table.APERTURE): join(
            Aperture,
            width=model.width,
            height=model.height,
            area=(model.width - 2) * (model.height - 2),
            last_stage=stages - 1,
            tilted=pick(Shape, "tilted", shapes).max(),
        ),
        Section(Table.CONTRAST): model.contrast,
        Section(Table.SHAPES): shapes,
        Section(Table.DETAILS): details,
        Section(Table.GOALS): _goals(model),
    }
    source = f"Haar cascade of {stages} stages, {model.width} x {model.height}"
    return assemble(
        tables,
        {Section.ABOUT: json.dumps({"kind": "cascade", "source": source}).encode()},
        needs=int(Needs.HAAR),
        inputs=1,
        outputs=stages,
        trees=len(model.roots),
        decision_nodes=len(columns),
    )


def _goals(model: Quantised) -> NDArray[np.int64]:
    """Per stage, how far below the worst its losses must be for a window to pass."""
    worsts = np.maximum.reduceat(model.losses.max(axis=1), model.roots)
    totals = np.diff(np.cumsum(worsts)[model.ends - 1], prepend=0)
    return np.maximum(totals - model.ceilings + 1, 0)


def _columns(lanes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Number the splits so that each one's remainder is its lane."""
    columns = np.empty_like(lanes)
    for lane in range(LANES):
        members = np.flatnonzero(lanes == lane)
        columns[members] = np.arange(len(members)) * LANES + lane
    return columns


def _forest(
    model: Quantised, columns: NDArray[np.int64], stages: NDArray[np.int64]
) -> tuple[Forest, NDArray[np.int64]]:
    """The splits, followed by two possible leaves for each; and the loss that each folds in."""
    count, splits = len(columns), np.arange(len(columns))
    greater = model.losses.argmax(axis=1)
    votes, values = model.losses[splits, greater], model.losses.copy()
    values[splits, greater] = np.where(votes, _FOLDED, 0)
    values = np.concatenate([np.zeros(count, np.int64), values.ravel()])
    leaves = count + np.arange(2 * count).reshape(-1, 2)
    children = np.where(model.children == END, leaves, model.children)
    forest = Forest(
        inputs=1,
        biases=np.zeros(len(model.ends), np.int64),
        roots=model.roots.astype(np.int32),
        groups=None,
        columns=np.resize(columns, 3 * count).astype(np.uint16),
        thresholds=np.resize(model.thresholds >> FINE_BITS & (1 << CODE_BITS) - 1, 3 * count),
        children=np.vstack([children, np.full_like(children, NO_CHILD, shape=(2 * count, 2))]),
        heat=np.ones(3 * count, np.float32),
        term_starts=np.cumsum([0, *(values != 0)]),
        term_outputs=np.concatenate([stages, stages.repeat(2)])[values != 0].astype(np.uint8),
        term_values=values[values != 0],
    )
    return forest, votes


def _lane(trees: list[NDArray[np.int32]], graph: Graph, writer: LaneWriter) -> NDArray[np.int64]:
    """A lane in whose directory each tree of one word stands whole."""
    rows = np.flatnonzero([len(tree) > 1 for tree in trees])
    words = writer.write([trees[row] for row in rows], np.zeros(len(rows), np.int64)).words
    jumps, body = np.split(words, [len(rows)])
    directory = graph.words[[tree[0] for tree in trees]]
    # Each jump must now also skip the one-word trees after it.
    passed = (len(trees) - rows) - (len(rows) - np.arange(len(rows)))
    directory[rows] = jumps + join(Jump, offset=passed)
    return np.concatenate([directory, body])
