import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.utils.estimator_checks import check_estimator

import woodlot
from woodlot import PathNodeForestRegressor

X, Y = make_friedman1(400, 5, noise=0.5, random_state=0)
X = X.astype(np.float32)
STRANGE = np.random.default_rng(0).uniform(-0.1, 1.1, (60, 5)).astype(np.float32)


def papers_nodes(forest, k):
    """Per tree and row, the targets at the node where a plain descent stops."""
    for tree, bag in zip(forest, forest.estimators_samples_, strict=True):
        reached = tree.decision_path(X[bag]).toarray().astype(bool)
        stops = []
        for row, path in zip(STRANGE, tree.decision_path(STRANGE).toarray(), strict=True):
            for node in np.flatnonzero(path):
                own = X[bag][reached[:, node]]
                if ((row < own.min(axis=0)) | (row > own.max(axis=0))).sum() >= k:
                    break
            stops.append(Y[bag][reached[:, node]])
        yield stops


def test_it_passes_scikit_learns_checks():
    check_estimator(PathNodeForestRegressor(3, random_state=0), on_skip=None)


def test_with_k_above_the_features_it_is_scikit_learns_forest_exactly():
    settings = {"n_estimators": 7, "min_samples_leaf": 2, "max_features": 3, "random_state": 1}
    ours = PathNodeForestRegressor(k=6, **settings).fit(X, Y).predict(STRANGE)
    assert (ours == RandomForestRegressor(**settings).fit(X, Y).predict(STRANGE)).all()


@pytest.mark.parametrize("k", [1, 2, 4])
def test_bisection_stops_where_the_papers_descent_does(k):
    model = PathNodeForestRegressor(2, k=k, random_state=0).fit(X, Y)
    means = [list(map(np.mean, stops)) for stops in papers_nodes(model.forest_, k)]
    np.testing.assert_allclose(model.predict(STRANGE), np.mean(means, axis=0))


def test_a_node_of_more_variance_counts_for_less():
    model = PathNodeForestRegressor(3, k=3, weighted=True, random_state=0).fit(X, Y)
    nodes = list(papers_nodes(model.forest_, 3))
    means, spreads = (np.array([list(map(f, stops)) for stops in nodes]) for f in (np.mean, np.var))
    expected = np.average(means, axis=0, weights=1 / (spreads + Y.var() / 10))
    np.testing.assert_allclose(model.predict(STRANGE), expected, rtol=1e-4)


@pytest.mark.parametrize("k", [1, 3])
def test_validation_rows_choose_the_k_that_suits_them(k):
    wanted = PathNodeForestRegressor(3, k=k, random_state=0).fit(X, Y).predict(STRANGE)
    model = PathNodeForestRegressor(3, random_state=0).fit(X, Y, X_val=STRANGE, y_val=wanted)
    assert model.k_ == k


def test_out_of_bag_errors_are_scikit_learns_for_the_plain_forest():
    model = PathNodeForestRegressor(25, random_state=0).fit(X, Y)
    plain = RandomForestRegressor(25, oob_score=True, random_state=0).fit(X, Y)
    assert model.validation_errors_[6] == pytest.approx(np.mean((plain.oob_prediction_ - Y) ** 2))


@pytest.mark.parametrize("limit", [6000, 60_000])
def test_max_bytes_is_kept_and_mostly_used(limit):
    image = woodlot.compile(PathNodeForestRegressor(5, max_bytes=limit, random_state=0).fit(X, Y))
    assert limit / 3 < len(bytes(image)) <= limit


def test_a_budget_too_small_for_any_split_is_refused():
    with pytest.raises(woodlot.ModelError, match="lower n_estimators"):
        PathNodeForestRegressor(max_bytes=5000).fit(X, Y)
