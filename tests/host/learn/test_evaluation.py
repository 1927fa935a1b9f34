import numpy as np
import pytest
from gestures import waves
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from woodlot import DataError, GestureForest
from woodlot.learn.evaluation import evaluate, plan_evaluation
from woodlot.learn.folds import every_third_person

Y = np.arange(24) % 2
PEOPLE = np.arange(24) // 4
LAST_THIRD = np.where(np.arange(24) < 16, "train", "test")


def test_every_known_person_is_held_out_once_and_whole():
    people = np.where(PEOPLE == 0, -1, PEOPLE)
    plan = plan_evaluation(Y, people)
    assert (plan.method, plan.caveats) == ("unseen people", ())
    assert [set(people[fold]) for fold in plan.folds] == [{1, 4}, {2, 5}, {3}]
    assert (np.sum(plan.folds, axis=0) == (people != -1)).all()
    assert set(people[every_third_person(people)]) == {3}


def test_a_test_split_is_never_trained_on():
    for people, method in (
        (None, "test split"),
        (PEOPLE, "unseen people"),
        (np.arange(24) // 2 % 3, "unseen people"),
    ):
        plan = plan_evaluation(Y, people, LAST_THIRD)
        assert plan.method == method
        assert (plan.training == (LAST_THIRD == "train")).all()
        for fold in plan.folds if people is not None else ():
            assert set(people[fold]).isdisjoint(people[plan.training & ~fold])


@pytest.mark.parametrize(
    ("people", "reason"),
    [(None, "does not say who is who"), (Y * 0, "one person"), (Y, "too few gestures")],
)
def test_it_says_why_it_cannot_judge_on_unseen_people(people, reason):
    plan = plan_evaluation(Y, people)
    assert plan.method == "cross-validation"
    assert reason in plan.caveats[0]
    with pytest.raises(DataError, match=reason):
        plan_evaluation(Y, people, leave_one_person_out=True)


def test_one_recording_of_each_gesture_gives_no_figure():
    X, y = waves(each=1)
    plan = plan_evaluation(y)
    assert plan.method == "none"
    assert evaluate(GestureForest(2).fit(X, y), plan, X, y).accuracy is None


def test_a_gesture_that_only_one_person_made_is_pointed_out():
    y = np.where(np.arange(24) == 0, "bow", Y.astype(str))
    assert "bow" in plan_evaluation(y, PEOPLE).caveats[0]


def test_leaving_one_person_out_agrees_with_scikit_learn():
    X, y = waves(classes=6, channels=1)
    people, model = np.arange(len(y)) % 4, GestureForest(1, max_depth=1).fit(X, y)
    peer = cross_val_predict(model, X, y, groups=people, cv=LeaveOneGroupOut())
    plan = plan_evaluation(y, people, leave_one_person_out=True)
    evaluation = evaluate(model, plan, X, y, people)
    assert (evaluation.confusion == confusion_matrix(y, peer)).all()
    assert evaluation.accuracy == (peer == y).mean() < 1
    assert evaluation.by_person == {p: (peer == y)[people == p].mean() for p in range(4)}
