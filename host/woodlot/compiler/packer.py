"""Pack a forest, its bounds and its front end into an image."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from woodlot_hw.format.image import Group, Needs, Outline, Section
from woodlot_hw.format.nodes import (
    LANES,
    MAX_COLUMNS,
    MAX_OUTPUTS,
    MAX_TREES,
    REACH_BITS,
    SCORE_BITS,
    TOTAL_REACH_BITS,
    VALUE_BITS,
)
from woodlot_hw.format.records import join

from ..errors import ModelError
from ..features.aligner_tables import to_tables
from ..features.alignment import Aligner
from ..image import Image, assemble
from .forest import NO_CHILD, Forest
from .graph import fold, walking_order
from .layout import LaneWriter, level_lanes
from .profile import profile


def pack(
    forest: Forest,
    *,
    about: Mapping[str, Any],
    aligner: Aligner | None = None,
    sections: Mapping[Section, bytes],
    method: tuple[int, int] | None = None,
) -> Image:
    """Make the image of a forest. ``sections`` say how its inputs become codes.

    If they include a method, ``method`` is its codes per sample and scores per answer. It names
    trees by their numbers, so they keep their order.
    """
    outputs, count = len(forest.biases), len(forest.roots)
    for what, number, limit in (
        ("input columns", forest.inputs, MAX_COLUMNS),
        ("classes or outputs", outputs, MAX_OUTPUTS),
        ("trees", count, MAX_TREES),
    ):
        if number > limit:
            raise ModelError(f"the model has {number:,} {what}; the limit is {limit:,}")

    roots = forest.roots.astype(np.int32)
    groups = np.zeros(count, np.int64) if forest.groups is None else forest.groups
    peaks, costs, decision_nodes = _survey(forest, roots)
    unit_shift, reaches = _choose_unit(peaks, groups, forest.vote_shift)
    # The bounds close soonest if the weightiest trees, and of those the quickest, go first.
    ranking = np.lexsort((costs, -reaches, groups))
    ends = np.searchsorted(groups[ranking], np.arange(outputs + 1))
    totals = np.bincount(groups, reaches, outputs).astype(np.int64)
    ceilings = forest.biases + ((totals[0] if forest.groups is None else totals) << unit_shift)
    if ceilings.max() >> SCORE_BITS:
        raise ModelError(f"the model's scores do not fit in {SCORE_BITS} bits")

    graph = fold(forest, unit_shift)
    order, starts = walking_order(roots, graph.near, graph.far)
    ranking = np.arange(count) if method else level_lanes(ranking, groups[ranking], np.diff(starts))
    trees = [order[starts[tree] : starts[tree + 1]] for tree in ranking]
    writer = LaneWriter(graph, forest.heat)
    lanes = [writer.write(trees[n::LANES], reaches[ranking[n::LANES]]) for n in range(LANES)]
    tables: dict[Section, ArrayLike] = {
        Section.OUTLINE: join(
            Outline,
            inputs=forest.inputs,
            outputs=outputs,
            shared=forest.groups is None,
            aligned=aligner is not None,
            unit_shift=unit_shift,
        ),
        Section.BIASES: forest.biases,
        Section.CEILINGS: ceilings,
        Section.GROUPS: join(Group, first=ends[:-1], count=np.diff(ends)),
        Section.LANES: np.cumsum([0] + [len(lane.words) for lane in lanes]),
        Section.NODES: np.concatenate([lane.words for lane in lanes]),
    }
    description = json.dumps(
        {**about, "profile": profile(lanes, count)}, sort_keys=True, separators=(",", ":")
    )
    needs = (Needs.ALIGNMENT if aligner else 0) | (Needs.METHOD if method else 0)
    inputs, answers = method or (forest.inputs, outputs)
    return assemble(
        tables | (to_tables(aligner) if aligner else {}),
        {**sections, Section.ABOUT: description.encode()},
        needs=int(needs),
        inputs=int(inputs),
        outputs=answers,
        trees=count,
        decision_nodes=decision_nodes,
    )


def _survey(
    forest: Forest, roots: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.float64], int]:
    """Each tree's greatest term and mean number of visits, and the number of splits in all."""
    left, right = (np.ascontiguousarray(side, np.int32) for side in forest.children.T)
    order, starts = walking_order(roots, left, right)
    node_peaks = np.zeros(len(left), np.int64)
    holders = np.flatnonzero(np.diff(forest.term_starts))
    node_peaks[holders] = np.maximum.reduceat(forest.term_values, forest.term_starts[holders])
    is_split = left[order] != NO_CHILD
    return (
        np.maximum.reduceat(node_peaks[order], starts[:-1]),
        np.add.reduceat(forest.heat[order] * is_split, starts[:-1], dtype=np.float64),
        int(is_split.sum()),
    )


def _choose_unit(
    peaks: NDArray[np.int64], groups: NDArray[Any], vote_shift: int | None
) -> tuple[int, NDArray[np.int64]]:
    """The unit (a vote if possible, else the finest that fits) and the reaches in it."""
    for shift in ([] if vote_shift is None else [vote_shift]) + list(range(VALUE_BITS)):
        reaches = np.maximum(-(-peaks >> shift), 1)
        if (
            shift < VALUE_BITS
            and reaches.max(initial=0) < 1 << REACH_BITS
            and np.bincount(groups, reaches, 1).max() < 1 << TOTAL_REACH_BITS
        ):
            return shift, reaches
    raise ModelError(f"the model's scores do not fit in {SCORE_BITS} bits")
