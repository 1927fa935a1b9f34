"""What a board says by itself."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format import records
from woodlot_hw.format.stream import Event, EventKind, Fault
from woodlot_hw.format.ultrasound import COARSE_SPEEDS

from ..errors import DeviceError

_REASONS = {
    Fault.NONE: "the stream is sound again",
    Fault.ABSENT: "the sensor is absent: it does not answer, or sends no frames",
    Fault.STUCK: "the sensor is stuck: its readings do not change",
    Fault.CLIPPING: "the sensor is clipping: the signal is too strong for it",
    Fault.OVERRUN: "a frame was lost",
    Fault.MISSHAPEN: "a frame has another number of readings than the model takes",
    Fault.TOO_LONG: "the movement is longer than any gesture: pause between gestures",
    Fault.MODEL: "the model is malformed or damaged: load it again",
}


@dataclass(frozen=True)
class Gesture:
    """A gesture, and the frames that it was made of."""

    #: Its place in ``image.about["labels"]``. The board shows one more.
    output: int
    frames: range
    #: Each output's votes, if someone is watching.
    votes: tuple[int, ...] = ()


@dataclass(frozen=True)
class Trouble:
    """A fault has begun or, if it is ``Fault.NONE``, has passed."""

    fault: Fault
    #: The frames that had come by then.
    frames: int

    def __str__(self) -> str:
        return _REASONS[self.fault]


@dataclass(frozen=True)
class Frame:
    """A frame of the sensor."""

    number: int
    fault: Fault
    readings: list[int]
    #: Ultrasound's (gates, speeds) levels, from fastest away to fastest towards.
    map: NDArray[np.uint8] | None = field(default=None, compare=False)


def read_event(body: bytes) -> Gesture | Trouble | Frame:
    """Read an event from the link."""
    try:
        return _read(records.unpack(Event, body), body[records.size_of(Event) :])
    except ValueError as error:
        raise DeviceError(f"the device sent an event that makes no sense: {error}") from None


def _read(event: Any, rest: bytes) -> Gesture | Trouble | Frame:
    if event.kind == EventKind.GESTURE:
        frames = range(event.frame, event.frame + event.length)
        return Gesture(event.value, frames, tuple(np.frombuffer(rest, "<i8").tolist()))
    if event.kind == EventKind.FAULT:
        return Trouble(Fault(event.value), event.frame)
    readings = np.frombuffer(rest, "<i2", event.length)
    levels = np.frombuffer(rest[readings.nbytes :], np.uint8).reshape(-1, COARSE_SPEEDS)
    return Frame(
        event.frame, Fault(event.value), readings.tolist(), levels if len(levels) else None
    )
