"""What holds for several of the estimators."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import woodlot


@pytest.mark.filterwarnings("ignore:these are not poses")
@pytest.mark.parametrize(
    ("model", "refused"),
    [
        (woodlot.DeepForestClassifier(2, random_state=0), {"input_shape": (5,)}),
        (woodlot.PathNodeForestRegressor(2, random_state=0), {"max_bytes": 10}),
        (woodlot.PoseSVM(), {}),
    ],
)
def test_a_refused_fit_leaves_no_mixture_of_two_models(model, refused):
    X, y = np.random.default_rng(0).normal(size=(30, 8)), np.arange(30) % 3
    narrow = X[:, :2]
    model.fit(X, y).set_params(**refused)
    with pytest.raises(woodlot.Error):
        model.fit(narrow, y if refused else 0 * y)
    with pytest.raises(NotFittedError):
        model.predict(narrow)
    with pytest.raises(woodlot.ModelError, match="not fitted"):
        woodlot.compile(model)


def test_the_gesture_recogniser_loads_no_other_estimators_libraries():
    script = "import sys, woodlot; woodlot.GestureForest; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "woodlot.learn.gestures" in loaded
    assert {"PIL", "sklearn.ensemble", "sklearn.linear_model", "sklearn.svm"}.isdisjoint(loaded)
