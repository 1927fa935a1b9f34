import numpy as np
import pytest

import woodlot
from woodlot import echoes
from woodlot.echoes import acoustics
from woodlot.errors import DataError
from woodlot.features.ultrasound import FEATURE_NAMES, MOVEMENT, process
from woodlot.features.ultrasound.units import PULSE_RATE, RANGE_UNIT, SPEED_UNIT
from woodlot.learn.folds import every_third_person, take


def features_of_a_point(place, velocity):
    seconds = (np.arange(64) - 32) / PULSE_RATE
    path = np.add(place, np.outer(seconds, velocity))[:, None]
    rng = np.random.default_rng(0)
    signal = acoustics.echoes(path, np.array([100]))
    (features,) = process(acoustics.digitise(signal, acoustics.room(rng), rng)).features
    return dict(zip(FEATURE_NAMES, features.astype(int), strict=True))


@pytest.mark.parametrize("height", [0.07, 0.10, 0.13, 0.16])
@pytest.mark.parametrize(
    "velocity", [(0, 0, -1.1), (0, 0, -0.2), (0, 0, 0.1), (0, 0, 0.6), (0.5, 0, 0.3)]
)
def test_a_known_target_comes_out_at_its_range_and_speed(height, velocity):
    place = np.array([0.01, -0.01, height])
    features = features_of_a_point(place, velocity)
    for name, receiver in zip(("left", "right", "far"), acoustics.RECEIVER_PLACES, strict=True):
        legs = np.array([place, place - receiver])
        lengths = np.linalg.norm(legs, axis=1)
        closing = -np.mean(legs @ velocity / lengths)
        # A fast target covers several gates in one frame, and is loudest where it is nearest.
        blur = abs(closing) * 64 / PULSE_RATE
        assert abs(features[f"{name}_mean_range"] * RANGE_UNIT - lengths.mean()) < 0.005 + blur / 10
        assert abs(features[f"{name}_mean_speed"] * SPEED_UNIT - closing) < 0.01 + abs(closing) / 40


def test_a_target_that_stands_still_is_clutter():
    assert not any(features_of_a_point([0, 0, 0.07], [0, 0, 0]).values())


def test_an_empty_room_gives_features_of_zero():
    for seed in range(6):
        frames = process(echoes.rest(echoes.Person.random(seed), 10, seed))
        assert len(frames.features) >= 189
        assert not frames.features.any()
        assert not frames.health.any()


def test_a_stream_moves_only_where_it_says():
    samples, spans = echoes.stream(echoes.Person.random(1), echoes.GESTURES, 0, rest=0.5)
    moving = process(samples).features[:, MOVEMENT].any(axis=1)
    assert len(spans) == 8
    for first, last in spans:
        assert moving[first : last + 1].sum() >= 4
        moving[first : last + 1] = False
    assert not moving.any()


def test_the_seed_decides_the_echoes():
    first, again, other = (
        echoes.perform(echoes.Person.random(0), "close", seed) for seed in (5, 5, 6)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_unknown_gesture_is_refused():
    with pytest.raises(DataError, match=r"'wave'.*left_to_right"):
        echoes.perform(echoes.Person.random(0), "wave", 0)


@pytest.mark.parametrize("paths", [np.ones((4, 1, 3)), np.full((4, 2, 3), np.nan)])
def test_scatterers_without_places_are_refused(paths):
    with pytest.raises(DataError, match="each of 2 scatterers"):
        acoustics.echoes(paths, np.ones(2))


def test_gestures_of_unseen_simulated_people_are_recognised():
    X, y, subjects = echoes.recordings(people=90, repetitions=3, seed=1000)
    test = every_third_person(subjects)
    model = woodlot.GestureForest(random_state=0).fit(take(X, ~test), y[~test])
    assert model.score(take(X, test), y[test]) >= 0.94
