"""Ways to hold recordings out from training."""

from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .repeats import Repeats

Mask = NDArray[np.bool_]

#: The subject of a recording by nobody known.
UNKNOWN = -1
FOLDS = 3


def take(values: Any, mask: Mask) -> Any:
    """The marked items of an array or list; None for None."""
    if values is None:
        return None
    return values[mask] if isinstance(values, np.ndarray) else list(compress(values, mask))


def known_people(subjects: NDArray[Any] | None, among: Mask | None = None) -> list[Any]:
    """The people, in order, who made the recordings or the marked ones."""
    if subjects is None:
        return []
    people = np.unique(subjects if among is None else subjects[among]).tolist()
    return [person for person in people if person != UNKNOWN]


def every_third_person(subjects: NDArray[Any]) -> Mask:
    """The recordings of the third, sixth, ... person: the test set of the published figures."""
    return np.isin(subjects, known_people(subjects)[FOLDS - 1 :: FOLDS])


def folds_by_person(
    y: NDArray[Any], subjects: NDArray[Any] | None, training: Mask, one_by_one: bool = False
) -> list[Mask]:
    """Folds that each hold a third of the people, or one of them; none if that cannot work."""
    people = known_people(subjects)
    if subjects is None or len(people) < 2:
        return []
    count = len(people) if one_by_one else min(FOLDS, len(people))
    folds = [np.isin(subjects, people[first::count]) for first in range(count)]
    # Where each gesture has its own performer, a held-out person's gesture is never trained on.
    for fold in folds:
        trained = set(y[training & ~fold])
        if len(trained) < 2 or trained.isdisjoint(y[fold]):
            return []
    return folds


def folds_by_class(
    y: NDArray[Any], interleaved: bool = False, originals: NDArray[np.intp] | None = None
) -> list[Mask]:
    """Folds that each hold a third of every class; none if there are too few recordings.

    Neighbours are often alike or even overlap, so a third is one run of recordings, unless
    ``interleaved``. A class's only recording is never held out. A copy goes with its original.
    """
    numbers, everyone = np.full(len(y), -1), np.arange(len(y))
    originals = everyone if originals is None else originals
    for label in np.unique(y):
        rows = np.flatnonzero((y == label) & (originals == everyone))
        if len(rows) > 1:
            places = np.arange(len(rows))
            numbers[rows] = places % FOLDS if interleaved else places * FOLDS // len(rows)
    return [numbers[originals] == number for number in range(FOLDS) if number in numbers]


def folds_apart(
    y: NDArray[Any], folds: list[Mask], training: Mask, repeats: Repeats
) -> list[tuple[Mask, Mask]]:
    """What may be trained on without giving a fold away, and the fold, if two classes are left."""
    tests = [(training & ~repeats.around(fold), fold) for fold in folds]
    return [(rest, fold) for rest, fold in tests if len(np.unique(y[rest])) > 1]
