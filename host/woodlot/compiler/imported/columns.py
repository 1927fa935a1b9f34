"""Turn thresholds into ranks, so that comparing 16-bit codes is exact at any scale."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.nodes import MAX_COLUMNS, PlainColumn
from woodlot_hw.format.ranks import COLUMN_EDGES, NO_RANK
from woodlot_hw.format.records import join

from ...errors import ModelError
from ...features.ranks import TABLE, Ranks, columns_needed
from .floats import before, round_down
from .scalers import unscale
from .source import Source


class Columns(NamedTuple):
    """The rank tables, and ``Forest``'s arrays that refer to them."""

    ranks: Ranks
    columns: NDArray[np.uint16]
    thresholds: NDArray[np.uint16]


def assign_columns(source: Source) -> Columns:
    """Give every feature that is tested a table of edges, and every split its place in one."""
    trees = source.trees
    splits = np.flatnonzero(trees.is_split)
    tested = trees.features[splits]
    if np.isnan(trees.edges[splits]).any() or (tested < 0).any() or (tested >= source.width).any():
        raise ModelError(f"{source.name} is damaged: a split has no threshold or no such feature")
    # A model with no split at all still needs one input to start a sample.
    used = np.unique(tested) if len(splits) else np.zeros(1, np.int32)
    features, edges, places = _distinct(source, used, tested, trees.edges[splits])

    tables = np.zeros(len(used), TABLE)
    firsts = np.searchsorted(features, used)
    tables["feature"] = used
    tables["edges"] = np.diff(firsts, append=len(edges))
    tables["missing_rank"] = NO_RANK
    for table, first in zip(tables, firsts, strict=True):
        feature, own = int(table["feature"]), edges[first : first + table["edges"]]
        if feature in source.missing:
            table["missing_rank"] = np.searchsorted(own, source.missing[feature][1])
        if feature in source.known:
            table["paired"] = 1
            if np.isfinite(own).sum() != 2 * len(source.known[feature]):
                raise ModelError(f"feature {feature} has categories too close to tell apart")

    widths = columns_needed(tables["edges"])
    if widths.sum() > MAX_COLUMNS:
        raise ModelError(
            f"{source.name} tests {len(used):,} features, which take {widths.sum():,} columns; "
            f"the limit is {MAX_COLUMNS:,}"
        )
    owners = np.searchsorted(used, tested)
    part, threshold = np.divmod(places - firsts[owners], COLUMN_EDGES)
    columns, thresholds = np.zeros((2, len(trees.children)), np.uint16)
    index = (np.cumsum(widths) - widths)[owners] + part
    columns[splits] = join(PlainColumn, index=index, missing_left=trees.missing_left[splits] * 1)
    thresholds[splits] = threshold

    singles, doubles = _raw_edges(source, features, edges)
    ranks = Ranks(
        features=source.width,
        tables=tables,
        singles=singles,
        doubles=doubles,
        refuses_missing=source.refuses_missing,
        conventions=source.conventions,
    )
    return Columns(ranks, columns, thresholds)


def _distinct(
    source: Source, used: NDArray[Any], tested: NDArray[Any], thresholds: NDArray[np.float64]
) -> tuple[NDArray[Any], NDArray[np.float64], NDArray[np.int64]]:
    """The distinct pairs of feature and edge, sorted, and each split's place among them."""
    all_features, all_edges = [tested], [round_down(thresholds, source.compares_in)]
    for feature in used.tolist():
        least, greatest = source.missing.get(feature) or (source.known.get(feature),) * 2
        if least is not None and greatest is not None:
            all_edges.append(np.hstack([before(least, source.compares_in), greatest]))
            all_features.append(np.full(len(all_edges[-1]), feature))
    # Adding zero makes -0.0 and 0.0 one edge.
    features, edges = np.concatenate(all_features), np.concatenate(all_edges) + 0.0
    order = np.lexsort((edges, features))
    features, edges = features[order], edges[order]
    is_new = np.ones(len(edges), bool)
    is_new[1:] = (features[1:] != features[:-1]) | (edges[1:] != edges[:-1])
    places = np.empty(len(edges), np.int64)
    places[order] = np.cumsum(is_new) - 1
    return features[is_new], edges[is_new], places[: len(tested)]


def _raw_edges(
    source: Source, features: NDArray[Any], edges: NDArray[np.float64]
) -> tuple[NDArray[np.float32], NDArray[np.float64] | None]:
    """The edges as the user's float32 and float64 values meet them."""
    if source.scalers:
        singles, doubles = (
            unscale(source.scalers, features, edges, given=given, compared=source.compares_in)
            for given in (np.float32, np.float64)
        )
        return singles, doubles
    singles = round_down(edges, np.float32).astype(np.float32)
    return singles, None if source.compares_in is np.float32 else edges
