"""Every setting that changes a library's predictions is honoured."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from imported import CLASSIFIERS, FAMILIES, REGRESSORS, assert_same, golden, neighbours, table
from scipy import sparse
from sklearn import preprocessing
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

import woodlot
from woodlot.compiler.imported.check import compare

UNSEEN = table(seed=1)[0]


def objectives(family, key, names):
    return [(family, {key: name}) for name in names.split()]


BOTH = [
    ("tree", {"max_depth": 3}),
    ("forest", {"min_samples_leaf": 7, "max_samples": 0.5}),
    ("boosting", {"init": "zero", "learning_rate": 0.7}),
    ("boosting", {"n_estimators": 200, "n_iter_no_change": 1, "learning_rate": 1}),
    ("histogram", {"max_iter": 200, "early_stopping": True, "learning_rate": 0.5}),
    ("xgboost", {"booster": "dart", "rate_drop": 0.5}),
    ("xgboost", {"num_parallel_tree": 3, "subsample": 0.5}),
    ("xgboost", {"tree_method": "exact", "gamma": 2}),
    ("xgboost", {"multi_strategy": "multi_output_tree"}),
    ("lightgbm", {"boosting_type": "dart", "drop_rate": 0.5}),
    ("lightgbm", {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1}),
    ("lightgbm", {"boost_from_average": False}),
]
CLASSIFYING = [
    ("forest", {"class_weight": "balanced_subsample", "max_depth": 4}),
    ("boosting", {"init": DummyClassifier(strategy="uniform")}),
    ("lightgbm", {"sigmoid": 0.3}),
]
BINARY = [
    ("boosting", {"loss": "exponential"}),
    *objectives("xgboost", "objective", "binary:logitraw binary:hinge reg:logistic"),
    *[("xgboost", {"base_score": score}) for score in (1e-9, 0.99999)],
    *objectives("lightgbm", "objective", "cross_entropy regression"),
]
MULTICLASS = [
    ("xgboost", {"objective": "multi:softmax"}),
    ("lightgbm", {"objective": "multiclassova", "sigmoid": 2.5}),
]
REGRESSING = [
    *objectives("boosting", "loss", "absolute_error huber quantile"),
    ("boosting", {"init": DummyRegressor(strategy="median")}),
    *objectives("histogram", "loss", "absolute_error poisson gamma"),
    *objectives("xgboost", "objective", "reg:squaredlogerror reg:pseudohubererror reg:logistic"),
    *objectives("xgboost", "objective", "reg:absoluteerror count:poisson reg:gamma reg:tweedie"),
    *objectives("xgboost", "objective", "survival:cox"),
    ("xgboost", {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}),
    ("xgboost", {"objective": lambda truth, guess: (guess - truth, np.ones_like(guess))}),
    *objectives("lightgbm", "objective", "regression_l1 huber fair quantile mape poisson gamma"),
    *objectives("lightgbm", "objective", "tweedie cross_entropy cross_entropy_lambda"),
    ("lightgbm", {"reg_sqrt": True}),
    ("lightgbm", {"objective": lambda truth, guess: (guess - truth, np.ones_like(guess))}),
]


def named(value):
    return (
        "-".join(getattr(v, "__name__", str(v)) for v in value.values())
        if isinstance(value, dict)
        else None
    )


@pytest.mark.parametrize(("family", "options"), BOTH + CLASSIFYING + BINARY, ids=named)
def test_binary_classifier_settings(family, options):
    # LightGBM's forests split their votes evenly but for rounding in the fifteenth digit.
    is_noisy = options.get("boosting_type") == "rf"
    model = CLASSIFIERS[family](**options).fit(*table(classes=2))
    assert_same(model, UNSEEN, ties_may_differ=is_noisy)


@pytest.mark.parametrize(("family", "options"), BOTH + CLASSIFYING + MULTICLASS, ids=named)
def test_multiclass_settings(family, options):
    assert_same(CLASSIFIERS[family](**options).fit(*table()), UNSEEN)


@pytest.mark.parametrize(("family", "options"), BOTH + REGRESSING, ids=named)
def test_regressor_settings(family, options):
    X, y = table(classes=98)
    model = REGRESSORS[family](**options).fit(X, (y + 1) / 100)
    device = assert_same(model, UNSEEN)
    assert device.image.about["error_bound"] <= 1e-5 * max(1, 2 * np.ptp(model.predict(X)))
    assert compare(model, device, UNSEEN).holds


@pytest.mark.parametrize(
    ("family", "options"),
    [("tree", {}), ("forest", {}), ("xgboost", {}), BOTH[8]],
    ids=named,
)
def test_each_of_several_targets_keeps_its_own_precision(family, options):
    X, _ = table()
    model = REGRESSORS[family](**options).fit(X, X[:, :3] * [1e-3, 1, 1e6])
    errors = np.abs(assert_same(model, UNSEEN).predict(UNSEEN) - model.predict(UNSEEN))
    assert (errors <= 1e-5 * np.ptp(model.predict(UNSEEN), axis=0)).all()


def test_sixty_four_classes_are_taken():
    X, y = table(rows=256, classes=64)
    assert_same(CLASSIFIERS["forest"]().fit(X, y), X, UNSEEN)
    assert_same(CLASSIFIERS["xgboost"](n_estimators=2).fit(X, y), X, UNSEEN)


def test_ten_thousand_trees_are_taken():
    X, y = table(rows=40, classes=2)
    model = CLASSIFIERS["xgboost"](n_estimators=10_000, max_depth=1, learning_rate=0.002)
    assert assert_same(model.fit(X, y), UNSEEN).image.trees == 10_000


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("leaf", [1, 9])
def test_one_against_the_rest(classes, leaf):
    X, y = table(classes=classes)
    model = OneVsRestClassifier(CLASSIFIERS["extra"](min_samples_leaf=leaf))
    assert_same(model.fit(X, np.array(list("dcba"))[y]), UNSEEN)


def test_xgboost_stops_at_its_best_iteration_only_behind_the_wrapper(tmp_path):
    X, y = table()
    model = CLASSIFIERS["xgboost"](n_estimators=99, early_stopping_rounds=3, num_parallel_tree=2)
    booster = model.fit(X, y, eval_set=[table(seed=1)], verbose=False).get_booster()
    model.save_model(tmp_path / "wrapper.ubj")
    booster.save_model(tmp_path / "booster.ubj")
    best = assert_same(model, X).image.trees
    assert_same(model, X, device=golden(tmp_path / "wrapper.ubj"))
    for device in (golden(booster), golden(tmp_path / "booster.ubj")):
        assert device.image.trees == best + 3 * 2 * 3
        np.testing.assert_allclose(device.predict_proba(X), booster.inplace_predict(X), atol=1e-6)


def test_lightgbm_stops_at_its_best_iteration():
    X, y = table()
    booster = lightgbm.train(
        {"objective": "multiclass", "num_class": 3, "verbose": -1, "learning_rate": 0.5},
        lightgbm.Dataset(X, y),
        valid_sets=[lightgbm.Dataset(*table(seed=1))],
        callbacks=[lightgbm.early_stopping(3, verbose=False)],
        keep_training_booster=True,
    )
    assert booster.best_iteration < booster.current_iteration()
    np.testing.assert_allclose(golden(booster).predict_proba(X), booster.predict(X), atol=1e-7)


def test_rankers_give_their_scores():
    X, y = table()
    assert_same(xgboost.XGBRanker(n_estimators=5, n_jobs=1).fit(X, y, group=[100, 100]), X)
    assert_same(lightgbm.LGBMRanker(n_estimators=5, verbose=-1).fit(X, y, group=[100, 100]), X)


def test_xgboost_random_forests():
    X, y = table()
    assert_same(xgboost.XGBRFClassifier(n_estimators=5, n_jobs=1).fit(X, y), UNSEEN)


def with_zeros():
    """Rows in which zero, and -1, say more than their size does."""
    X, y = table()
    X[y == 2, 1], X[y == 0, 2] = 0, -1
    tiny = float(np.float32(1e-35))
    odd = np.random.default_rng(0).choice([0, -0.0, -1, tiny, -tiny, np.nan, 0.3], X.shape)
    return X, y, neighbours(np.vstack([X, odd]))


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("xgboost", {"missing": 0.0}),
        ("xgboost", {"missing": -1}),
        ("lightgbm", {}),
        ("lightgbm", {"zero_as_missing": True}),
        ("lightgbm", {"use_missing": False}),
    ],
    ids=named,
)
def test_values_that_stand_for_missing_and_values_near_zero(family, options):
    X, y, rows = with_zeros()
    assert_same(CLASSIFIERS[family](**options).fit(X, y), rows, rows.astype(np.float32))


@pytest.mark.parametrize("family", [family for family in FAMILIES if family != "histogram"])
def test_what_a_sparse_matrix_leaves_out_means_what_the_library_means(family):
    X, y, _ = with_zeros()
    matrix = sparse.csr_matrix(X)
    assert_same(CLASSIFIERS[family]().fit(matrix, y), matrix, sparse.csc_array(X), X)


def test_a_leaf_too_large_for_one_word_keeps_the_others_precise():
    X, y = table()
    model = CLASSIFIERS["boosting"]().fit(X, y)
    model.estimators_[0, 0].tree_.value[-1] = 1e5
    assert assert_same(model, X, UNSEEN).image.about["error_bound"] < 1.1e-6


SCALERS = {
    "standard": lambda: [preprocessing.StandardScaler()],
    "uncentred": lambda: [preprocessing.StandardScaler(with_mean=False)],
    "clipped": lambda: [preprocessing.MinMaxScaler((-3, 5), clip=True)],
    "chain": lambda: [preprocessing.RobustScaler(), "passthrough", preprocessing.MaxAbsScaler()],
}


@pytest.mark.parametrize("scalers", SCALERS)
@pytest.mark.parametrize("family", ["forest", "histogram", "xgboost", "lightgbm"])
def test_scalers_fold_into_the_thresholds_exactly(family, scalers):
    rng = np.random.default_rng(0)
    steps = rng.integers(0, 8, (200, 2))
    X, y = steps * [0.1, 3] + [1e3, -9], rng.normal(size=(8, 8))[tuple(steps.T)]
    model = make_pipeline(*SCALERS[scalers](), REGRESSORS[family]()).fit(X, y)
    rows = neighbours(neighbours(rng.integers(-2, 18, (200, 2)) * [0.05, 1.5] + [1e3, -9]))
    singles = rows.astype(np.float32)
    assert_same(model, rows, singles, list(singles), rows.astype(np.int16))


class ArrowTable:
    """As much of a pyarrow table as reading one takes."""

    def __init__(self, frame):
        self.column_names, self.columns = list(frame), list(frame.to_numpy().T)

    def __getitem__(self, name):
        return self.columns[self.column_names.index(name)]


def test_a_table_that_is_not_pandas_is_scaled_in_float64_as_scikit_learn_scales_it():
    X = pd.DataFrame({"a": 1e3 + np.arange(200) % 8 / 10})
    model = make_pipeline(preprocessing.StandardScaler(), REGRESSORS["tree"]()).fit(X, X.a)
    rows = pd.DataFrame(neighbours(X.to_numpy() + 0.05), columns=["a"], dtype=np.float32)
    expected = model.predict(rows.astype(np.float64))
    np.testing.assert_allclose(golden(model).predict(ArrowTable(rows)), expected)


def test_a_scaler_that_hands_on_polars_makes_the_next_work_in_float64():
    X = np.arange(200.0)[:, None] / 7
    first, second = preprocessing.MaxAbsScaler(), preprocessing.StandardScaler()
    model = make_pipeline(first, second, REGRESSORS["tree"]()).fit(X, X[:, 0])
    rows = neighbours(X + 0.5 / 7).astype(np.float32)
    expected = model[1:].predict(first.transform(rows).astype(np.float64))
    assert (expected != model.predict(rows)).any()
    first.set_output(transform="polars")
    np.testing.assert_allclose(golden(model).predict(rows), expected, atol=1e-6)


def test_a_scaler_that_overwrites_its_rows_does_not_fail_the_check():
    X, y = table()
    model = make_pipeline(preprocessing.MinMaxScaler(copy=False), CLASSIFIERS["tree"]())
    assert compare(model.fit(X.copy(), y), golden(model), X).holds


def test_a_pipeline_keeps_names_missing_values_and_wrappers():
    X, y, rows = with_zeros()
    frame, rows = (pd.DataFrame(values, columns=list("abcd")) for values in (X, rows))
    for last in (CLASSIFIERS["xgboost"](missing=0.0), OneVsRestClassifier(CLASSIFIERS["tree"]())):
        model = make_pipeline(preprocessing.MaxAbsScaler(), last).set_output(transform="pandas")
        device = assert_same(model.fit(frame, y), rows, rows.astype(np.float32))
        assert device.image.about["features"] == list("abcd")


@pytest.mark.parametrize("family", FAMILIES)
def test_columns_are_matched_by_name(family):
    X, y = table()
    frame = pd.DataFrame(X, columns=["petal width", "b", "c", "d"])
    model = CLASSIFIERS[family]().fit(frame, y)
    shuffled = frame.assign(extra="text").iloc[:, ::-1]
    np.testing.assert_array_equal(golden(model).predict(shuffled), model.predict(frame))
    with pytest.raises(woodlot.DataError, match="no column named 'c'"):
        golden(model).predict(frame.drop(columns="c"))


def test_columns_with_several_levels_are_named_as_xgboost_names_them():
    X, y = table()
    frame = pd.DataFrame(X, columns=pd.MultiIndex.from_product([["acc", "gyro"], ["x", "y"]]))
    assert_same(CLASSIFIERS["xgboost"]().fit(frame, y), frame)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_same_model_gives_the_same_bytes(family):
    first, second = (woodlot.compile(CLASSIFIERS[family]().fit(*table())) for _ in range(2))
    assert bytes(first) == bytes(second)


@pytest.mark.parametrize("family", FAMILIES[1:])
def test_asking_only_for_the_label_skips_trees(family):
    X, y = table(classes=2)
    rounds = {"max_iter" if family == "histogram" else "n_estimators": 30}
    model = CLASSIFIERS[family](**rounds).fit(X, y)
    report = golden(model).run(X)
    np.testing.assert_array_equal(report.predictions, model.predict(X))
    assert report.trees.mean() < 27
