import numpy as np
import pytest
from gestures import exercises, waves
from sklearn.model_selection import cross_val_predict, cross_val_score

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
    assert GestureForest(2).fit(X, y).answers_.tolist() == [0, 1, 2]
    assert GestureForest(2, reject=True).fit(X, y).answers_.tolist() == [0, 1, 2, -1]


def test_the_answer_for_no_gesture_cannot_be_a_gestures_name():
    X, y = waves(2)
    labels = np.array(["none", "wave"])[y]
    with pytest.raises(ModelError, match="already called 'none'"):
        GestureForest(2, reject=True).fit(X, labels)
    assert GestureForest(2, reject=True, none_label="?").fit(X, labels).answers_[-1] == "?"


def test_calibration_needs_something_to_hold_out():
    with pytest.raises(DataError, match="more than one recording"):
        GestureForest(2, reject=True).fit(*waves(each=1))


@pytest.mark.parametrize("labels", [[0, 1, 2], ["push", "pull", "wave"], ["push", "wave"]], ids=str)
def test_scikit_learn_finds_each_gestures_probability_in_its_own_column(labels):
    X, y = waves(len(labels))
    y, model = np.array(labels)[y], GestureForest(3, reject=True, augment=0)
    shares = cross_val_predict(model, X, y, cv=2, method="predict_proba")
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert (np.unique(y)[shares.argmax(axis=1)] == y).mean() > 0.9
    assert cross_val_score(model, X, y, cv=2, scoring="roc_auc_ovr").min() > 0.9


def test_copies_do_not_raise_the_bar_for_new_recordings():
    (X, y, _), (unseen, _, _) = exercises()
    X, y = X[::25], y[::25]
    model = GestureForest(10, reject=0.1, augment=0)
    once = (model.fit(X, y).predict(unseen) == "none").mean()
    thrice = model.fit([x for x in X for _ in range(3)], y.repeat(3)).predict(unseen)
    assert (thrice == "none").mean() < once + 0.15
