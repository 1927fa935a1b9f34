"""Alignment and views, against their definitions worked out the slow way."""

import math
from itertools import pairwise

import numpy as np
import pytest

from woodlot.features.alignment import Aligner, warp
from woodlot.features.views import column_values, prepare
from woodlot_hw.format.gestures import GestureColumn, Summary, View
from woodlot_hw.format.records import join


def paths(i, j):
    if i < 0 or j < 0:
        return []
    before = paths(i - 1, j - 1) + paths(i - 1, j) + paths(i, j - 1) if i or j else [[]]
    return [[*path, (i, j)] for path in before]


@pytest.mark.parametrize(("band", "penalty"), [(0, 0), (1, 0), (2, 30), (4, 0), (4, 200)])
def test_warping_finds_the_cheapest_of_all_paths(band, penalty):
    guides, templates = np.random.default_rng(band).integers(0, 256, (2, 6, 5, 2), np.uint8)
    spans, costs = warp(guides, templates[:1], band, penalty)
    allowed = [path for path in paths(4, 4) if all(abs(i - j) <= band for i, j in path)]

    def cost(recording, path):
        cells = sum(abs(recording[i].astype(int) - templates[0, j]).sum() for i, j in path)
        return cells + penalty * sum(a[0] == b[0] or a[1] == b[1] for a, b in pairwise(path))

    for recording, found, total in zip(guides, spans[:, 0], costs[:, 0], strict=True):
        taken = [(i, j) for j, (first, last) in enumerate(found) for i in range(first, last + 1)]
        assert taken in allowed
        assert total == cost(recording, taken) == min(cost(recording, path) for path in allowed)


@pytest.fixture(scope="module")
def aligned():
    rng = np.random.default_rng(0)
    aligner = Aligner(
        weights=np.array([[256], [0]], np.int16),
        offsets=np.array([128], np.int16),
        templates=rng.integers(0, 256, (2, 7, 1), np.uint8),
        zeros=np.array([0, 30_000], np.uint16),
        band=3,
        penalty=0,
    )
    return prepare(rng.integers(0, 65536, (100, 7, 2), np.uint16), aligner)


def values(aligned, view, frame):
    column = join(GestureColumn, view=view, frame=frame, channel=1)
    return column_values(aligned, 1, np.array([column], np.uint16))[0].astype(int)


def test_views_of_a_span_follow_their_definitions(aligned):
    curves = aligned.codes[..., 1].astype(int)
    spans = list(zip(curves, aligned.spans[:, 1, 3].tolist(), strict=True))
    means = np.array([math.ceil(curve[first : last + 1].mean()) for curve, (first, last) in spans])
    changes = [(curve[last] - curve[max(first - 2, 0)]) / 2 for curve, (first, last) in spans]
    centred = np.clip(means - curves.mean(axis=1) + 32768, 0, 65535)
    assert (values(aligned, View.MEAN, 3) == means).all()
    assert abs(values(aligned, View.CHANGE, 3) - 32768 - changes).max() <= 0.5
    assert abs(values(aligned, View.CENTRED, 3) - centred).max() < 4


def test_statistics_rank_recordings_as_the_real_ones_do(aligned):
    curves = aligned.codes[..., 1].astype(float)
    assert (values(aligned, View.SUMMARY, Summary.MINIMUM) == curves.min(axis=1)).all()
    assert (values(aligned, View.SUMMARY, Summary.MAXIMUM) == curves.max(axis=1)).all()
    rms = np.sqrt(((curves - 30_000) ** 2).mean(axis=1))
    for summary, real in ((Summary.DEVIATION, curves.std(axis=1)), (Summary.RMS, rms)):
        steps = np.diff(values(aligned, View.SUMMARY, summary)[np.argsort(real)])
        assert (steps >= 0).all()
        assert (steps > 0).mean() > 0.85
