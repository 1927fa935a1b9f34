import numpy as np
import pytest
from gestures import waves
from scipy.ndimage import gaussian_filter1d
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from woodlot import DataError, GestureForest
from woodlot.features.recordings import gather
from woodlot.learn.evaluation import evaluate, plan_evaluation
from woodlot.learn.folds import every_third_person, take
from woodlot.learn.repeats import find_repeats

Y = np.arange(24) % 2
PEOPLE = np.arange(24) // 4
LAST_THIRD = np.where(np.arange(24) < 16, "train", "test")


def judged(X, y, people=None, split=None):
    plan = plan_evaluation(y, people, split)
    model = GestureForest(5, augment=0).fit(take(X, plan.training), y[plan.training])
    return evaluate(model, plan, X, y, people)


def windows(frames, window, step, seed=0):
    """Of smooth noise, from a log for each of four labels."""
    logs = gaussian_filter1d(np.random.default_rng(seed).normal(size=(4, frames, 3)), 3, axis=1)
    starts = range(0, frames - window + 1, step)
    X = np.array([log[start : start + window] for log in logs for start in starts])
    return X, np.repeat(np.arange(4), len(starts))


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
    assert "bow" in judged(waves()[0], y, PEOPLE).plan.caveats[0]


def test_leaving_one_person_out_agrees_with_scikit_learn():
    X, y = waves(classes=6, channels=1)
    people, model = np.arange(len(y)) % 4, GestureForest(1, max_depth=1).fit(X, y)
    peer = cross_val_predict(model, X, y, groups=people, cv=LeaveOneGroupOut())
    plan = plan_evaluation(y, people, leave_one_person_out=True)
    evaluation = evaluate(model, plan, X, y, people)
    assert (evaluation.confusion == confusion_matrix(y, peer)).all()
    assert evaluation.accuracy == (peer == y).mean() < 1
    assert evaluation.by_person == {p: (peer == y)[people == p].mean() for p in range(4)}


@pytest.mark.parametrize("across", ["folds", "people", "the split"])
def test_copies_of_noise_are_not_recognised(across):
    X, y = np.random.default_rng(0).normal(size=(120, 20, 3)), np.arange(120) % 4
    X, y = np.concatenate([X, X[:60]]), np.concatenate([y, y[:60]])
    people = np.arange(180) // 60 if across == "people" else None
    split = np.where(np.arange(180) < 120, "train", "test") if across == "the split" else None
    evaluation = judged(X, y, people, split)
    assert evaluation.accuracy < 0.4
    assert any("60 recordings are copies" in caveat for caveat in evaluation.plan.caveats)
    if across == "folds":
        assert evaluation.tested == 180
        assert all((fold[:60] == fold[120:]).all() for fold in evaluation.plan.folds)


def test_no_model_trains_on_a_window_that_overlaps_its_test(monkeypatch):
    (X, y), trained, fit = windows(600, 100, 10), [], GestureForest.fit
    monkeypatch.setattr(
        GestureForest, "fit", lambda model, X, *rest: trained.append(X) or fit(model, X, *rest)
    )
    plan = judged(X, y).plan
    assert len(plan.folds) == 3 and "overlap" in plan.caveats[1]
    for known, fold in zip(trained[1:], plan.folds, strict=True):
        assert len(known) == (~np.isin(X, X[fold]).any(axis=(1, 2))).sum()
        assert not np.isin(known, X[fold]).any()


def test_windows_that_all_overlap_give_no_figure():
    evaluation = judged(*windows(150, 100, 10))
    assert (evaluation.accuracy, evaluation.plan.method) == (None, "none")
    assert "overlap" in evaluation.plan.description


def test_rest_padding_and_coarse_readings_are_not_taken_for_repeats():
    coarse = np.random.default_rng(0).integers(2, size=(200, 40, 1))
    X = [*np.pad(coarse, [(0, 0), (20, 20), (0, 0)]), *np.zeros((10, 30, 1))]
    fold = np.arange(len(X)) % 2 == 0
    assert (find_repeats(gather(X)).around(fold) == fold).all()
