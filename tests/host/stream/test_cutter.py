"""The golden cutter, on streams drawn by hand."""

from dataclasses import replace

import numpy as np
import pytest
from listeners import waving, waving_image

from woodlot import DataError, ModelError
from woodlot.demo.streams import resting
from woodlot.stream import Fault, Gesture, Listening, Sensor, Trouble, cut, recognise
from woodlot.stream.cutter import Calm, Cutter
from woodlot.stream.golden import reported
from woodlot.stream.scoring import Score, Stream, score

PLAIN = Listening(
    sensor=Sensor.LINK, watched=(0,), absolute=True, quiet=1, loud=4, pause=3, shortest=2, longest=6
)


def cuts(drawing, **changes):
    """Each digit is a frame's activity."""
    frames = [[int(digit)] for digit in drawing]
    return [(span.start, span.stop) for span in cut(replace(PLAIN, **changes), frames)]


@pytest.mark.parametrize(
    ("drawing", "expected"),
    [
        ("0025520000", [(2, 6)]),
        ("05500", []),  # The pause is not over.
        ("05005000", [(1, 5)]),  # A halt shorter than the pause.
        ("55000550000", [(0, 2), (5, 7)]),
        ("0444400000", []),  # Never loud.
        ("05000", []),  # A knock.
        ("555555000", [(0, 6)]),
        ("555555500055000", [(10, 12)]),  # One frame too long.
    ],
)
def test_a_gesture_runs_from_its_first_moving_frame_to_its_last(drawing, expected):
    assert cuts(drawing) == expected


def test_no_part_of_a_movement_that_clipped_is_cut():
    assert cuts("0559555000" + "55000", limit=9) == [(10, 12)]


def test_windows_slide_on_only_while_something_moves():
    assert cuts("0000000500000000", longest=4, step=2) == [(4, 8), (6, 10)]
    assert cuts("5555955555555", longest=4, step=2, limit=9) == [(0, 4), (5, 9), (7, 11), (9, 13)]


def test_a_run_of_windows_reports_its_gesture_once():
    answers = [1, 2, 2, 2, 1, 2, 2, 9, 9, 2, 2, 3, 3, None, 3, 3]
    events = [Gesture(each, range(n, n + 1)) if each else Calm() for n, each in enumerate(answers)]
    assert [each.frames.start for each in reported(events, agree=2, none=9)] == [2, 10, 12, 15]


def test_a_sensor_that_freezes_in_mid_gesture_is_stuck():
    cutter = Cutter(replace(PLAIN, absolute=False, frozen=100), 1)
    trouble, calm = cutter.feed(np.c_[[0, 1, 10, 20, 30, *[30] * 20]])
    assert (trouble, type(calm)) == (Trouble(Fault.STUCK, 8), Calm)


@pytest.mark.parametrize(
    ("readings", "faults", "cause"),
    [(2, None, "3 readings a frame, not 2"), (4, None, "not 4"), (3, [Fault.NONE], "but 1 faults")],
)
def test_a_stream_that_does_not_suit_the_model_is_refused(readings, faults, cause):
    with pytest.raises(DataError, match=cause):
        recognise(waving_image(), np.zeros((9, readings)), faults)


@pytest.mark.parametrize("rate", [12.5, 50])
def test_ten_minutes_in_a_still_hand_are_not_cut(rate):
    frames = resting(np.tile([60, -90, 210], (int(600 * rate), 1)), np.random.default_rng(1))
    assert cut(Listening.accelerometer(rate), frames) == {}


@pytest.mark.parametrize("frames", [[[0.5]], [[40_000]], [[np.nan]], [1, 2], np.zeros((2, 97))])
def test_readings_that_a_board_could_not_take_are_refused(frames):
    with pytest.raises(DataError):
        cut(PLAIN, frames)


@pytest.mark.parametrize("change", [{"pause": 1}, {"step": 7}, {"loud": 0}, {"longest": 10**6}])
def test_impossible_settings_are_refused_by_name(change):
    with pytest.raises(ModelError, match=next(iter(change))):
        replace(PLAIN, **change)


def test_a_gesture_is_right_only_if_it_is_reported_once_and_by_its_name():
    frames, ((first, name), (second, _), _) = waving()
    silent = (range(2), name), (first, name), (second, name)
    doubled = [(range(first.start, second.stop), name)]
    scores = [score(waving_image(), [Stream(frames, done)]) for done in (silent, doubled)]
    assert scores == [Score(3, 1, 1, 1), Score(1, 0, 0, 2)]


def test_settings_survive_their_bytes():
    for listening in (PLAIN, Listening.ultrasound(), Listening.accelerometer(400)):
        assert Listening.from_bytes(listening.to_bytes()) == listening
