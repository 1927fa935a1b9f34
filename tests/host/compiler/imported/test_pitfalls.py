"""The ways in which tree converters go wrong. The right answer is always the source library's."""

import json

import numpy as np
import pandas as pd
import pytest
from imported import (
    CLASSIFIERS,
    FAMILIES,
    HISTOGRAM_BASED,
    REGRESSORS,
    TAKE_NAN,
    assert_same,
    golden,
    neighbours,
    table,
)
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.multiclass import OneVsRestClassifier
from xgboost import XGBClassifier

import woodlot
from woodlot.device.base import SCHEDULES
from woodlot.features.rows import with_names
from woodlot_hw.format.ranks import COLUMN_EDGES

each_family = pytest.mark.parametrize("family", FAMILIES)


def test_every_class_keeps_its_probability():
    X, y = load_wine(return_X_y=True)
    assert_same(RandomForestClassifier(30, min_samples_leaf=4, random_state=0).fit(X, y), X)


@each_family
def test_values_on_and_beside_a_threshold_go_the_librarys_way(family):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 4, (200, 2))
    model = REGRESSORS[family]().fit(X, rng.normal(size=(4, 4))[X[:, 0], X[:, 1]])
    halves = np.stack(np.meshgrid(*[np.arange(-1, 9) / 2] * 2), axis=-1).reshape(-1, 2)
    assert_same(model, X, neighbours(halves), neighbours(halves).astype(np.float32))


@each_family
def test_three_decimals_are_rounded_as_the_library_rounds_them(family):
    X, y = table()
    X = X.round(3)
    rows = neighbours(X)
    assert_same(CLASSIFIERS[family]().fit(X, y), rows, rows.astype(object), X.astype(np.float32))


@each_family
def test_large_integers_are_rounded_as_the_library_rounds_them(family):
    X = np.arange(2**25, 2**25 + 120)[:, None]
    model = REGRESSORS[family]().fit(X.astype(float), np.sin(X[:, 0] / 3))
    assert_same(model, X, X.astype(np.uint32), X.tolist(), pd.DataFrame(X))


def test_lightgbm_rounds_an_array_of_objects_only_outside_its_wrapper():
    X = np.arange(2**25, 2**25 + 120.0)[:, None]
    model = REGRESSORS["lightgbm"]().fit(X, np.sin(X[:, 0] / 3))
    rows = X.astype(object)
    assert_same(model, rows)
    expected = model.booster_.predict(rows)
    assert not np.allclose(expected, model.predict(rows))
    np.testing.assert_allclose(golden(model.booster_).predict(rows), expected, atol=1e-8)


@pytest.mark.parametrize("family", ["boosting", *HISTOGRAM_BASED])
@pytest.mark.parametrize("counts", [(190, 10), (150, 40, 10)])
def test_one_round_keeps_its_base_score(family, counts):
    X, y = table()[0], np.repeat(range(len(counts)), counts)
    rounds = {"max_iter" if family == "histogram" else "n_estimators": 1}
    assert_same(CLASSIFIERS[family](**rounds).fit(X, y), X)


@pytest.mark.parametrize("counts", [(190, 10), (150, 40, 10)])
@pytest.mark.parametrize("file", ["model.json", "model.ubj", "model.txt"])
def test_a_saved_model_keeps_its_base_score(counts, file, tmp_path):
    X, y = table()[0], np.repeat(range(len(counts)), counts)
    is_lightgbm = file.endswith("txt")
    model = CLASSIFIERS["lightgbm" if is_lightgbm else "xgboost"](n_estimators=1).fit(X, y)
    (model.booster_ if is_lightgbm else model).save_model(tmp_path / file)
    assert_same(model, X, device=golden(tmp_path / file))


@pytest.mark.parametrize("models", [CLASSIFIERS, REGRESSORS])
@pytest.mark.parametrize("family", ["forest", "boosting", "xgboost", "lightgbm"])
def test_a_thousand_trees_at_their_extremes_do_not_overflow(family, models):
    X, y = np.repeat([[0.0], [1.0]], 20, axis=0), np.repeat([0, 1], 20)
    slow = {} if family == "forest" else {"learning_rate": 0.001}
    model = models[family](n_estimators=1000, **slow).fit(X, y * (1 + 1e6 * (models is REGRESSORS)))
    assert assert_same(model, X).image.trees == 1000


@each_family
def test_columns_of_very_different_scales_share_a_model(family):
    X, y = table(features=3)
    X = X * [1e-6, 0.2, 1e3] + [0, 0.5, 1e9]
    assert_same(CLASSIFIERS[family]().fit(X, y), neighbours(X))


def forest_of(*votes):
    """A forest of stumps. Each is given the probabilities of the leaf that 0.0 reaches."""
    classes = len(votes[0])
    X = np.minimum(np.arange(classes), 1)[:, None] * 1.0
    forest = RandomForestClassifier(len(votes), bootstrap=False).fit(X, np.arange(classes))
    for member, vote in zip(forest.estimators_, votes, strict=True):
        member.tree_.value[1, 0] = vote
    return forest


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize(
    ("votes", "label"),
    [
        ([[0.4, 0.6], [0.4, 0.6], [1, 0]], 0),
        ([[0.4, 0.6, 0], [0.4, 0.6, 0], [1, 0, 0]], 0),
        ([[0, 1], [0, 1], [1, 0], [1, 0]], 0),
        ([[0, 0, 1], [0, 0, 1], [0, 1, 0], [0, 1, 0], [1, 0, 0]], 1),
    ],
)
def test_votes_are_soft_and_ties_go_to_the_first_class(votes, label, schedule):
    forest = forest_of(*votes)
    device = assert_same(forest, [[0.0]])
    assert device.run([[0.0]], schedule).predictions == [label]


@pytest.mark.parametrize("family", ["boosting", *HISTOGRAM_BASED])
def test_a_margin_of_exactly_zero_goes_the_librarys_way(family):
    X, y = np.repeat([[0.0], [1.0], [2.0]], 20, axis=0), np.repeat([0, 0, 0, 1, 1, 1], 10)
    model = CLASSIFIERS[family]().fit(X, y)
    assert model.predict_proba([[1.0]]).tolist() == [[0.5, 0.5]]
    assert_same(model, X)


def test_one_against_the_rest_ties_go_the_librarys_way():
    X, y = table(classes=4)
    model = OneVsRestClassifier(CLASSIFIERS["forest"](n_estimators=2)).fit(X, y)
    unseen = table(seed=1)[0]
    assert (model.predict_proba(unseen).sum(axis=1) == 0).any()
    assert_same(model, unseen)


@pytest.mark.parametrize("models", [CLASSIFIERS, REGRESSORS])
def test_trees_with_no_split_count_alone_and_among_others(models):
    X, y = table()
    forest = models["forest"](min_samples_leaf=len(X), warm_start=True).fit(X, y)
    assert assert_same(forest, X).image.decision_nodes == 0
    assert_same(forest.set_params(n_estimators=9, min_samples_leaf=1).fit(X, y), X)


@pytest.mark.parametrize("models", [CLASSIFIERS, REGRESSORS])
@each_family
def test_a_model_that_learnt_nothing_predicts_its_constant(family, models):
    X, y = np.zeros((30, 2)), np.repeat([0, 1, 2], [5, 15, 10])
    assert_same(models[family]().fit(X, y), X)


@each_family
@pytest.mark.parametrize("constant", [0.0, -0.1])
def test_a_constant_target_is_predicted(family, constant):
    X, _ = table(rows=30)
    assert_same(REGRESSORS[family]().fit(X, np.full(30, constant)), X)


@pytest.mark.parametrize("family", ["tree", "forest"])
def test_trees_fitted_on_one_class_answer_with_it(family):
    X, _ = table(rows=30)
    assert_same(CLASSIFIERS[family]().fit(X, ["still"] * 30), X)


@pytest.mark.parametrize("name", ["Tree", "isTree=1", "left_child", "decision_type", "is_linear"])
def test_a_feature_may_be_named_like_a_part_of_lightgbms_file(name):
    X, y = table()
    frame = pd.DataFrame(X, columns=[name, "b", "c", "d"])
    averaged = {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1}
    assert_same(REGRESSORS["lightgbm"](**averaged).fit(frame, y), frame)


@pytest.mark.parametrize("width", [127, 128, 255, 256, 257, 2048, 2049, 5000])
@pytest.mark.parametrize("family", ["tree", "xgboost"])
def test_the_last_column_is_found_at_any_width(family, width):
    X, y = np.zeros((40, width)), np.arange(40) % 2
    X[:, -1] = y
    assert_same(CLASSIFIERS[family]().fit(X, y), X)


def forest_testing(width):
    """A forest that tests every one of so many features, and rows that tell each from the rest."""
    X = np.eye(width, dtype=np.float32)
    forest = REGRESSORS["forest"](n_estimators=1).fit(X[:2], [0, 1])
    forest.estimators_ = []
    for first in range(0, width, 64):
        rows = np.vstack([X[first : first + 64], np.zeros(width, np.float32)])
        targets = np.arange(len(rows), 0, -1.0) ** 4
        forest.estimators_.append(REGRESSORS["tree"]().fit(rows, targets))
    return forest.set_params(n_estimators=len(forest.estimators_)), X


@pytest.mark.parametrize("width", [2048, 2049])
def test_thousands_of_tested_columns_stay_apart(width):
    forest, X = forest_testing(width)
    assert assert_same(forest, X).image.outline.inputs == width


def test_one_column_too_many_is_refused():
    with pytest.raises(woodlot.ModelError, match="4,097 columns; the limit is 4,096"):
        woodlot.compile(forest_testing(4097)[0])


def test_a_huge_tree_keeps_its_children_and_its_thresholds():
    rng = np.random.default_rng(0)
    X = np.arange(70_000.0)[:, None]
    model = REGRESSORS["tree"](splitter="random").fit(X, rng.normal(size=len(X)))
    image = assert_same(model, X, X + 0.5).image
    assert image.decision_nodes > COLUMN_EDGES
    assert image.outline.inputs == 2


@pytest.mark.parametrize("family", ["tree", "lightgbm"])
def test_a_chain_128_deep_keeps_its_shape(family):
    X, y = np.eye(130).repeat(2, axis=0), np.arange(130.0).repeat(2) ** 3
    deep = {"n_estimators": 1, "num_leaves": 130} if family == "lightgbm" else {}
    model = REGRESSORS[family](**deep).fit(X, y)
    assert assert_same(model, X).image.decision_nodes >= 128


@pytest.mark.parametrize("family", [family for family in FAMILIES if family != "xgboost"])
@pytest.mark.parametrize(
    "labels",
    [
        np.array([1000, -5, 7]),
        np.array(["wave", "né", "=1+1"]),
        np.array(["b", "a"], object),
        np.array([True, False]),
        np.array([2.0, -1.0], np.float32),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_are_the_users_own(family, labels):
    X, y = table(rows=60, classes=len(labels))
    model = CLASSIFIERS[family]().fit(X, labels[y])
    assert assert_same(model, X).predict(X).dtype == model.predict(X).dtype


@pytest.mark.parametrize("family", TAKE_NAN)
def test_a_label_that_says_this_feature_is_nan_is_learnt(family):
    X, _ = table()
    X[::3, 1] = np.nan
    device = assert_same(CLASSIFIERS[family]().fit(X, np.isnan(X[:, 1]) * 1), neighbours(X))
    np.testing.assert_array_equal(device.predict(X), np.isnan(X[:, 1]))


@pytest.mark.parametrize("family", TAKE_NAN)
def test_nan_first_seen_when_predicting_goes_the_librarys_way(family):
    X, y = table()
    holes = np.random.default_rng(0).random(X.shape) < 0.4
    assert_same(CLASSIFIERS[family]().fit(X, y), np.where(holes, np.nan, X))


def test_nan_is_refused_where_the_library_refuses_it():
    X, y = table()
    device = golden(CLASSIFIERS["boosting"]().fit(X, y))
    X[7, 0] = np.nan
    with pytest.raises(woodlot.DataError, match="feature 0 of row 7 is NaN"):
        device.predict(X)


@each_family
def test_infinities_lie_beyond_every_threshold(family):
    X, y = table()
    if family in TAKE_NAN:
        X[y == 0, 1] = np.nan
    model = CLASSIFIERS[family]().fit(X, y)
    signs = np.random.default_rng(0).choice([-1, 1], X.shape)
    if family in HISTOGRAM_BASED:
        assert_same(model, signs * np.inf, signs * 1e300, signs * 3e38)
    else:
        expected = model.predict_proba(signs * 1e30)
        np.testing.assert_allclose(golden(model).predict_proba(signs * np.inf), expected, atol=1e-8)


def test_an_xgboost_threshold_of_minus_infinity_sends_only_nan_left(tmp_path):
    X, y = table(features=1, classes=2)
    saved = json.loads(CLASSIFIERS["xgboost"]().fit(X, y).get_booster().save_raw("json"))
    first = saved["learner"]["gradient_booster"]["model"]["trees"][0]
    first["split_conditions"][0], first["default_left"][0] = -np.inf, 1
    model = XGBClassifier()
    model.load_model(bytearray(json.dumps(saved).encode()))
    assert_same(model, np.array([[-np.inf], [np.nan], [0], [np.inf]]))


def with_categories(family, columns):
    kinds = ["c" if feature in columns else "q" for feature in range(3)]
    if family == "xgboost":
        return REGRESSORS[family](enable_categorical=True, feature_types=kinds), {}
    if family == "lightgbm":
        return REGRESSORS[family](min_data_per_group=2), {"categorical_feature": columns}
    return REGRESSORS[family](categorical_features=columns), {}


@pytest.mark.parametrize("family", HISTOGRAM_BASED)
@pytest.mark.parametrize("holes", [False, True])
def test_category_codes_seen_or_not_go_the_librarys_way(family, holes):
    rng = np.random.default_rng(0)
    codes = rng.choice([*range(20), 33, 64, 65], (800, 2))
    X = np.column_stack([rng.normal(size=800), codes])
    y = rng.normal(size=66)[codes].sum(axis=1) + X[:, 0]
    if holes:
        X[y > 2, 1] = X[y < -2, 2] = np.nan
    model, options = with_categories(family, [1, 2])
    odd = [*np.arange(-2, 70, 0.5), -0.0, np.nan, 1e-40, 255, 256, 2**24, 2**31, 2**32 + 1, 1e30]
    rows = np.column_stack([rng.normal(size=2000), rng.choice(odd, (2000, 2))])
    assert_same(model.fit(X, y, **options), X, neighbours(rows), rows.astype(np.float32))


def test_histogram_boosting_takes_any_numbers_as_categories():
    rng = np.random.default_rng(0)
    values = np.array([-7, 0.1, 0.5, 3, 2**24 + 1, 1e12])
    X = np.column_stack([rng.normal(size=300), rng.choice(values, (300, 2))])
    y = np.searchsorted(values, X[:, 2]) % 2 + X[:, 0]
    assert_same(with_categories("histogram", [2])[0].fit(X, y), neighbours(X), X.astype("f4"))


@pytest.mark.parametrize("family", HISTOGRAM_BASED)
def test_category_columns_are_matched_by_value_not_by_code(family):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": rng.normal(size=400),
            "town": pd.Categorical(rng.choice(["Ayr", "Bath", "Cork", "Derry", None], 400)),
            "route": pd.Categorical(rng.choice([5, 70, 900], 400)),
        }
    )
    y = frame.town.cat.codes % 3 + (frame.route == 70) + frame["size"]
    options = {"enable_categorical": True} if family == "xgboost" else {}
    model = REGRESSORS[family](**options).fit(frame, y)
    recoded = frame.assign(town=frame.town.cat.set_categories(["Derry", "Cork", "Ayr"]))
    device = assert_same(model, frame, recoded)
    as_read = frame.assign(town=frame.town.astype(object), route=frame.route.astype(float))
    np.testing.assert_array_equal(device.predict(as_read), device.predict(frame))

    unseen = frame.assign(town=frame.town.cat.rename_categories({"Bath": "Ely"}))
    if family == "xgboost":
        with pytest.raises(ValueError, match="category"):
            model.predict(unseen)
        with pytest.raises(woodlot.DataError, match="'town' holds 'Ely'"):
            device.predict(unseen)
    else:
        assert_same(model, unseen, device=device)


@pytest.mark.parametrize("family", HISTOGRAM_BASED)
@pytest.mark.parametrize("ordered", [False, True])
def test_category_names_may_be_any_text(family, ordered):
    towns = pd.Categorical(["Zürich", "Genève", "東京", "1", "1.0"] * 40, ordered=ordered)
    frame = pd.DataFrame({"town": towns})
    options = {"enable_categorical": True} if family == "xgboost" else {}
    assert_same(REGRESSORS[family](**options).fit(frame, towns.codes**2 % 7), frame)


@pytest.mark.parametrize("family", ["histogram", "lightgbm"])
def test_a_category_spelt_differently_is_unseen_unless_it_comes_from_a_file(family):
    frame = pd.DataFrame({"town": pd.Categorical([" Ayr", "Bath", "Bath", "2"] * 40)})
    model = REGRESSORS[family]().fit(frame, frame.town.cat.codes**2)
    respelt = frame.assign(town=frame.town.cat.rename_categories({" Ayr": "ayr", "2": "2.0"}))
    device = assert_same(model, respelt)
    from_file = with_names(respelt.astype(str), ["town"])
    np.testing.assert_array_equal(device.predict(from_file), device.predict(frame))
