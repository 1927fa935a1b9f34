"""Simulated echoes of simulated people, for the ultrasonic front end.

Nothing here was recorded, and accuracy on it says nothing of accuracy in the real world. Every
function gives the same result for the same seed. Samples are the ADCs' words, as
``features.ultrasound.process`` takes them, in whole hops.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.ultrasound import HOP, PULSE_SAMPLES, RECEIVERS

from ..features.ultrasound import FRAME_RATE, MOVEMENT, process
from .acoustics import digitise, echoes, room
from .hands import GESTURES, Person, hand_paths

__all__ = ["GESTURES", "Person", "perform", "recordings", "rest", "stream"]

Samples = NDArray[np.uint16]
Seed = int | Sequence[int]


def stream(
    person: Person, gestures: Iterable[str], seed: Seed, *, rest: float = 1.0
) -> tuple[Samples, list[tuple[int, int]]]:
    """Gestures with ``rest`` seconds around each, and the first and last frame of each."""
    rng = np.random.default_rng(seed)
    pause = math.ceil(rest * FRAME_RATE)
    hops, performances, spans = pause, [], []
    for gesture in gestures:
        echo = echoes(hand_paths(person, gesture, rng), person.strengths)
        # A gesture does not wait for a frame to begin.
        start = hops * HOP + int(rng.integers(HOP))
        end = math.ceil((start + len(echo)) / HOP)
        performances.append((start, echo))
        spans.append((hops, end - 2))
        hops = end + pause
    signal = np.zeros((hops * HOP, PULSE_SAMPLES, RECEIVERS))
    for start, echo in performances:
        signal[start : start + len(echo)] = echo
    return digitise(signal, room(np.random.default_rng(person.room)), rng), spans


def perform(person: Person, gesture: str, seed: Seed, *, rest: float = 0.3) -> Samples:
    """One gesture, with ``rest`` seconds before and after."""
    return stream(person, [gesture], seed, rest=rest)[0]


def rest(person: Person, seconds: float, seed: Seed) -> Samples:
    """The person's room with no hand in it."""
    return stream(person, [], seed, rest=seconds)[0]


def recordings(
    people: int, repetitions: int, seed: int = 0
) -> tuple[list[NDArray[np.int16]], NDArray[np.str_], NDArray[np.int64]]:
    """The features of every gesture of so many people, cut beforehand: X, y and subjects.

    A recording runs from the first to the last frame that shows the hand. Subject n is
    ``Person.random(seed + n)``.
    """
    X = []
    for subject in range(people):
        person = Person.random(seed + subject)
        for repetition in range(repetitions):
            samples, spans = stream(person, GESTURES, [seed + subject, 1, repetition], rest=0)
            features = process(samples).features
            for first, last in spans:
                seen = first + np.flatnonzero(features[first : last + 1, MOVEMENT].any(axis=1))
                X.append(features[seen[0] : seen[-1] + 1])
    subjects = np.arange(people).repeat(repetitions * len(GESTURES))
    return X, np.tile(GESTURES, people * repetitions), subjects
