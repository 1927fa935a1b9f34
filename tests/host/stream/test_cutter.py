"""The golden cutter, on streams drawn by hand."""

from dataclasses import replace

import numpy as np
import pytest

from woodlot import DataError, ModelError
from woodlot.demo.streams import resting
from woodlot.stream import Cutter, Fault, Listening, Sensor, cut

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
    cutter, none = Cutter(replace(PLAIN, step=1)), 9
    answers = [1, 2, 2, 2, 1, 2, 2, none, none, 2, 2, 3, 3]
    assert [n for n, each in enumerate(answers) if cutter.accepts(each, none)] == [2, 10, 12]


def test_a_sensor_that_freezes_in_mid_gesture_is_stuck():
    cutter = Cutter(replace(PLAIN, absolute=False, frozen=100))
    assert not any(cutter.push([value]) for value in [0, 1, 10, 20, 30, *[30] * 20])
    assert cutter.fault == Fault.STUCK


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


def test_settings_survive_their_bytes():
    for listening in (PLAIN, Listening.ultrasound(), Listening.accelerometer(400)):
        assert Listening.from_bytes(listening.to_bytes()) == listening
