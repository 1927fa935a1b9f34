import numpy as np
import pytest
from gestures import exercises, waves

from woodlot import DataError, GestureForest, ModelError


def test_unknown_movements_are_rejected_and_known_ones_kept():
    X, y = waves(classes=10, each=30)
    known = y < 6
    model = GestureForest(20, reject=True).fit(X[: known.sum()], y[known].astype(str))
    answers = model.predict(waves(classes=10, each=30, seed=1)[0])
    assert (answers[known] == y[known].astype(str)).mean() >= 0.95
    assert (answers[~known] == "none").mean() > 0.9


def test_about_the_share_asked_for_is_lost_on_unseen_people():
    (X, y, people), (unseen, _, _) = exercises()
    model = GestureForest(10, reject=0.2).fit(X[::2], y[::2], people[::2])
    assert 0.05 < (model.predict(unseen) == "none").mean() < 0.25


def test_it_is_off_unless_asked_for():
    X, y = waves()
    assert GestureForest(2).fit(X, y).classes_.tolist() == [0, 1, 2]
    assert GestureForest(2, reject=True).fit(X, y).classes_.tolist() == [0, 1, 2, -1]


def test_the_answer_for_no_gesture_cannot_be_a_gestures_name():
    X, y = waves(2)
    labels = np.array(["none", "wave"])[y]
    with pytest.raises(ModelError, match="already called 'none'"):
        GestureForest(2, reject=True).fit(X, labels)
    assert GestureForest(2, reject=True, none_label="?").fit(X, labels).classes_[-1] == "?"


def test_calibration_needs_something_to_hold_out():
    with pytest.raises(DataError, match="more than one recording"):
        GestureForest(2, reject=True).fit(*waves(each=1))
