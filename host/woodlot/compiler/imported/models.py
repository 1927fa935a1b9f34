"""Tell which library a model or a file comes from, and take a pipeline apart."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import ModelError
from ...features.conventions import Conventions
from ..files import read_model_file
from . import lgbm, xgb
from .scalers import SCALERS
from .source import Source

_LIBRARIES = ("sklearn", "xgboost", "lightgbm")
_SUPPORTED = (
    "woodlot takes scikit-learn's trees, random forests, extra trees and both kinds of gradient "
    "boosting, XGBoost and LightGBM"
)


def describe(model: Any) -> Source:
    """Describe a fitted model, or say why it cannot be compiled."""
    name = type(model).__name__
    library = _library(model, "predict")
    others = {_library(model, method) for method in ("predict_proba", "decision_function")}
    if library not in _LIBRARIES or not others <= {library, None}:
        raise ModelError(f"{name} is not supported, or has predictions of its own: {_SUPPORTED}")
    if library != "sklearn":
        if hasattr(model, "fit"):
            _check_fitted(model)
        return (xgb if library == "xgboost" else lgbm).describe_model(model)

    from sklearn.pipeline import Pipeline

    from .scikit import DESCRIBERS

    if isinstance(model, Pipeline):
        return _describe_pipeline(model)
    for classes, describer in DESCRIBERS.items():
        if isinstance(model, classes):
            _check_fitted(model)
            return describer(model)
    hint = ". Pass its best_estimator_" if hasattr(model, "best_estimator_") else ""
    raise ModelError(f"{name} is not supported: {_SUPPORTED}{hint}")


def _library(model: Any, method: str) -> str | None:
    """The package that defines a method. A subclass that overrides it may predict anything."""
    owners = (cls for cls in type(model).__mro__ if method in vars(cls))
    return next((cls.__module__.partition(".")[0] for cls in owners), None)


def _check_fitted(estimator: Any) -> None:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(estimator)
    except NotFittedError as error:
        raise ModelError(f"{type(estimator).__name__} is not fitted: call fit first") from error


def steps_of(step: Any) -> list[Any]:
    """The estimators of a pipeline, and of those nested in it, in order."""
    if hasattr(step, "steps"):
        return [inner for _, outer in step.steps for inner in steps_of(outer)]
    return [] if step is None or isinstance(step, str) else [step]


def _describe_pipeline(pipeline: Any) -> Source:
    from sklearn import preprocessing

    from .scikit import feature_names

    *scalers, model = steps_of(pipeline) or [None]
    for scaler in scalers:
        if type(scaler) not in [getattr(preprocessing, name) for name in SCALERS]:
            raise ModelError(
                f"the pipeline has a {type(scaler).__name__}; "
                f"before the model it may have only {', '.join(SCALERS)}"
            )
        _check_fitted(scaler)
    source = describe(model)
    if not scalers:
        return source
    if any(scaler.n_features_in_ != source.width for scaler in scalers):
        raise ModelError("the pipeline's steps were fitted on different numbers of features")
    if source.conventions.vocabularies:
        raise ModelError("the pipeline scales columns that its model takes as named categories")
    return replace(
        source,
        name=f"{source.name} after {', '.join(type(scaler).__name__ for scaler in scalers)}",
        names=feature_names(scalers[0]),
        scalers=tuple(scalers),
        conventions=Conventions(absent="refused", refuses_halves=True),
    )


def describe_file(path: Path) -> Source:
    """Describe a model that XGBoost or LightGBM saved, whatever its file is called."""
    raw = read_model_file(path).lstrip()
    if raw.startswith(b"{"):
        return xgb.describe_saved(raw, "XGBoost file")
    if raw.startswith((b"tree\n", b"tree\r\n")):
        return lgbm.describe_saved(raw.decode(errors="replace"), "LightGBM file")
    raise ModelError(
        f"{path} is not a model: expected XGBoost's JSON or UBJSON, LightGBM's text, or a pickle. "
        "XGBoost's old binary format must be saved again as JSON"
    )
