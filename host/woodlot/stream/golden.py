"""The golden model of a listening board."""

from collections.abc import Iterable
from itertools import repeat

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
from .cutter import Cutter
from .events import Gesture, Trouble
from .section import listening_of, none_output
from .settings import whole_readings

#: In the order in which they are looked for.
_ECHO_FAULTS = (Fault.ABSENT, Fault.CLIPPING, Fault.STUCK, Fault.OVERRUN)


def recognise(
    image: Image, frames: ArrayLike, faults: Iterable[Fault] | None = None
) -> list[Gesture | Trouble]:
    """All that a watched board would report on these frames, and their sensor's own faults."""
    if (listening := listening_of(image)) is None:
        raise ModelError("the model listens to no sensor: train it with --sensor")
    readings, cutter, none = whole_readings(frames), Cutter(listening), none_output(image)
    if readings.shape[1] <= max(listening.watched):
        raise DataError(f"frames of {readings.shape[1]} readings are too few for the model")
    translator, interpreter = Translator(image), Interpreter(image, image.directory_words)
    events: list[Gesture | Trouble] = []
    for frame, fault in zip(readings.tolist(), faults or repeat(Fault.NONE), strict=False):
        before = cutter.fault
        span = cutter.push(frame, fault)
        if cutter.fault != before:
            events.append(Trouble(cutter.fault, cutter.frames))
        if span:
            (votes,) = interpreter.scores(translator.codes([readings[span.start : span.stop]]))
            if cutter.accepts(output := int(votes.argmax()), none):
                events.append(Gesture(output, span, tuple(votes.tolist())))
    return events


def echo_frames(samples: ArrayLike) -> tuple[NDArray[np.int16], list[Fault]]:
    """The frames that the ultrasonic front end makes of its ADCs' words, and their faults."""
    frames = process(samples)
    found = [records.pick(EchoHealth, each.name.lower(), frames.health) for each in _ECHO_FAULTS]
    faults = np.select([bits != 0 for bits in found], _ECHO_FAULTS, Fault.NONE)
    return frames.features, [Fault(fault) for fault in faults.tolist()]
