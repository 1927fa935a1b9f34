"""Targets far from zero, where the library's own sums are coarse beside their range."""

import re

import numpy as np
import pandas as pd
import pytest
from imported import FAMILIES, REGRESSORS, assert_same, golden
from xgboost import DMatrix, XGBRegressor

import woodlot
from woodlot.compiler.imported import describe
from woodlot.compiler.imported.exclusion import exclusive_sets

chance = np.random.default_rng(0)
X, UNSEEN = chance.normal(size=(2000, 5)), 1.5 * chance.normal(size=(10_000, 5))
UNSEEN[chance.random(UNSEEN.shape) < 0.05] = np.nan
SIGNAL = (X[:, 0] + X[:, 1] * X[:, 2]) / np.sqrt(2)


def leaf_range(model):
    """From the least sum of leaves to the greatest, by XGBoost's own account."""
    nodes = model.get_booster().trees_to_dataframe()
    leaves = nodes[nodes.Feature == "Leaf"].groupby("Tree").Gain
    return (leaves.max() - leaves.min()).sum()


@pytest.mark.parametrize(
    ("mean", "spread", "settings"),
    [
        (290, 2, {}),
        (230, 1, {}),
        (-230, 1, {}),
        (3.3, 0.01, {}),
        (290, 2, {"base_score": 0.5}),
        (290, 2, {"num_parallel_tree": 3, "subsample": 0.5, "n_estimators": 30}),
    ],
)
def test_xgboost_far_from_zero_has_a_proved_bound_within_the_promise(mean, spread, settings):
    model = XGBRegressor(n_jobs=1, **settings).fit(X, mean + spread * SIGNAL)
    about = assert_same(model, X, UNSEEN).image.about
    assert about["error_bound"] <= 1e-5 * leaf_range(model)
    assert "worst_case_error" not in about


@pytest.mark.parametrize("strategy", ["one_output_per_tree", "multi_output_tree"])
def test_each_of_several_targets_is_rounded_to_its_own_step(strategy):
    targets = np.outer(SIGNAL, [2, 1, 0.5]) + np.array([400, 0, -100])
    model = XGBRegressor(n_estimators=40, n_jobs=1, multi_strategy=strategy).fit(X, targets)
    assert_same(model, X, UNSEEN)


@pytest.mark.parametrize(("mean", "spread"), [(256, 0.1), (50, 0.02)], ids=["crossing", "ties"])
def test_a_looser_bound_is_offered_and_holds_once_accepted(mean, spread, tmp_path):
    model = XGBRegressor(n_jobs=1).fit(X, mean + spread * SIGNAL)
    model.save_model(tmp_path / "model.json")
    with pytest.raises(woodlot.ModelError, match="allow_loose_bound=True") as refusal:
        woodlot.compile(model)
    offered = float(re.search(r"within (\S+) of them", str(refusal.value))[1])
    for given in (model, tmp_path / "model.json"):
        device = assert_same(model, X, UNSEEN, device=golden(given, allow_loose_bound=True))
        assert device.image.about["error_bound"] == pytest.approx(offered, rel=0.05)
        assert "worst_case_error" not in device.image.about


def test_allowing_a_loose_bound_changes_no_model_that_needs_none():
    model = XGBRegressor(n_jobs=1).fit(X, SIGNAL)
    assert woodlot.compile(model, allow_loose_bound=True) == woodlot.compile(model)


def test_no_row_reaches_two_leaves_of_an_exclusive_set():
    frame = pd.DataFrame(UNSEEN[:, :2], columns=["a", "b"])
    frame["town"] = pd.Categorical(np.arange(len(frame)) % 7)
    target = np.nan_to_num(UNSEEN[:, :2]).prod(axis=1) + frame.town.cat.codes % 3
    model = XGBRegressor(n_estimators=20, n_jobs=1, enable_categorical=True)
    booster = model.fit(frame[:500], target[:500]).get_booster()
    trees = describe(model).trees
    chosen = np.arange(0, len(trees.leaves), 5)
    owners = np.searchsorted(trees.first_leaves, chosen, "right") - 1
    sets = exclusive_sets(trees, chosen, owners)
    assert (sets != owners).any()

    nodes = booster.predict(DMatrix(frame, enable_categorical=True), pred_leaf=True) + trees.roots
    reached = nodes[:, owners] == np.flatnonzero(~trees.is_split)[chosen]
    assert {reached[:, sets == name].sum(axis=1).max() for name in sets} == {1}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("constant", [3.7, 290.15, 1e9 + 0.1])
def test_a_constant_whose_means_differ_in_their_last_bits_is_predicted(family, constant):
    model = REGRESSORS[family]().fit(X[:300], np.full(300, constant))
    assert assert_same(model, X).image.about["error_bound"] < 1e-12 * constant


def test_a_forest_that_float64_cannot_hold_is_not_said_to_have_diverged():
    model = REGRESSORS["forest"](n_estimators=100).fit(X[:200], 1.7e9 + SIGNAL[:200])
    with pytest.raises(woodlot.ModelError, match="float64, whose rounding"):
        woodlot.compile(model)
    assert_same(model, X, device=golden(model, allow_loose_bound=True))
