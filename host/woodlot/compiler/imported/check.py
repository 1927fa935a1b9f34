"""Compare an image's predictions with those of the library that trained the model."""

import json
import warnings
from copy import deepcopy
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import DataError, ModelError, ToolError
from ...features.links import LINKS


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """How an image compares with its source on some rows."""

    rows: int
    #: Rows with another label than the source's, and those of them that the source all but tied.
    differing_labels: int
    near_ties: int
    #: Of a probability or a value.
    largest_error: float
    rows_beyond_bound: int

    @property
    def holds(self) -> bool:
        """Whether the image keeps its promise on every row."""
        return self.differing_labels == self.near_ties and not self.rows_beyond_bound


def compare(model: Any, device: Any, X: Any) -> Agreement:
    """Run rows through a model, and through a device that holds its image."""
    about = device.image.about
    is_classifier = about["kind"] == "classifier"
    predictions = device.predict(X)
    ours = device.predict_proba(X) if is_classifier else predictions
    try:
        with warnings.catch_warnings(action="ignore"):
            values, labels = _ask(model, X, about)
    except (ValueError, TypeError) as error:
        reason = _first_line(error)
        raise DataError(f"{about['source']} itself refuses these rows: {reason}") from error
    errors = np.abs(ours - values.reshape(ours.shape))
    bounds = about["error_bound"]
    if "relative_error_bound" in about:
        bounds = np.minimum(bounds, about["relative_error_bound"] * ours)
    differs = is_tied = np.zeros(len(ours), bool)
    if is_classifier:
        differs = predictions != labels
        is_tied = np.ptp(np.sort(values)[:, -2:], axis=1) < about["error_bound"]
    return Agreement(
        rows=len(ours),
        differing_labels=int(differs.sum()),
        near_ties=int((differs & is_tied).sum()),
        largest_error=float(errors.max(initial=0)),
        rows_beyond_bound=int((~(errors <= bounds)).reshape(len(ours), -1).any(axis=1).sum()),
    )


def _ask(model: Any, X: Any, about: dict[str, Any]) -> tuple[NDArray[Any], Any]:
    """The library's probabilities and labels, or its values and None."""
    if hasattr(model, "fit"):
        if about["kind"] == "classifier":
            # A scaler with copy=False overwrites the rows that it is given.
            return model.predict_proba(deepcopy(X)), model.predict(X)
        return model.predict(X), None
    if not hasattr(model, "inplace_predict"):
        values = model.predict(X)
    elif about["link"] == "softmax":
        # With multi:softmax, XGBoost's own values are labels.
        values = LINKS["softmax"](model.inplace_predict(X, predict_type="margin").astype(float))
    else:
        values = model.inplace_predict(X)
    if about["kind"] != "classifier":
        return values, None
    probabilities = np.column_stack([1 - values, values]) if values.ndim == 1 else values
    return probabilities, probabilities.argmax(axis=1)


def load_natively(path: Path, source_name: str) -> Any:
    """A saved XGBoost or LightGBM model, in its own library and in the class that saved it."""
    package = source_name.split()[0].lower()
    try:
        library = import_module(package)
    except ImportError as error:
        raise ToolError(f"checking this model needs its library: pip install {package}") from error
    try:
        if package == "lightgbm":
            return library.Booster(model_str=path.read_text(encoding="utf-8"))
        return _load_xgboost(library, bytearray(path.read_bytes()))
    except Exception as error:  # Each library has exceptions of its own.
        raise ModelError(f"{package} itself cannot load {path}: {_first_line(error)}") from error


def _load_xgboost(xgboost: Any, raw: bytearray) -> Any:
    booster = xgboost.Booster(model_file=raw)
    wrapper = booster.attr("scikit_learn")
    if wrapper is None:
        return booster
    classes = {"classifier": xgboost.XGBClassifier, "ranker": xgboost.XGBRanker}
    model = classes.get(json.loads(wrapper).get("_estimator_type"), xgboost.XGBRegressor)()
    model.load_model(raw)
    return model


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
