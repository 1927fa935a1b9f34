"""Logs that are not yet recordings: radar points, unbroken streams, and recordings on one line."""

import numpy as np
import pandas as pd
import pytest
from saved_files import assert_holds, lines, read_file, recording, save, table

import woodlot
from woodlot import DataError


def points(frames, seed=0):
    random = np.random.default_rng(seed)
    counts = random.integers(1, 9, len(frames))
    values = random.normal(size=(counts.sum(), 3)).round(4)
    return pd.DataFrame(
        {"Frame #": np.repeat(frames, counts), "# Obj": np.repeat(counts, counts)}
        | dict(zip(["X", "Y", "Doppler"], values.T, strict=True))
    )


def test_radar_points_become_statistics_of_each_frame(tmp_path):
    log = points(np.arange(100, 112))
    data = read_file(tmp_path, log.to_csv(index=False))
    found = pd.DataFrame(data.X[0], columns=data.channels, index=range(100, 112))
    frames, approaching = log.groupby("Frame #"), log[log.Doppler < 0].groupby("Frame #")
    expected = {
        "count": frames.size(),
        "x_mean": frames.X.mean(),
        "y_std": frames.Y.std(ddof=0),
        "doppler_min": frames.Doppler.min(),
        "x_max": frames.X.max(),
        "neg_count": approaching.size(),
        "neg_y": approaching.Y.mean(),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values.reindex(found.index, fill_value=0))
    assert not any("obj" in name for name in data.channels)


def test_a_radar_log_is_cut_at_its_gaps_and_empty_frames_are_zeros(tmp_path):
    frames = np.r_[0:4, 6:10, 40:49, 70:72, 100:111]
    data = read_file(tmp_path, points(frames).to_csv(index=False))
    assert [len(one) for one in data.X] == [10, 9, 11]
    assert np.flatnonzero(~data.X[0].any(axis=1)).tolist() == [4, 5]
    assert "dropped 1 pieces of under 4 frames" in data.notes


def test_radar_files_of_one_gesture_each_stay_whole(tmp_path):
    text = points(np.r_[0:8, 20:28]).to_csv(index=False)
    save(tmp_path, {"push/1.csv": text, "pull/1.csv": text})
    assert len(woodlot.read(tmp_path)) == 2
    assert len(woodlot.read(tmp_path, gap=5)) == 4


def stream(size, firsts):
    """Gravity and noise on four channels, and a wave on two of them at each of ``firsts``."""
    random = np.random.default_rng(size)
    log = random.normal([0, 0, 9.8, 500], [0.02, 0.02, 0.02, 5], (firsts[-1] + 3 * size, 4))
    phase = np.linspace(0, 2 * np.pi, size)
    for first in firsts:
        strength = random.uniform(2, 5)
        log[first : first + size, :2] += strength * np.c_[np.sin(phase), 1 - np.cos(phase)]
    return log


@pytest.mark.parametrize("size", [12, 50, 200])
def test_a_log_is_cut_into_its_bursts_of_movement(tmp_path, size):
    firsts = size * np.array([2, 5, 7, 15, 18])
    log = stream(size, firsts)
    data = read_file(tmp_path, table(log, "a,b,c,d"), "wave.csv", cut=True)
    found = [np.flatnonzero(log[:, 3] == one[0, 3])[0] for one in data.X]
    np.testing.assert_allclose(found, firsts, atol=max(3, size / 10))
    np.testing.assert_allclose([len(one) for one in data.X], size, atol=max(5, size / 5))
    assert data.y.tolist() == ["wave"] * 5
    assert read_file(tmp_path, lines(log), cut=True, window=2 * size).X.shape == (5, 2 * size, 4)


def test_a_log_without_pauses_is_cut_only_into_windows(tmp_path):
    log = recording(0, 105)
    with pytest.raises(DataError, match="--window"):
        read_file(tmp_path, table(log), cut=True)
    assert_holds(read_file(tmp_path, table(log), window=50), [log[:50], log[50:100]])
    assert_holds(read_file(tmp_path, table(log), window=65, step=40), [log[:65], log[40:]])
    with pytest.raises(DataError, match="window's 200 frames"):
        read_file(tmp_path, table(log), window=200)


def test_a_log_is_cut_where_its_clock_leaps(tmp_path):
    log = recording(0, 30)
    text = table(np.c_[np.r_[0:10, 12:22, 50:60] / 100, log], "time,ax,ay,az")
    assert_holds(read_file(tmp_path, text, gap=5), [log[:20], log[20:]])


def test_a_recording_on_one_line_is_unfolded(tmp_path):
    frames = recording(0, 28) + np.array([11, -40, 70])
    assert_holds(read_file(tmp_path, lines([frames.ravel()], " ").strip() + " END"), [frames])


def test_rows_are_unfolded_into_the_given_number_of_channels(tmp_path):
    takes = [recording(n, 12) for n in range(3)]
    text = "".join(y + "," + lines([x.ravel()]) for y, x in zip("pqp", takes, strict=True))
    data = read_file(tmp_path, text, channels=3)
    assert_holds(data, takes)
    assert data.y.tolist() == list("pqp")
    with pytest.raises(DataError, match="line 1: 36 values are not whole frames of 5"):
        read_file(tmp_path, text, channels=5)
    with pytest.raises(DataError, match="pass --channels"):
        read_file(tmp_path, lines([takes[0].ravel()]), kind="recordings")
