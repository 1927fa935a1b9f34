"""Models of every family that woodlot imports, and a check of an image against its source."""

import warnings
from functools import partial

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, tree
from sklearn.base import is_classifier
from xgboost import XGBClassifier, XGBRegressor

import woodlot

_FOREST = {"n_estimators": 6, "random_state": 0}
_HISTOGRAM = {"max_iter": 6, "min_samples_leaf": 2, "random_state": 0}
_XGBOOST = {**_FOREST, "n_jobs": 1}
_LIGHTGBM = {**_XGBOOST, "min_child_samples": 2, "min_data_in_bin": 1, "verbose": -1}

CLASSIFIERS = {
    "tree": partial(tree.DecisionTreeClassifier, random_state=0),
    "forest": partial(ensemble.RandomForestClassifier, **_FOREST),
    "extra": partial(ensemble.ExtraTreesClassifier, **_FOREST),
    "boosting": partial(ensemble.GradientBoostingClassifier, **_FOREST),
    "histogram": partial(ensemble.HistGradientBoostingClassifier, **_HISTOGRAM),
    "xgboost": partial(XGBClassifier, **_XGBOOST),
    "lightgbm": partial(LGBMClassifier, **_LIGHTGBM),
}
REGRESSORS = {
    "tree": partial(tree.DecisionTreeRegressor, random_state=0),
    "forest": partial(ensemble.RandomForestRegressor, **_FOREST),
    "extra": partial(ensemble.ExtraTreesRegressor, **_FOREST),
    "boosting": partial(ensemble.GradientBoostingRegressor, **_FOREST),
    "histogram": partial(ensemble.HistGradientBoostingRegressor, **_HISTOGRAM),
    "xgboost": partial(XGBRegressor, **_XGBOOST),
    "lightgbm": partial(LGBMRegressor, **_LIGHTGBM),
}
FAMILIES = list(CLASSIFIERS)
TAKE_NAN = [family for family in FAMILIES if family != "boosting"]
#: These also take infinities and categories.
HISTOGRAM_BASED = ["histogram", "xgboost", "lightgbm"]


def table(rows=200, features=4, classes=3, seed=0):
    """Rows, and noisy labels that follow them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    order = np.argsort(X[:, 0] + X[:, -1] ** 2 + rng.normal(size=rows) / 2)
    return X, np.argsort(order) * classes // rows


def golden(model, **options):
    """The golden model, holding a model's image."""
    device = woodlot.connect("golden")
    device.load(woodlot.compile(model, **options))
    return device


def neighbours(X):
    """The rows, and the rows moved by one float64 and one float32 step each way."""
    steps = [
        np.nextafter(X.astype(kind), kind(way))
        for kind in (np.float32, np.float64)
        for way in (-np.inf, np.inf)
    ]
    return np.vstack([X, X.astype(np.float32), *steps])


def assert_same(model, *inputs, device=None, ties_may_differ=False):
    """The image gives the model's labels, and its values to within the bound that it states."""
    device = device or golden(model)
    bound = device.image.about["error_bound"]
    for X in inputs:
        with warnings.catch_warnings(action="ignore"):
            expected = model.predict(X)
            probabilities = model.predict_proba(X) if is_classifier(model) else None
        if probabilities is None:
            np.testing.assert_allclose(device.predict(X), expected, rtol=0, atol=bound)
            assert device.predict(X).shape == expected.shape
            continue
        np.testing.assert_allclose(device.predict_proba(X), probabilities, rtol=0, atol=bound)
        assert bound <= 1e-5
        decided = np.ptp(np.sort(probabilities)[:, -2:], axis=1) >= bound * ties_may_differ
        np.testing.assert_array_equal(device.predict(X)[decided], expected[decided])
    return device
