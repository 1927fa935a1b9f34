"""Gather the trees of a treelite model into one set of arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import treelite
from numpy.typing import NDArray

from ...errors import ModelError
from ..forest import NO_CHILD

_CATEGORY_TEST = 2  # treelite's TreeNodeType::kCategoricalTestNode


@dataclass(frozen=True, eq=False, kw_only=True)
class CategorySets:
    """The splits that ask whether a value is one of a set of categories."""

    nodes: NDArray[np.int64]
    #: Per split, whether the members of its set go right.
    members_right: NDArray[np.bool_]
    #: Per member, its split's place in ``nodes``, and its code. Sorted by both.
    owners: NDArray[np.int64]
    members: NDArray[np.int64]


@dataclass(frozen=True, eq=False, kw_only=True)
class Trees:
    """Nodes of all trees, as in ``Forest``. A value at most its node's edge goes left."""

    roots: NDArray[np.int32]
    children: NDArray[np.int32]
    features: NDArray[np.int32]
    edges: NDArray[np.float64]
    missing_left: NDArray[np.bool_]
    heat: NDArray[np.float32]
    #: A row per leaf, in the order of the nodes. One column, or one per margin.
    leaves: NDArray[np.float64]
    #: Per tree, its first row in ``leaves``.
    first_leaves: NDArray[np.int64]
    #: Per tree, the margin that its leaves' one column adds to; or None if they add to all.
    margins: NDArray[np.int32] | None

    @property
    def is_split(self) -> NDArray[np.bool_]:
        """Per node, whether it has children."""
        return np.asarray(self.children[:, 0] != NO_CHILD)


@contextmanager
def treelite_errors(name: str) -> Iterator[None]:
    """Report what treelite cannot read as a ``ModelError``."""
    try:
        yield
    except treelite.TreeliteError as error:
        # Its messages open with a time and a place in its C++ source.
        reason = str(error).strip().splitlines()[0].split(": ", 1)[-1]
        raise ModelError(f"cannot read {name}: {reason}") from error


def gather(model: treelite.Model, count: int | None = None) -> tuple[Trees, CategorySets]:
    """The first ``count`` trees. Their edges are still the library's own thresholds."""
    accessors = [model.get_tree_accessor(tree) for tree in range(model.num_tree)[:count]]
    header = model.get_header_accessor()

    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([accessor.get_field(name) for accessor in accessors])

    lefts = [accessor.get_field("cleft") for accessor in accessors]
    sizes = np.array([len(left) for left in lefts])
    roots = np.cumsum(sizes) - sizes
    children = np.column_stack([np.concatenate(lefts), joined("cright")])
    is_split = children[:, 0] != NO_CHILD
    if ((children < 1) | (children >= np.repeat(sizes, sizes)[:, None]))[is_split].any():
        raise ModelError("the model is damaged: a split has a child outside its tree")
    children[is_split] += np.repeat(roots, sizes)[is_split, None].astype(np.int32)

    parents = np.bincount(children[is_split].ravel(), minlength=len(children))
    if parents.max() > 1:
        raise ModelError("the model is damaged: a node has two parents")
    # XGBoost's pruner leaves the nodes that it cut off in place.
    alive = parents > 0
    alive[roots] = True
    places = (np.cumsum(alive) - 1).astype(np.int32)
    children[is_split] = places[children[is_split]]
    is_leaf = alive & ~is_split

    width = int(np.prod(np.asarray(header.get_field("leaf_vector_shape"))))
    margins = None
    if width > 1:
        leaves = joined("leaf_vector").reshape(-1, width)
        if len(leaves) > is_leaf.sum():
            leaves = leaves[alive[~is_split]]
    else:
        leaves = joined("leaf_vector")
        leaves = (leaves if len(leaves) else joined("leaf_value")[is_leaf])[:, None]
        margins = np.maximum(header.get_field("class_id"), header.get_field("target_id"))[:count]
    if not np.isfinite(leaves).all():
        raise ModelError("the model has a leaf that is infinite or NaN: its training diverged")

    trees = Trees(
        roots=places[roots],
        children=children[alive],
        features=joined("split_index")[alive],
        edges=joined("threshold")[alive].astype(np.float64),
        missing_left=joined("default_left")[alive].astype(bool),
        heat=np.concatenate(list(map(_heat, accessors, sizes)), dtype=np.float32)[alive],
        leaves=leaves.astype(np.float64, copy=False),
        first_leaves=(np.cumsum(is_leaf) - is_leaf)[roots],
        margins=margins,
    )
    return trees, _category_sets(accessors, roots, joined("node_type") == _CATEGORY_TEST, places)


def _heat(tree: Any, size: int) -> NDArray[np.float64]:
    """Per node, its share of the root's training weight. Weights may have been negative."""
    for name in ("sum_hess", "data_count"):
        weights = tree.get_field(name)
        if len(weights) and weights[0] > 0:
            return np.nan_to_num(weights / weights[0]).clip(0, 1)
    return np.ones(size)


def _category_sets(
    accessors: list[Any], roots: NDArray[Any], is_set: NDArray[np.bool_], places: NDArray[Any]
) -> CategorySets:
    nodes = np.flatnonzero(is_set)
    owners, members = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    members_right = np.zeros(len(is_set), bool)
    for tree in np.unique(np.searchsorted(roots, nodes, "right") - 1):
        field = accessors[tree].get_field
        counts = (field("category_list_end") - field("category_list_begin")).astype(np.int64)
        own = roots[tree] + np.arange(len(counts))
        members_right[own] = field("category_list_right_child")
        owners.append(np.repeat(np.searchsorted(nodes, own), counts))
        starts = field("category_list_begin").astype(np.int64) - (np.cumsum(counts) - counts)
        members.append(field("category_list")[np.repeat(starts, counts) + np.arange(counts.sum())])
    all_owners, all_members = np.concatenate(owners), np.concatenate(members, dtype=np.int64)
    order = np.lexsort((all_members, all_owners))
    return CategorySets(
        nodes=places[nodes].astype(np.int64),
        members_right=members_right[nodes],
        owners=all_owners[order],
        members=all_members[order],
    )
