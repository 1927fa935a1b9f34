"""``PathNodeForestRegressor``."""

from bisect import bisect_right
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed
from numba import njit
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin, _fit_context
from sklearn.ensemble import RandomForestRegressor
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from woodlot_hw.format.methods import PathNode, Span
from woodlot_hw.format.nodes import WORD_BYTES
from woodlot_hw.format.ranks import COLUMN_EDGES
from woodlot_hw.format.records import size_of
from woodlot_hw.progress import progress

from ..errors import DataError, ModelError
from ..features.paths import ancestors, stopping_nodes
from .sizes import EDGE_BYTES, overhead_bytes

Rows = NDArray[np.float32]
Floats = NDArray[np.float64]

_FOREST_SETTINGS = (
    *("n_estimators", "max_depth", "min_samples_split", "min_samples_leaf", "max_features"),
    *("max_leaf_nodes", "n_jobs", "random_state"),
)
_MOST_VALIDATION_ROWS = 10_000
#: Above this, not every K is tried.
_EVERY_K = 16
#: The weight of a node with no variance. It halves where the variance is a tenth of the targets'.
_FULL_CONFIDENCE = 65535
_HALVING_SHARE = 0.1
#: A leaf and a split, and at worst a jump to that split.
_WORDS_PER_LEAF = 3
_COUNT = Interval(Integral, 1, None, closed="left")


class Paths(NamedTuple):
    """What a tree keeps for each of its nodes."""

    #: (nodes, 2): the parent and the leap.
    links: NDArray[np.int32]
    #: (nodes, 2, features): the least and the greatest value among its training rows.
    ranges: Rows
    means: Floats
    #: Whole numbers, so that a device can use the very same.
    weights: NDArray[np.uint16]


class PathNodeForestRegressor(RegressorMixin, BaseEstimator):
    """Guo and Li's regression forest, whose trees stop where a row is unlike their training rows.

    A row stops at the first node where it lies outside the training rows' range in at least ``k``
    features, and the tree answers with that node's mean.

    Parameters
    ----------
    k
        Above the number of features no row stops early, and the predictions are exactly
        scikit-learn's. ``"auto"`` takes the value with the least error on the validation rows
        given to ``fit``, or else on out-of-bag rows.
    weighted
        Weight each tree's answer by a confidence that falls with its node's variance. A leaf of
        one row has none, so this is of use with ``min_samples_leaf`` above one.
    max_bytes
        Limit the leaves of each tree, so that the image takes at most this many bytes.

    The other parameters mean what they do in ``RandomForestRegressor``.

    Attributes
    ----------
    k_, validation_errors_
        The K in use and, if it was chosen, the mean squared error of each that was tried.
    forest_, paths_
        The plain forest, and what is kept beside each of its trees.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **{name: RandomForestRegressor._parameter_constraints[name] for name in _FOREST_SETTINGS},
        "k": [_COUNT, StrOptions({"auto"})],
        "weighted": ["boolean"],
        "max_bytes": [_COUNT, None],
    }

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        k: int | str = "auto",
        weighted: bool = False,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        max_bytes: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.k = k
        self.weighted = weighted
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.max_bytes = max_bytes
        self.n_jobs = n_jobs
        self.random_state = random_state

    @_fit_context(prefer_skip_nested_validation=True)
    def fit(self, X: Any, y: Any, *, X_val: Any = None, y_val: Any = None) -> Self:
        """Learn from (samples, features) rows. ``X_val`` and ``y_val`` only choose K."""
        # A fit that fails must not leave the earlier trees with the new features.
        self.__dict__.pop("k_", None)
        if (X_val is None) != (y_val is None):
            raise DataError("give both X_val and y_val, or neither")
        form = {"dtype": np.float32, "order": "C", "y_numeric": True}
        X, y = validate_data(self, X, y, **form)
        y = y.astype(np.float64)
        if X_val is not None:
            X_val, y_val = validate_data(self, X_val, y_val, reset=False, **form)
        settings = {name: getattr(self, name) for name in _FOREST_SETTINGS}
        if self.max_bytes is not None and (leaves := self._leaves_within(X)) < len(X):
            settings["max_leaf_nodes"] = min(leaves, self.max_leaf_nodes or leaves)
        with progress("Growing a forest"):
            self.forest_ = RandomForestRegressor(**settings).fit(X, y)

        bags = [
            np.bincount(rows, minlength=len(X)) > 0 for rows in self.forest_.estimators_samples_
        ]
        halving = _HALVING_SHARE * y.var() if self.weighted else 0
        self.paths_: list[Paths] = Parallel(self.n_jobs, prefer="threads")(
            delayed(_survey)(member.tree_, X, bag, halving)
            for member, bag in zip(self.forest_.estimators_, bags, strict=True)
        )
        self.validation_errors_ = {}
        if self.k == "auto" and X_val is not None:
            self.validation_errors_ = self._errors(X_val, y_val, [slice(None)] * len(bags))
        elif self.k == "auto":
            some = slice(None, None, -(-len(X) // _MOST_VALIDATION_ROWS))
            self.validation_errors_ = self._errors(X[some], y[some], [~bag[some] for bag in bags])
        errors = self.validation_errors_
        # A tie goes to the greater K, which is nearer the plain forest.
        self.k_ = min(errors, key=lambda k: (errors[k], -k)) if errors else int(self.k)
        return self

    def predict(self, X: Any) -> Floats:
        """The mean, over the trees, of the nodes at which each row stops."""
        check_is_fitted(self, "k_")
        X = validate_data(self, X, dtype=np.float32, order="C", reset=False)
        totals, weights = self._sums(X, [self.k_], [slice(None)] * len(self.paths_))
        return totals[0] / weights[0]

    def _sums(self, X: Rows, ks: list[int], subsets: list[Any]) -> tuple[Floats, Floats]:
        """Per K and row, the weighted means and the weights of the trees whose subset it is in."""

        def answer(tree: Any, paths: Paths, rows: Rows) -> tuple[Floats, NDArray[np.uint16]]:
            leaves = tree.apply(rows)
            nodes = np.array(
                [stopping_nodes(rows, leaves, paths.links, paths.ranges, k) for k in ks]
            )
            return paths.means[nodes], paths.weights[nodes]

        totals, weights = np.zeros((2, len(ks), len(X)))
        answers = Parallel(self.n_jobs, prefer="threads", return_as="generator")(
            delayed(answer)(member.tree_, paths, X[subset])
            for member, paths, subset in zip(self.forest_, self.paths_, subsets, strict=True)
        )
        for subset, (means, confidences) in zip(subsets, answers, strict=True):
            totals[:, subset] += means * confidences
            weights[:, subset] += confidences
        return totals, weights

    def _errors(self, X: Rows, y: Floats, subsets: list[Any]) -> dict[int, float]:
        """The mean squared error of every small K and of a few larger ones."""
        never = X.shape[1] + 1
        few = min(never, _EVERY_K)
        ks = sorted({*range(1, few), *np.geomspace(few, never, 8).round().astype(int).tolist()})
        totals, weights = self._sums(X, ks, subsets)
        judged = weights[0] > 0
        misses = totals[:, judged] / weights[:, judged] - y[judged]
        errors = (misses**2).sum(axis=1) / max(judged.sum(), 1)
        return dict(zip(ks, errors.tolist(), strict=True))

    def _leaves_within(self, X: Rows) -> int:
        """The most leaves a tree for which the image is sure to fit ``max_bytes``."""
        distinct = np.array([len(np.unique(column)) for column in X.T])

        def size(leaves_a_tree: int) -> int:
            leaves = self.n_estimators * leaves_a_tree
            # A split adds an edge to one feature, and a leaf adds up to two to every feature.
            ends = 2 * np.minimum(distinct, leaves)
            edges = int(ends.sum()) + leaves
            columns = X.shape[1] + edges // COLUMN_EDGES
            node = size_of(PathNode) + size_of(Span) * columns
            trees = leaves * (2 * node + _WORDS_PER_LEAF * WORD_BYTES)
            return overhead_bytes(self) + edges * EDGE_BYTES + trees

        assert self.max_bytes is not None
        leaves = bisect_right(range(1, len(X) + 2), self.max_bytes, key=size)
        if leaves < 2:
            raise ModelError(
                f"{self.n_estimators} trees of two leaves may take {size(2):,} bytes, which exceeds"
                f" max_bytes={self.max_bytes:,}: lower n_estimators"
            )
        return leaves


def _survey(tree: Any, X: Rows, bag: NDArray[np.bool_], halving: float) -> Paths:
    """``halving`` is the variance at which a node's weight halves, or zero for equal weights."""
    links = ancestors(*map(np.ascontiguousarray, (tree.children_left, tree.children_right)))
    rows = X[bag]
    weights = np.ones(len(links))
    if halving:
        weights = np.ceil(_FULL_CONFIDENCE / (1 + np.maximum(tree.impurity, 0) / halving))
    ranges = _ranges(rows, tree.apply(rows), links)
    return Paths(links, ranges, tree.value.ravel().copy(), weights.astype(np.uint16))


@njit(cache=True, nogil=True)
def _ranges(rows: Rows, leaves: NDArray[np.intp], links: NDArray[np.int32]) -> Rows:
    ranges = np.empty((len(links), 2, rows.shape[1]), np.float32)
    ranges[:, 0], ranges[:, 1] = np.inf, -np.inf
    for row, leaf in enumerate(leaves):
        _widen(ranges[leaf], rows[row], rows[row])
    for node in range(len(links) - 1, 0, -1):
        _widen(ranges[links[node, 0]], ranges[node, 0], ranges[node, 1])
    return ranges


@njit(cache=True, inline="always")
def _widen(own: Rows, lows: Rows, highs: Rows) -> None:
    for column in range(len(lows)):
        own[0, column] = min(own[0, column], lows[column])
        own[1, column] = max(own[1, column], highs[column])
