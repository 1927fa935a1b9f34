"""What cannot be compiled exactly is refused, and the message says why."""

import pickle
import re
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from imported import CLASSIFIERS, FAMILIES, REGRESSORS, assert_same, golden, table
from sklearn import ensemble, preprocessing
from sklearn.linear_model import LinearRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

import woodlot

X, y = table()
SEVERAL_LABELS = np.column_stack([y == 0, y == 1]) * 1


class Contrary(ensemble.RandomForestClassifier):
    def predict(self, X):
        return 1 - super().predict(X)


class Eager(ensemble.GradientBoostingClassifier):
    def decision_function(self, X):
        return super().decision_function(X) + 1


def gradients(truth, guess):
    return guess - truth, np.ones_like(guess)


def too_many_trees():
    forest = CLASSIFIERS["forest"](n_estimators=1).fit(X, y)
    forest.estimators_ *= 32_769
    return forest


def with_leaf(value):
    model = CLASSIFIERS["boosting"]().fit(X, y)
    model.estimators_[0, 0].tree_.value[-1] = value
    return model


REFUSED = {
    "LinearRegression is not supported": lambda: LinearRegression().fit(X, y),
    "IsolationForest is not supported": lambda: ensemble.IsolationForest(n_estimators=2).fit(X),
    "AdaBoostClassifier is not supported": lambda: ensemble.AdaBoostClassifier(),
    "dict is not supported": dict,
    "Contrary .* predictions of its own": lambda: Contrary(2).fit(X, y),
    "Eager .* predictions of its own": lambda: Eager(n_estimators=2).fit(X, y),
    "negative probabilities": lambda: CLASSIFIERS["tree"](max_depth=2).fit(X, y, 1 + X[:, 1]),
    "has a Normalizer": lambda: make_pipeline(preprocessing.Normalizer(), CLASSIFIERS["tree"]()),
    "StandardScaler is not fitted": lambda: make_pipeline(
        preprocessing.StandardScaler(), CLASSIFIERS["tree"]()
    ),
    "wraps LGBMClassifier": lambda: OneVsRestClassifier(CLASSIFIERS["lightgbm"]()).fit(X, y),
    "init=LinearRegression": lambda: REGRESSORS["boosting"](init=LinearRegression()).fit(X, y),
    "Forest.* several labels": lambda: CLASSIFIERS["forest"]().fit(X, SEVERAL_LABELS),
    "XGB.* several labels": lambda: CLASSIFIERS["xgboost"]().fit(X, SEVERAL_LABELS),
    "gblinear": lambda: REGRESSORS["xgboost"](booster="gblinear").fit(X, y),
    "linear_tree": lambda: REGRESSORS["lightgbm"](linear_tree=True).fit(X, y),
    "pred_early_stop": lambda: CLASSIFIERS["lightgbm"](pred_early_stop=True).fit(X, y),
    "custom objective": lambda: CLASSIFIERS["lightgbm"](objective=gradients).fit(X, y > 0),
    "classifier, but .*poisson": lambda: CLASSIFIERS["lightgbm"](objective="poisson").fit(X, y > 0),
    "one class only": lambda: CLASSIFIERS["lightgbm"]().fit(X, y * 0),
    "65 classes or outputs; the limit is 64": lambda: CLASSIFIERS["tree"]().fit(*table(classes=65)),
    "32,769 trees; the limit is 32,768": too_many_trees,
    "infinite or NaN": lambda: with_leaf(np.inf),
    "40-bit sums cannot hold": lambda: with_leaf(1e12),
    "float32, whose rounding .* --allow-loose-bound": lambda: REGRESSORS["xgboost"]().fit(
        X, y + 2**17 - 1
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_the_cause_is_named(message):
    model = REFUSED[message]()
    with pytest.raises(woodlot.ModelError, match=message):
        woodlot.compile(model)


@pytest.mark.parametrize("family", FAMILIES)
def test_an_unfitted_model_is_refused(family):
    with pytest.raises(woodlot.ModelError, match="is not fitted"):
        woodlot.compile(CLASSIFIERS[family]())


class Touches:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return type(self.path).touch, (self.path,)


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_pickle_is_not_loaded_unasked_whatever_its_name(protocol, tmp_path):
    (tmp_path / "model.json").write_bytes(pickle.dumps(Touches(tmp_path / "mark"), protocol))
    with pytest.raises(woodlot.ModelError, match="pickle"):
        woodlot.compile(tmp_path / "model.json")
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize("compression", [0, "zlib", "gzip", "bz2", "xz", "lzma"])
def test_a_pickle_is_loaded_when_asked_for(compression, tmp_path):
    model = CLASSIFIERS["tree"]().fit(X, y)
    joblib.dump(model, tmp_path / "model", compression)
    assert_same(model, X, device=golden(tmp_path / "model", allow_pickle=True))


def test_a_pickle_of_one_of_woodlots_own_estimators_compiles(tmp_path):
    model = woodlot.PathNodeForestRegressor(2, k=1, max_depth=2, random_state=0).fit(X, y)
    joblib.dump(model, tmp_path / "model")
    assert woodlot.compile(tmp_path / "model", allow_pickle=True) == woodlot.compile(model)


def test_one_of_woodlots_own_estimators_compiles_from_a_pipeline_that_has_no_other_step():
    model = woodlot.PathNodeForestRegressor(2, k=1, max_depth=2, random_state=0)
    alone = make_pipeline("passthrough", make_pipeline(model)).fit(X, y)
    assert woodlot.compile(alone) == woodlot.compile(model)
    with pytest.raises(woodlot.ModelError, match=r"has a StandardScaler.* PathNodeForestRegressor"):
        woodlot.compile(make_pipeline(preprocessing.StandardScaler(), model).fit(X, y))


def saved(folder):
    REGRESSORS["lightgbm"]().fit(X, y).booster_.save_model(folder / "model.txt")
    for name in ("model.json", "model.ubj"):
        REGRESSORS["xgboost"]().fit(X, y).save_model(folder / name)
    return [folder / name for name in ("model.txt", "model.json", "model.ubj")]


def test_a_file_that_is_cut_short_or_absent_is_refused(tmp_path):
    for path in saved(tmp_path):
        whole = path.read_bytes()
        for length in range(0, len(whole) // 2, len(whole) // 50):
            path.write_bytes(whole[:length])
            with pytest.raises(woodlot.ModelError, match=r"cut short|damaged|not a model"):
                woodlot.compile(path)
    with pytest.raises(woodlot.ModelError, match=r"cannot read .*absent"):
        woodlot.compile(tmp_path / "absent")


@pytest.mark.parametrize("child", [b"0", b"2", b"9999"])
def test_a_file_whose_children_loop_or_stray_is_refused(child, tmp_path):
    for path in saved(tmp_path)[:2]:
        pattern = rb'(left_child=|"left_children":\[)\d+'
        path.write_bytes(re.sub(pattern, rb"\g<1>" + child, path.read_bytes()))
        with pytest.raises(woodlot.ModelError, match=r"damaged|cannot read"):
            woodlot.compile(path)


def test_a_file_whose_category_sets_stray_is_refused(tmp_path):
    frame = pd.DataFrame({"town": pd.Categorical(y)})
    REGRESSORS["lightgbm"](min_data_per_group=2).fit(frame, y).booster_.save_model(tmp_path / "l")
    REGRESSORS["xgboost"](enable_categorical=True).fit(frame, y).save_model(tmp_path / "x.json")
    pattern = rb'(\nthreshold=|"categories_segments":\[)0'
    for path in tmp_path.iterdir():
        path.write_bytes(re.sub(pattern, rb"\g<1>99999999", path.read_bytes()))
        with pytest.raises(woodlot.ModelError, match="categories are not there"):
            woodlot.compile(path)


def test_saved_files_compile_without_their_libraries(tmp_path):
    script = (
        "import sys; sys.modules.update(xgboost=None, lightgbm=None); import woodlot\n"
        "for path in sys.argv[1:]: print(woodlot.compile(path).checksum)"
    )
    paths = saved(tmp_path)
    printed = subprocess.check_output([sys.executable, "-c", script, *paths], text=True)
    assert printed.split() == [str(woodlot.compile(path).checksum) for path in paths]
