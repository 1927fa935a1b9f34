"""Models at the stated limits, on the simulated Nexys4."""

import numpy as np
import pytest
from gestures import waves
from simulated import assert_runs, model
from sklearn.tree import DecisionTreeRegressor

import woodlot


@pytest.fixture(scope="module")
def device():
    with woodlot.connect("sim") as device:
        yield device


@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ({"channels": 80}, {"n_frames": 19}),
        ({"channels": 96}, {"n_frames": 19}),
        ({"channels": 1}, {"n_frames": 32}),
        ({"classes": 64, "each": 3}, {"n_frames": 2, "augment": 0}),
        ({}, {"reject": True}),
    ],
    ids=str,
)
def test_the_largest_recordings_get_the_estimators_votes(device, shape, settings):
    estimator = woodlot.GestureForest(n_estimators=4, **settings).fit(*waves(**shape))
    X, _ = waves(**shape | {"each": 1, "seed": 1})
    # Far beyond the training range, where codes must saturate.
    X = [*X[:6], X[0] * 1e9, X[0] * -1e9]
    device.load(woodlot.compile(estimator))
    assert device.image.outline.inputs == X[0].shape[1] * estimator.n_frames
    assert np.array_equal(device.predict(X), estimator.predict(X))
    assert np.array_equal(device.predict_proba(X), estimator.predict_proba(X))


def test_ten_thousand_trees_of_64_classes_on_4096_columns(device):
    forest, image = model(0, style="boosted", outputs=64, trees=10_000, depth=1, inputs=4096)
    device.load(image)
    assert_runs(device, forest, samples=2)


def test_a_tree_128_deep(device):
    X, y = np.eye(130), np.arange(130.0) ** 3
    tree = DecisionTreeRegressor().fit(X, y)
    assert tree.get_depth() >= 128
    device.load(woodlot.compile(tree))
    assert device.predict(X[::16]) == pytest.approx(y[::16], abs=device.image.about["error_bound"])
