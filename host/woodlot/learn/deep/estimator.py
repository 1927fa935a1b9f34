"""``DeepForestClassifier``."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from joblib import Parallel
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, _fit_context
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from woodlot_hw.format.nodes import MAX_COLUMNS
from woodlot_hw.progress import progress

from ...errors import DataError, ModelError
from ...features.images import flat_images
from ...features.levels import Appendix, to_levels
from ...features.links import decode
from ..checks import check_size, encode_labels
from ..sizes import EDGE_BYTES, overhead_bytes
from .binning import bin_edges, to_codes
from .cascade import Layer, fit_layer
from .forests import Codes, Floats, Forest, Trainer, probability_levels
from .scanning import Scan, fit_scan, important_in_the_middle, place_windows, window_sizes
from .thinning import thin

#: The paper measures importance this many times.
_IMPORTANCE_FORESTS = 20
_COUNT = Interval(Integral, 1, None, closed="left")
_SEVERAL = Interval(Integral, 2, None, closed="left")


class DeepForestClassifier(ClassifierMixin, BaseEstimator):
    """Zhou and Gao's weighted deep forest: scanning, then layers of forests that feed each other.

    With ``reorder``, ``differences``, ``logistic`` and ``weighted`` all false, it is the original
    deep forest. Each feature is first binned into at most 256 codes.

    Parameters
    ----------
    n_estimators, cv
        Trees in each of a layer's four forests, and the folds. Every fold's trees are kept.
    min_layers, max_layers, n_iter_no_change
        Between the first two, growth stops after so many layers that did not raise the out-of-fold
        accuracy. Layers after the best are dropped.
    min_samples_split
        A node with fewer rows is a leaf.
    input_shape
        ``(length,)`` or ``(height, width)``, if a row is a sequence or an image. Its features then
        share their bins and are never reordered. Images may be given flat, or as a 3-D array.
    windows
        The sizes (for an image, the sides) to scan with; None for no scanning. ``"auto"`` takes a
        half and three quarters of an image's side, and a 4th, 8th and 16th of a sequence or of a
        table with at least 128 features.
    stride
        The step between windows. By default, half a window, or a quarter of an image's side.
    scan_estimators, max_windows
        Trees in each of a scan's two forests, and the most windows that they learn from.
    reorder
        Before scanning a table, move its most important features to the middle.
    differences
        Append a layer's probabilities less those of the earlier layers.
    logistic
        Give each layer a logistic regression.
    weighted
        Weight a layer's classifiers by the softmax of their accuracies.
    max_bytes
        Keep only as many trees as fit in an image of this size.
    n_jobs
        Threads, through joblib. The model does not depend on their number.

    Attributes
    ----------
    scans_, layers_
        The fitted stages.
    layer_accuracies_
        The out-of-fold accuracy of every layer that was grown, kept or not.
    order_
        The features in the order in which they are scanned.
    edges_
        Per feature, its bins: a value's code is the number of edges below it.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **{name: [_COUNT] for name in ("n_estimators", "scan_estimators", "max_windows")},
        **{name: [_COUNT] for name in ("min_layers", "max_layers", "n_iter_no_change")},
        **{name: [_SEVERAL] for name in ("cv", "min_samples_split")},
        **{name: [_COUNT, None] for name in ("stride", "max_bytes")},
        **{name: ["boolean"] for name in ("reorder", "differences", "logistic", "weighted")},
        "input_shape": ["array-like", None],
        "windows": [StrOptions({"auto"}), "array-like", None],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        cv: int = 5,
        min_layers: int = 1,
        max_layers: int = 8,
        n_iter_no_change: int = 1,
        min_samples_split: int = 4,
        input_shape: Sequence[int] | None = None,
        windows: Sequence[int] | str | None = "auto",
        stride: int | None = None,
        scan_estimators: int = 50,
        max_windows: int = 50_000,
        reorder: bool = True,
        differences: bool = True,
        logistic: bool = True,
        weighted: bool = True,
        max_bytes: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.cv = cv
        self.min_layers = min_layers
        self.max_layers = max_layers
        self.n_iter_no_change = n_iter_no_change
        self.min_samples_split = min_samples_split
        self.input_shape = input_shape
        self.windows = windows
        self.stride = stride
        self.scan_estimators = scan_estimators
        self.max_windows = max_windows
        self.reorder = reorder
        self.differences = differences
        self.logistic = logistic
        self.weighted = weighted
        self.max_bytes = max_bytes
        self.n_jobs = n_jobs
        self.random_state = random_state

    @_fit_context(prefer_skip_nested_validation=True)
    def fit(self, X: Any, y: Any) -> Self:
        """Learn from (samples, features) rows, or from images of ``input_shape``."""
        # A fit that fails must not leave the earlier trees with the new features.
        self.__dict__.pop("layers_", None)
        if self.min_layers > self.max_layers:
            raise ModelError(f"min_layers={self.min_layers} exceeds max_layers={self.max_layers}")
        X, y = validate_data(self, self._rows(X), y, dtype=np.float32, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, labels = encode_labels(y, len(y))
        check_size(len(self.classes_), 0)
        if X.shape[1] > MAX_COLUMNS:
            raise DataError(f"the rows have {X.shape[1]:,} features; the limit is {MAX_COLUMNS:,}")
        if self.input_shape is None:
            self.edges_ = [bin_edges(column) for column in X.T]
        else:
            self.edges_ = [bin_edges(X)] * X.shape[1]
        with (
            Parallel(self.n_jobs, require="sharedmem") as parallel,
            # The regression's rounding, and so every later layer, would vary with the core count.
            threadpool_limits(1, "blas"),
            progress("Growing a deep forest"),
        ):
            trainer = Trainer(
                classes=len(self.classes_),
                least_split=int(self.min_samples_split),
                chance=check_random_state(self.random_state),
                parallel=parallel,
            )
            self.layers_ = self._fit_within(trainer, to_codes(X, self.edges_), labels.astype("u1"))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The last layer's weighted probabilities, exactly as a device gives them."""
        check_is_fitted(self, "layers_")
        X = validate_data(self, self._rows(X), dtype=np.float32, reset=False)
        codes = to_codes(X, self.edges_)
        classes, appendix = len(self.classes_), Appendix(self.differences_)
        rows = base = np.hstack([codes, *(scan.transform(codes, classes) for scan in self.scans_)])
        for layer in self.layers_:
            shares = layer.transform(rows, classes)
            rows = np.hstack([base, appendix.after(to_levels(shares).reshape(len(base), -1))])
        return decode({"link": "share"}, self.layers_[-1].whole_weights @ shares)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def forests_(self) -> list[Forest]:
        """Every forest, in the order in which a prediction uses them."""
        stages: list[Scan | Layer] = [*self.scans_, *self.layers_]
        return [forest for stage in stages for forest in stage.forests]

    def _rows(self, X: Any) -> Any:
        return flat_images(X, () if self.input_shape is None else self.input_shape)

    def _fit_within(self, trainer: Trainer, codes: Codes, labels: Codes) -> list[Layer]:
        """Fit scans and layers, with ever smaller trees until they keep to ``max_bytes``."""
        while True:
            layers = self._fit_cascade(trainer, self._fit_scans(trainer, codes, labels), labels)
            tables = overhead_bytes(self) + EDGE_BYTES * sum(map(len, self.edges_))
            if self.max_bytes is None or thin(self.scans_, layers, tables, self.max_bytes):
                return layers
            if trainer.least_split > len(codes):
                raise ModelError(f"even the smallest trees exceed max_bytes={self.max_bytes:,}")
            trainer = replace(trainer, least_split=8 * trainer.least_split)

    def _fit_scans(self, trainer: Trainer, codes: Codes, labels: Codes) -> Codes:
        """Returns the rows of the first layer."""
        shape, sizes = window_sizes(codes.shape[1], self.input_shape, self.windows)
        self.order_ = np.arange(codes.shape[1])
        if sizes and self.reorder and self.input_shape is None:
            counts = {"forests": _IMPORTANCE_FORESTS, "trees": self.scan_estimators}
            self.order_ = important_in_the_middle(trainer.importances(codes, labels, **counts))
        self.scans_, parts = [], [codes]
        for size in sizes:
            stride = self.stride or max(min(shape) // 4 if len(shape) == 2 else size // 2, 1)
            windows = place_windows(self.order_.reshape(shape), [size] * len(shape), stride)
            scan, part = fit_scan(
                trainer, codes, labels, windows, self.scan_estimators, self.max_windows
            )
            self.scans_.append(scan)
            parts.append(part)
        rows = np.hstack(parts)
        if rows.shape[1] > 8 * MAX_COLUMNS:
            raise ModelError(f"scanning gives {rows.shape[1]:,} features: raise the stride")
        return rows

    def _fit_cascade(self, trainer: Trainer, base: Codes, labels: Codes) -> list[Layer]:
        self.differences_ = bool(self.differences)
        layers: list[Layer] = []
        rows, best, appendix = base, 0, Appendix(self.differences_)
        while len(layers) < min(self.max_layers, best + 1 + self.n_iter_no_change):
            layer, unseen = fit_layer(
                trainer,
                rows,
                labels,
                trees=self.n_estimators,
                cv=self.cv,
                logistic=self.logistic,
                weighted=self.weighted,
            )
            layers.append(layer)
            if len(layers) <= self.min_layers or layer.accuracy > layers[best].accuracy:
                best = len(layers) - 1
            if layer.accuracy == 1 and len(layers) >= self.min_layers:
                break
            levels = probability_levels(unseen).reshape(len(base), -1)
            rows = np.hstack([base, appendix.after(levels)])
        self.layer_accuracies_ = np.array([layer.accuracy for layer in layers])
        return layers[: best + 1]
