"""The model of the ultrasonic demo. All that it learns from and is tested on is simulated."""

from collections.abc import Iterator

from woodlot_hw.progress import progress

from ..compiler import compile
from ..echoes import GESTURES
from ..features.ultrasound import FEATURE_NAMES
from ..image import Image
from ..learn import GestureForest
from ..stream import Listening, recognise, with_listening
from ..stream.scoring import Score, score
from .streams import Stream, recorded, simulated_echoes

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
    streams = _streams(TESTERS, "Simulating echoes to test on")
    scores = [score(image, recognise(image, frames), done) for frames, done in streams]
    return Score(*map(sum, zip(*scores, strict=True)))


def _streams(people: range, purpose: str) -> Iterator[Stream]:
    with progress(purpose, len(people)) as advance:
        for person in people:
            yield simulated_echoes(person, GESTURES * REPETITIONS)[1]
            advance(1)
