import numpy as np
import pytest
from gestures import exercises, waves

import woodlot
from woodlot import GestureForest, ModelError
from woodlot.compiler.budget import fit_within
from woodlot.learn import PAPER_RECIPE


def assert_agrees(model, X):
    with woodlot.connect("golden") as device:
        device.load(woodlot.Image(bytes(woodlot.compile(model))))
        assert (device.predict_proba(X) == model.predict_proba(X)).all()
        for schedule in ("best-first", "rounds", "all"):
            assert device.run(X, schedule).predictions.tolist() == model.predict(X).tolist()


@pytest.mark.parametrize(
    "settings",
    [{}, {"reject": 0.2}, {"guides": 3, **PAPER_RECIPE}, {"n_frames": 2}, {"n_frames": 32}],
)
def test_the_image_gives_the_models_answers_on_real_recordings(settings):
    (X, y, _), (unseen, _, _) = exercises()
    model = GestureForest(6, **settings).fit(X[::5], y[::5])
    assert_agrees(model, unseen + [x * 1e4 for x in unseen[::20]] + [x[:1] for x in unseen[::20]])


@pytest.mark.parametrize(("classes", "channels"), [(2, 1), (64, 2), (3, 130)])
def test_the_image_gives_the_models_answers_at_the_limits(classes, channels):
    model = GestureForest(2).fit(*waves(classes, 2, channels))
    assert_agrees(model, waves(classes + 1, 3, channels, seed=1)[0])


@pytest.mark.parametrize(
    "labels",
    [
        np.array([True, False]),
        np.array([7.0, -2.0]),
        np.array([3, 200], np.uint8),
        np.array(["</b>", "手"], object),
        np.array([np.int64(4), np.int64(2)], object),
    ],
)
def test_labels_come_back_as_they_went_in(labels):
    X, y = waves(2)
    for reject in (None, True):
        model = GestureForest(5, reject=reject).fit(X, labels[y])
        assert_agrees(model, X)
    assert GestureForest(5).fit(X, labels[y]).predict(X).tolist() == labels[y].tolist()


def test_the_same_data_gives_the_same_bytes_and_keeps_the_channels_names():
    models = [GestureForest(3, channel_names=["x", "y", "z"]).fit(*waves()) for _ in range(2)]
    first, second = map(woodlot.compile, models)
    assert bytes(first) == bytes(second)
    assert first.about["features"] == ["x", "y", "z"]


def test_an_unfitted_model_is_refused():
    with pytest.raises(ModelError, match="not fitted"):
        woodlot.compile(GestureForest())


@pytest.mark.parametrize(("budget", "accuracy"), [(6000, 0.7), (16_000, 0.8)])
def test_a_budget_is_met_and_mostly_used(budget, accuracy):
    (X, y, _), (unseen, truth, _) = exercises()
    model, image = fit_within(GestureForest(), budget, X[::4], y[::4])
    assert 0.85 * budget < len(bytes(image)) <= budget
    assert bytes(image) == bytes(woodlot.compile(model))
    assert model.score(unseen, truth) > accuracy


def test_an_impossible_budget_names_one_that_works():
    with pytest.raises(ModelError, match="the smallest takes") as refusal:
        fit_within(GestureForest(), 100, *waves())
    least = int(str(refusal.value).split()[-1].replace(",", ""))
    assert len(bytes(fit_within(GestureForest(), least, *waves())[1])) == least
