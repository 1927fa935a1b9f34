"""Small models that listen, and streams for them."""

import functools
from dataclasses import replace

import numpy as np

import woodlot
from woodlot.demo.streams import WATCH_RATE, watch_recordings, with_rests
from woodlot.stream import Listening, with_listening

WAVING = Listening.accelerometer(WATCH_RATE)
EXERCISES = ["ABD", "ER", "ROW"]


@functools.cache
def exercises(first, end):
    """Some repetitions of each exercise by one person, in turn, and their labels."""
    X, y, people = watch_recordings()
    rows = [np.flatnonzero((y == name) & (people == people[0])) for name in EXERCISES]
    order = [each[repetition] for repetition in range(first, end) for each in rows]
    return [X[row] for row in order], y[order].tolist()


@functools.cache
def deaf_image(reject=None):
    model = woodlot.GestureForest(8, reject=reject, channel_names=list("xyz"))
    return woodlot.compile(model.fit(*exercises(0, 10)))


def waving_image(reject=None, **changes):
    return with_listening(deaf_image(reject), replace(WAVING, **changes))


def waving():
    """Three exercises that the model was not trained on, with rest around them."""
    return with_rests(*exercises(10, 11))
