import pickle

import numpy as np
import pandas as pd
import pytest
from gestures import exercises, waves
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

from woodlot import DataError, GestureForest, ModelError
from woodlot.learn import PAPER_RECIPE
from woodlot.learn.importance import channel_importances


def test_the_default_beats_the_papers_recipe_on_unseen_people():
    (X, y, _), (unseen, truth, _) = exercises()
    default = GestureForest().fit(X, y).score(unseen, truth)
    paper = GestureForest(20, guides=3, **PAPER_RECIPE).fit(X, y).score(unseen, truth)
    assert default > 0.89
    assert default > paper > 0.8


@pytest.mark.parametrize(
    ("classes", "each", "channels"), [(2, 1, 1), (3, 2, 2), (12, 4, 1), (40, 3, 3)]
)
def test_a_few_examples_are_enough(classes, each, channels):
    model = GestureForest(15).fit(*waves(classes, each, channels))
    assert model.score(*waves(classes, 5, channels, seed=1)) >= 0.85


def test_alignment_finds_an_event_wherever_it_falls():
    def pulses(seed):
        rng, y = np.random.default_rng(seed), np.arange(40) % 2
        X = rng.normal(0, 0.05, (40, 30, 2))
        for recording, k, at in zip(X, y, rng.integers(4, 24, 40), strict=True):
            recording[:, 1] = rng.choice([-1, 1], 30)
            recording[at] = 5, 2 * k - 1
        return X, y

    def accuracy(band):
        model = GestureForest(25, n_frames=30, guides=0, band=band, augment=0, relative=False)
        return model.fit(*pulses(0)).score(*pulses(1))

    assert accuracy(1) > 0.9 > 0.75 > accuracy(0)


def test_with_too_many_channels_the_telling_ones_are_kept():
    def padded(seed):
        X, y = waves(seed=seed)
        rng = np.random.default_rng(seed)
        return [np.hstack([rng.normal(size=(len(x), 200)), x]) for x in X], y

    model = GestureForest(10, guides=[5, 201]).fit(*padded(0))
    assert len(model.scaling_.sources) == 96
    assert {5, 200, 201, 202} <= set(model.scaling_.sources)
    assert channel_importances(model)[200:].sum() > 0.5
    assert model.score(*padded(1)) > 0.9


def test_guides_are_named_by_index_or_by_name():
    X, y = waves()
    frames = [pd.DataFrame(x, columns=["x", "y", "z"]) for x in X]
    by_name, by_index = GestureForest(3, guides="z").fit(frames, y), GestureForest(3, guides=[2])
    assert np.flatnonzero(by_name.aligner_.weights).tolist() == [2]
    shuffled = [frame[["z", "x", "y"]] for frame in frames]
    assert (by_name.votes(shuffled) == by_index.fit(X, y).votes(X)).all()


def test_channels_that_share_a_name_are_taken_in_order():
    X, y = waves()
    frames = [pd.DataFrame(x, columns=["x", "x", "y"]) for x in X]
    named, plain = GestureForest(3).fit(frames, y), GestureForest(3).fit(X, y)
    assert (named.votes(frames) == plain.votes(X)).all()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("time", lambda rows, label: rows / 50),
        ("stamp", lambda rows, label: pd.to_datetime(rows, unit="s")),
        ("Timestamp", lambda rows, label: pd.to_datetime(rows, unit="s").astype(str)),
        ("loggingSample(N)", lambda rows, label: rows),
        ("label", lambda rows, label: label),
    ],
)
def test_a_dataframes_clock_or_label_is_not_trained_on(name, values):
    X, y = waves()
    frames = [
        pd.DataFrame(x, columns=list("xyz")).assign(**{name: values(99 * n + np.arange(len(x)), k)})
        for n, (x, k) in enumerate(zip(X, y, strict=True))
    ]
    model = GestureForest(2).fit(frames, y)
    assert model.channel_names_ == ["x", "y", "z"]
    assert (model.votes(frames) == GestureForest(2).fit(X, y).votes(X)).all()
    with pytest.raises(DataError, match="only clocks and labels"):
        GestureForest(2).fit([frame[[name]] for frame in frames], y)


def test_a_channel_that_is_asked_for_is_kept_whatever_its_name():
    X, y = waves()
    frames = [pd.DataFrame(x, columns=["time", "activity", "index"]) for x in X]
    assert GestureForest(1).fit(frames, y).channel_names_ == ["activity", "index"]
    assert GestureForest(1, channel_names=["time"]).fit(frames, y).channel_names_ == ["time"]


def test_columns_match_whatever_their_case_and_a_lone_dataframe_gets_advice():
    X, y = waves()
    model = GestureForest(2, channel_names=["ax", "ay", "az"]).fit(X, y)
    frames = [pd.DataFrame(x[:, ::-1], columns=["AZ", "Ay", "AX"]) for x in X]
    assert (model.votes(frames) == model.votes(X)).all()
    with pytest.raises(DataError, match=r"pass \[df\]"):
        model.predict(frames[0])


def test_a_tie_goes_to_the_first_class():
    X = np.ones((4, 6, 2))
    model = GestureForest(3, augment=0).fit(X, ["b", "b", "a", "a"])
    assert model.predict(X).tolist() == ["a"] * 4
    assert model.predict_proba(X).tolist() == [[0.5, 0.5]] * 4


def test_it_works_in_a_pipeline_a_search_and_grouped_cross_validation():
    X, y = waves()
    people = np.arange(len(y)) % 2
    doubled = FunctionTransformer(lambda X: [2 * x for x in X])
    pipeline = make_pipeline(doubled, GestureForest(5))
    assert cross_val_score(pipeline, X, y, groups=people, cv=GroupKFold(2)).min() > 0.9
    grid = {"gestureforest__n_frames": np.array([2, 12])}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="neg_log_loss").fit(X, y)
    assert search.best_params_ == {"gestureforest__n_frames": 12}


def test_a_pickle_and_a_refitted_clone_vote_alike_but_another_seed_does_not():
    X, y = waves()
    model, probes = GestureForest(5).fit(X, y), waves(classes=9)[0]
    for same in (pickle.loads(pickle.dumps(model)), clone(model).fit(X, y)):
        assert (same.votes(probes) == model.votes(probes)).all()
    assert (GestureForest(5, random_state=1).fit(X, y).votes(probes) != model.votes(probes)).any()


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_estimator_repr,
    ],
)
def test_it_passes_scikit_learns_checks_that_need_no_table(check):
    check("GestureForest", GestureForest())


def test_predicting_needs_a_fit():
    with pytest.raises(NotFittedError):
        GestureForest().predict(waves()[0])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_frames": 33}, "n_frames must be a whole number from 2 to 32"),
        ({"n_estimators": 0}, "n_estimators must be"),
        ({"n_estimators": 12_000}, "36,000 trees, and the limit is 32,768"),
        ({"max_depth": 2.5}, "max_depth must be a whole number"),
        ({"band": 4}, "band must be a number from 0 to 1"),
        ({"splitter": "worst"}, "splitter must be"),
        ({"guides": [3]}, "no channel 3"),
        ({"guides": "speed"}, "no channel 'speed'"),
        ({"guides": [0] * 9}, "1 to 8 channels"),
        ({"random_state": -1}, "random_state"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ModelError, match=message):
        GestureForest(**settings).fit(*waves())


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a"] * 4, "at least two classes, but all are 'a'"),
        ([0, 1], "4 recordings, but labels of shape"),
        ([0, 1, np.nan, 1], "missing"),
        (["a", "b", None, "a"], "missing"),
        (["a", "b", np.nan, "a"], "missing"),
        ([0.1, 0.2, 0.3, 0.4], "continuous"),
        (None, "needs a label"),
    ],
)
def test_bad_labels_are_refused(y, message):
    with pytest.raises(DataError, match=message):
        GestureForest().fit(np.ones((4, 5, 2)), y)


def test_too_many_classes_are_refused():
    with pytest.raises(ModelError, match="65 classes, and the limit is 64"):
        GestureForest().fit(np.ones((65, 5, 2)), np.arange(65))
