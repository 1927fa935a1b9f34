"""The golden model of a listening board."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from woodlot_hw.format import records
from woodlot_hw.format.stream import Fault
from woodlot_hw.format.ultrasound import EchoHealth

from ..device.interpreter import Interpreter
from ..device.translator import Translator
from ..errors import DataError, ModelError
from ..features.ultrasound import process
from ..image import Image
from ..image.rejection import none_output
from .cutter import Calm, Cut, Cutter
from .events import Gesture, Trouble
from .section import listening_of, readings_for

#: In the order in which they are looked for.
_ECHO_FAULTS = (Fault.ABSENT, Fault.CLIPPING, Fault.STUCK, Fault.OVERRUN)
#: Frames whose cuts are classified together, which bounds the memory that sliding windows take.
_BATCH = 4096


def recognise(
    image: Image, frames: ArrayLike, faults: Sequence[Fault] | None = None
) -> list[Gesture | Trouble]:
    """All that a watched board would report on these frames, and their sensor's own faults."""
    if (listening := listening_of(image)) is None:
        raise ModelError("the model listens to no sensor: train it with --sensor")
    readings = readings_for(image, frames)
    verdicts = np.zeros(len(readings), np.uint8) if faults is None else np.asarray(faults)
    if verdicts.shape != (len(readings),):
        raise DataError(f"there are {len(readings):,} frames, but {verdicts.size:,} faults")
    answers = _answers(image, Cutter(listening, readings.shape[1]), readings, verdicts)
    return list(reported(answers, listening.agree if listening.step else 1, none_output(image)))


def reported(
    answers: Iterable[Gesture | Calm | Trouble], agree: int, none: int
) -> Iterator[Gesture | Trouble]:
    """Faults, and each answer that ``agree`` cuts in a row give, once until another or a calm."""
    latest, run, held = None, 0, None
    for event in answers:
        if isinstance(event, Calm):
            latest = held = None
        elif isinstance(event, Trouble):
            yield event
        else:
            latest, run = event.output, run + 1 if event.output == latest else 1
            if run >= agree and latest != held:
                held = latest
                if held != none:
                    yield event


def _answers(
    image: Image, cutter: Cutter, readings: NDArray[np.int16], faults: NDArray[np.uint8]
) -> Iterator[Gesture | Calm | Trouble]:
    """What the cutter finds, with the model's answer in place of each cut."""
    translator, interpreter = Translator(image), Interpreter(image, image.directory_words)
    for start in range(0, len(readings), _BATCH):
        events = cutter.feed(readings[start : start + _BATCH], faults[start : start + _BATCH])
        cuts = [event.recording for event in events if isinstance(event, Cut)]
        scores = iter(interpreter.scores(translator.codes(cuts)).tolist() if cuts else ())
        for event in events:
            if isinstance(event, Cut):
                votes = tuple(next(scores))
                yield Gesture(votes.index(max(votes)), event.frames, votes)
            else:
                yield event


def echo_frames(samples: ArrayLike) -> tuple[NDArray[np.int16], list[Fault]]:
    """The frames that the ultrasonic front end makes of its ADCs' words, and their faults."""
    frames = process(samples)
    found = [records.pick(EchoHealth, each.name.lower(), frames.health) for each in _ECHO_FAULTS]
    faults = np.select([bits != 0 for bits in found], _ECHO_FAULTS, Fault.NONE)
    return frames.features, [Fault(fault) for fault in faults.tolist()]
