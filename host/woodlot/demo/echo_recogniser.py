"""The model of the ultrasonic demo. All that it learns from and is tested on is simulated."""

from collections.abc import Iterator

from joblib import Parallel, delayed

from woodlot_hw.progress import progress

from ..compiler import compile
from ..echoes import GESTURES
from ..features.ultrasound import FEATURE_NAMES
from ..image import Image
from ..learn import GestureForest
from ..stream import Listening, with_listening
from ..stream.scoring import Score, Stream, score
from .streams import recorded, simulated_echoes

#: The seeds of the simulated people, and how often each makes each gesture.
TRAINERS, TESTERS, REPETITIONS = range(90), range(1000, 1025), 2


def train_on_echoes() -> Image:
    """A model that listens to the ultrasound, trained on streams cut as the board cuts them."""
    listening = Listening.ultrasound()
    X, y = recorded(listening, _streams(TRAINERS, "Simulating echoes to train on"))
    model = GestureForest(channel_names=FEATURE_NAMES, n_jobs=-1, verbose=True).fit(X, y)
    return with_listening(compile(model), listening)


def score_on_unseen_people(image: Image) -> Score:
    """What the golden model makes of the testers' continuous streams."""
    return score(image, _streams(TESTERS, "Simulating echoes to test on"))


def _streams(people: range, purpose: str) -> Iterator[Stream]:
    # Simulating spends most of its time outside the interpreter, so threads are enough.
    simulate = delayed(simulated_echoes)
    runs = Parallel(-1, "threading", return_as="generator")(
        simulate(person, GESTURES * REPETITIONS) for person in people
    )
    with progress(purpose, len(people)) as advance:
        for _, stream in runs:
            yield stream
            advance(1)
