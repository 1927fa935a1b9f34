"""Small models and a small SoC for the tests of devices, and a check against the plain walk."""

import functools

import numpy as np
from forests import image_of, plain_scores, random_codes, random_forest

from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.ports import Schedule
from woodlot_hw.soc.config import SocConfig

SMALL = SocConfig(
    engine=EngineConfig(walkers=1, lane_words=64, columns=16, outputs=8, aligners=0),
    baud=12_500_000,
    ultrasound=False,
    accelerometer=False,
    display=False,
)


@functools.cache
def model(seed, **options):
    """A random forest and its image."""
    forest = random_forest(seed, **options)
    return forest, image_of(forest)


def assert_runs(device, forest, samples=8):
    """The device gives the forest's scores."""
    codes = random_codes(0, samples, forest.inputs)
    results = device._infer(codes, Schedule.ALL, True)
    expected = plain_scores(forest, codes)
    np.testing.assert_array_equal(results.scores, expected)
    np.testing.assert_array_equal(results.labels, expected.argmax(axis=1))


def program(device, raw):
    """Put bytes at the start of the model area as a programmer would, and reset the SoC."""
    start = device.board.config.model_start
    device.board.chip.memory.data[start : start + len(raw)] = raw
    device.board.reset()
