import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from woodlot import DataError, ImageError
from woodlot.features.recordings import gather
from woodlot.features.scaling import Scaling


def fitted(X, frames=5):
    return Scaling.fit(gather(X), frames)


@pytest.mark.parametrize("length", [1, 2, 4, 5, 7, 10, 123])
def test_codes_are_those_of_exact_arithmetic(length):
    recording = np.random.default_rng(length).normal(3, 1, (length, 3)) * [1e-7, 1, 1e9]
    scaling = fitted([recording * 0.5])
    codes = [
        [
            min(max(math.floor(Fraction(x) * Fraction(2) ** int(shift)) + offset, 0), 65535)
            for x, shift, offset in zip(row, scaling.shifts, scaling.offsets.tolist(), strict=True)
        ]
        for row in recording
    ]
    parts = np.repeat(codes, 5, axis=0).reshape(5, length, 3)
    assert (scaling.encode([recording])[0] == (parts.sum(axis=1) + length // 2) // length).all()


@pytest.mark.parametrize(
    ("centre", "spread"), [(0, 1), (0, 1e-300), (0, 3e307), (1e12, 1), (-5, 1e-9), (0, 1e-30)]
)
def test_any_scale_keeps_its_detail_and_its_order(centre, spread):
    X = centre + spread * np.linspace(-1, 1, 1000).reshape(-1, 5, 1)
    codes = fitted(X).encode(X).ravel().astype(int)
    assert (np.diff(codes) > 0).all()
    assert np.ptp(codes) <= 32768


def test_values_beyond_the_training_range_saturate():
    scaling = fitted(np.linspace(0, 1, 50).reshape(10, 5, 1))
    huge = np.array([-1.7e308, -1e5, 0.5, 1e5, 1.7e308]).reshape(1, 5, 1)
    assert scaling.encode(huge).ravel().tolist() == [0, 0, 32768, 65535, 65535]


def test_outliers_do_not_flatten_the_rest():
    X = np.random.default_rng(0).normal(size=(200, 5, 1))
    X[:10, 0] = 1e12
    assert fitted(X).encode(X[10:]).std() > 200


def test_a_constant_channel_and_a_rare_spike_both_survive():
    X = np.zeros((8000, 5, 3))
    X[..., 1], X[77, 2, 2] = 9.81, 1e-3
    codes = fitted(X).encode(X)
    assert (codes[..., :2] == 32768).all()
    assert codes[77, 2, 2] > codes[0, 0, 2] + 10_000


def test_integers_floats_arrays_and_lists_give_the_same_codes():
    X = np.random.default_rng(0).integers(-2000, 2000, (6, 9, 2))
    scaling = fitted(X)
    for same in (X.astype(np.int16), X.astype(np.float32), list(X), X.tolist(), iter(X)):
        assert (scaling.encode(same) == scaling.encode(X)).all()


def test_dataframe_columns_are_matched_by_name():
    X = np.random.default_rng(0).normal(size=(2, 9, 2))
    frames = [pd.DataFrame({"time": "noon", "b": x[:, 1], "a": x[:, 0]}) for x in X]
    assert (fitted(X).encode(frames, ["a", "b"]) == fitted(X).encode(X)).all()
    with pytest.raises(DataError, match="recording 0 has no column c"):
        fitted(X).encode(frames, ["a", "c"])


def test_the_section_reads_back_and_a_cut_one_is_refused():
    X = np.random.default_rng(0).normal(-40, 1, (4, 9, 3)) * [1e-9, 1, 1e9]
    scaling = fitted(X).keep(np.array([0, 2]))
    assert (Scaling.from_bytes(bytes(scaling)).encode(X) == fitted(X).encode(X)[..., ::2]).all()
    for length in (0, 3, 4, 16, 27):
        with pytest.raises(ImageError):
            Scaling.from_bytes(bytes(scaling)[:length])


GOOD = np.ones((4, 2))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([GOOD, np.ones((4, 3))], "recording 1 has 3 channels, not 2"),
        (np.ones((2, 4, 5)), "recording 0 has 5 channels, not 2"),
        ([GOOD, np.ones((0, 2))], "recording 1 is empty"),
        ([GOOD, GOOD, [[1, 1], [1, np.nan]]], "recording 2 has NaN in frame 1, channel 1"),
        ([GOOD * -np.inf], "recording 0 has an infinite value"),
        ([[[1, None]]], "recording 0 has NaN"),
        ([[["up", "down"]]], "recording 0 must hold real numbers"),
        ([GOOD * 1j], "recording 0 must hold real numbers"),
        ([[[1, 2], [3]]], "recording 0 must hold real numbers"),
        (GOOD, "3-D array"),
        ([np.ones(4)], r"recording 0 has shape \(4,\)"),
        ("data.csv", "not str"),
        (None, "not NoneType"),
    ],
)
def test_bad_input_names_its_cause(X, message):
    with pytest.raises(DataError, match=message):
        fitted([GOOD]).encode(X)
