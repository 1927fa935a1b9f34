"""The model that the demo and the default benchmark run."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..compiler import compile
from ..data import read
from ..image import Image
from ..learn import GestureForest
from ..learn.folds import every_third_person, known_people, take
from . import RECORDINGS


class Recogniser(NamedTuple):
    """An image, and recordings by people whom it was not trained on."""

    image: Image
    X: Any
    y: NDArray[Any]
    #: What the data is, in a few words.
    description: str


def train_recogniser() -> Recogniser:
    """Train on the shipped recordings, holding every third person out."""
    data = read(RECORDINGS)
    assert data.y is not None and data.subjects is not None
    unseen = every_third_person(data.subjects)
    model = GestureForest(random_state=0, channel_names=data.channels, n_jobs=-1, verbose=True)
    model.fit(take(data.X, ~unseen), data.y[~unseen])
    trainers, testers = (len(known_people(data.subjects, mask)) for mask in (~unseen, unseen))
    return Recogniser(
        compile(model),
        take(data.X, unseen),
        data.y[unseen],
        f"{len(model.classes_)} shoulder exercises from a smartwatch; "
        f"trained on {trainers} people, tested on {testers} others",
    )
