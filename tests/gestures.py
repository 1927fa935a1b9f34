"""Recordings for tests: seeded waves, and the shipped set divided by person."""

from functools import cache

import numpy as np

import woodlot
from woodlot.demo import RECORDINGS
from woodlot.learn.folds import every_third_person, take


def waves(classes=3, each=8, channels=3, seed=0, lengths=(12, 40)):
    """Noisy curves of different lengths and paces. A class has the same shape for every seed."""
    shapes = np.random.default_rng(7).normal(size=(classes, 4, channels))
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(classes), each)
    X = []
    for k in y:
        t = np.linspace(0, 1, rng.integers(*lengths)) ** rng.uniform(0.8, 1.25)
        curve = np.sin(np.pi * np.outer(t, [1, 2, 3, 4])) @ shapes[k]
        X.append(curve + rng.normal(0, 0.1, curve.shape))
    return X, y


@cache
def exercises():
    """The shipped recordings: (X, y, people) to train on, and the same of unseen people."""
    data = woodlot.read(RECORDINGS)
    test = every_third_person(data.subjects)
    return [
        [take(part, mask) for part in (data.X, data.y, data.subjects)] for mask in (~test, test)
    ]
