"""Describe scikit-learn's trees, forests and boosters."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import treelite.sklearn
from numpy.typing import NDArray
from sklearn import ensemble, tree
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils import get_tags

from ...errors import ModelError
from ...features.conventions import Conventions, Vocabulary
from .categories import lower_sets
from .floats import before
from .source import Source, check_size
from .trees import Trees, gather, treelite_errors

_FORESTS = (
    tree.DecisionTreeClassifier,
    tree.DecisionTreeRegressor,
    tree.ExtraTreeClassifier,
    tree.ExtraTreeRegressor,
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
#: By the class of a loss's link: ours, and what margins are multiplied by before it.
_LINKS = {
    "IdentityLink": ("identity", 1),
    "LogLink": ("exp", 1),
    "LogitLink": ("sigmoid", 1),
    "HalfLogitLink": ("sigmoid", 2),
    "MultinomialLogit": ("softmax", 1),
}


def feature_names(model: Any) -> list[str] | None:
    """The names of the columns that an estimator was fitted on, if they had any."""
    names = getattr(model, "feature_names_in_", None)
    return None if names is None else [str(name) for name in names]


def _common(model: Any) -> dict[str, Any]:
    return {
        "name": f"scikit-learn {type(model).__name__}",
        "width": model.n_features_in_,
        "names": feature_names(model),
        "labels": model.classes_ if is_classifier(model) else None,
    }


def _members(forest: Any) -> list[Any]:
    return list(getattr(forest, "estimators_", [forest]))


def _gather(model: Any, members: Sequence[Any], margins: int) -> Trees:
    """Trees of any estimator, shown to treelite as a plain forest so that it adds nothing."""
    name = type(model).__name__
    check_size(name, trees=len(members), outputs=margins)
    first = members[0]
    if is_classifier(first):
        forest = ensemble.RandomForestClassifier(len(members))
        forest.n_classes_ = first.n_classes_
    else:
        forest = ensemble.RandomForestRegressor(len(members))
    forest.estimators_, forest.n_outputs_ = members, first.n_outputs_
    forest.n_features_in_ = model.n_features_in_
    with treelite_errors(name):
        trees, _ = gather(treelite.sklearn.import_model(forest))
    if is_classifier(first) and trees.leaves.min() < 0:
        raise ModelError(f"{name} has negative probabilities: train it without negative weights")
    return trees


def _forest(model: Any) -> Source:
    members, voters = _members(model), None
    if not is_classifier(model):
        margins = model.n_outputs_
        trees = _gather(model, members, margins)
        trees = replace(trees, leaves=trees.leaves / len(members))
    elif model.n_outputs_ > 1:
        raise ModelError(f"{type(model).__name__} predicts several labels a row; only one is taken")
    else:
        margins, voters = len(model.classes_), len(members)
        trees = _gather(model, members, margins)
        if margins <= 2:
            margins = 1
            trees = replace(trees, leaves=trees.leaves[:, -1:], margins=np.zeros(voters, np.int32))
    return Source(
        **_common(model),
        trees=trees,
        base=np.zeros(margins),
        link="identity",
        voters=voters,
        compares_in=np.float32,
        refuses_missing=not get_tags(members[0]).input_tags.allow_nan,
    )


def _one_against_the_rest(model: Any) -> Source:
    if model.multilabel_:
        raise ModelError("OneVsRestClassifier predicts several labels a row; only one is taken")
    for forest in model.estimators_:
        if type(forest) not in _FORESTS or not is_classifier(forest):
            raise ModelError(
                f"OneVsRestClassifier wraps {type(forest).__name__}; "
                "it can wrap only scikit-learn's tree and forest classifiers"
            )
    if len(model.estimators_) == 1:
        return replace(_forest(model.estimators_[0]), **_common(model))
    members = [member for forest in model.estimators_ for member in _members(forest)]
    classes, voters = len(model.estimators_), len(_members(model.estimators_[0]))
    if any(len(_members(forest)) != voters for forest in model.estimators_):
        raise ModelError("the forests in a OneVsRestClassifier must have equally many trees")
    trees = _gather(model, members, classes)
    margins = np.arange(classes, dtype=np.int32).repeat(voters)
    return Source(
        **_common(model),
        trees=replace(trees, leaves=trees.leaves[:, 1:], margins=margins),
        base=np.zeros(classes),
        link="share_or_zero",
        voters=voters,
        compares_in=np.float32,
        refuses_missing=not get_tags(members[0]).input_tags.allow_nan,
    )


def _link(model: Any) -> tuple[str, int]:
    name = type(model._loss.link).__name__
    if name not in _LINKS:
        raise ModelError(f"{type(model).__name__} has a loss with the unknown link {name}")
    return _LINKS[name]


def _gradient_boosting(model: Any) -> Source:
    init = model.init_
    is_constant = type(init) in (DummyClassifier, DummyRegressor) and init.strategy != "stratified"
    if init != "zero" and not is_constant:
        raise ModelError(
            f"{type(model).__name__} starts from init={init!r}; only a constant start is taken"
        )
    rounds, margins = model.estimators_.shape
    trees = _gather(model, list(model.estimators_.ravel()), margins)
    link, slope = _link(model)
    return Source(
        **_common(model),
        trees=replace(
            trees,
            leaves=trees.leaves * model.learning_rate * slope,
            margins=np.tile(np.arange(margins, dtype=np.int32), rounds),
        ),
        base=model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0] * slope,
        link=link,
        tie_goes_second=True,
        compares_in=np.float32,
        refuses_missing=True,
    )


def _histogram_boosting(model: Any) -> Source:
    name, margins = type(model).__name__, model.n_trees_per_iteration_
    check_size(name, trees=model.n_iter_ * margins, outputs=margins)
    if is_classifier(model) and len(model.classes_) < 2:
        raise ModelError(f"{name} was fitted on one class only")
    # treelite would cut categories to integers, so it is shown the model behind its encoder.
    bare = copy(model)
    bare._preprocessor, bare.loss = None, "squared_error"
    with treelite_errors(name):
        trees, sets = gather(treelite.sklearn.import_model(bare))
    known, vocabularies = _categories(model)
    if known:
        # The encoder puts the categorical columns first.
        originals = np.argsort(~model.is_categorical_, kind="stable").astype(np.int32)
        trees = replace(trees, features=originals[trees.features])
        firsts = np.zeros(model.n_features_in_, np.int64)
        firsts[list(known)] = np.cumsum([0, *map(len, known.values())])[:-1]
        values = np.concatenate(list(known.values()))

        def limits(features: NDArray[Any], codes: NDArray[Any]) -> tuple[Any, Any]:
            categories = values[firsts[features] + codes]
            return before(categories, np.float64), categories

        trees = lower_sets(trees, sets, limits)
    link, slope = _link(model)
    return Source(
        **_common(model),
        trees=replace(trees, leaves=trees.leaves * slope),
        base=model._baseline_prediction.ravel() * slope,
        link=link,
        compares_in=np.float64,
        known=known,
        conventions=Conventions(vocabularies=vocabularies),
    )


def _categories(model: Any) -> tuple[dict[int, NDArray[np.float64]], list[Vocabulary]]:
    """The values that stand for each feature's categories: themselves, or else their codes."""
    known: dict[int, NDArray[np.float64]] = {}
    vocabularies: list[Vocabulary] = []
    if model.is_categorical_ is None:
        return known, vocabularies
    encoder = model._preprocessor.named_transformers_["encoder"]
    features = np.flatnonzero(model.is_categorical_).tolist()
    for feature, found in zip(features, encoder.categories_, strict=True):
        # NaN, the one value unequal to itself, is listed last but is no category.
        categories = [value for value in found.tolist() if value == value]
        if all(isinstance(value, int | float) and float(value) == value for value in categories):
            known[feature] = np.array(categories, np.float64)
        elif all(isinstance(value, str | None) for value in categories):
            known[feature] = np.arange(len(categories), dtype=np.float64)
            vocabularies.append(Vocabulary(feature=feature, categories=categories))
        else:
            raise ModelError(
                f"feature {feature} has categories such as {categories[-1]!r}; "
                "only text and numbers that float64 holds exactly are taken"
            )
    return known, vocabularies


DESCRIBERS: dict[tuple[type, ...], Callable[[Any], Source]] = {
    _FORESTS: _forest,
    (OneVsRestClassifier,): _one_against_the_rest,
    (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor): _gradient_boosting,
    (
        ensemble.HistGradientBoostingClassifier,
        ensemble.HistGradientBoostingRegressor,
    ): _histogram_boosting,
}
