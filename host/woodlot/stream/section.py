"""The section of an image that makes a board listen."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from woodlot_hw.format import records
from woodlot_hw.format.glyphs import glyphs
from woodlot_hw.format.image import Section
from woodlot_hw.format.stream import (
    DIGITS,
    HISTORY_CODES,
    MAX_OFFSET,
    MAX_READINGS,
    MAX_SHIFT,
    StreamSettings,
)

from ..errors import DataError, ImageError, ModelError
from ..features.scaling import Scaling
from ..image import Image, assemble
from ..image.rejection import none_output
from .settings import CHANNELS, Listening, whole_readings

_FACTS = ("needs", "inputs", "outputs", "trees", "decision_nodes")


def section_bytes(outputs: int) -> int:
    """What listening adds to an image."""
    return records.size_of(StreamSettings) + outputs * DIGITS


def with_listening(image: Image, listening: Listening) -> Image:
    """A gesture model's image, such that a board which holds it listens from boot."""
    _check(image, listening)
    stream = listening.to_bytes(none_output(image)) + b"".join(displayed_names(image))
    sections = {section: image.section(section) for section in Section} | {Section.STREAM: stream}
    return assemble({}, sections, **{fact: image.header[fact] for fact in _FACTS})


def listening_of(image: Image) -> Listening | None:
    """What the model listens to, if anything."""
    if not (raw := image.section(Section.STREAM)):
        return None
    try:
        if len(raw) != section_bytes(image.header.outputs):
            raise ModelError("its stream section has the wrong size")
        listening = Listening.from_bytes(raw)
        _check(image, listening)
    except ModelError as error:
        raise ImageError(f"the image is malformed: {error}") from None
    return listening


def displayed_names(image: Image) -> list[bytes]:
    """What the display shows for each output."""
    return [glyphs(f"{number}.{label}") for number, label in enumerate(image.about["labels"], 1)]


def readings_for(image: Image, frames: ArrayLike) -> NDArray[np.int16]:
    """Frames as a board takes them. Raises ``DataError`` unless they suit the model."""
    readings = whole_readings(frames)
    wanted = Scaling.from_bytes(image.section(Section.SCALING)).readings
    if readings.shape[1] != wanted:
        raise DataError(f"the model takes {wanted} readings a frame, not {readings.shape[1]}")
    return readings


def _check(image: Image, listening: Listening) -> None:
    if image.about["kind"] != "gestures":
        raise ModelError("only a gesture model can listen to a sensor")
    scaling = Scaling.from_bytes(image.section(Section.SCALING))
    readings, channels = scaling.readings, len(scaling.sources)
    if (names := CHANNELS.get(listening.sensor)) and len(names) != readings:
        raise ModelError(
            f"the {listening.sensor.name.lower()} gives {len(names)} readings a frame, "
            f"but the model takes {readings}"
        )
    if not max(listening.watched) < readings <= MAX_READINGS:
        raise ModelError(
            f"the model takes {readings} readings a frame; a board takes up to {MAX_READINGS}, "
            "and can watch only those"
        )
    if abs(scaling.shifts).max() > MAX_SHIFT or abs(scaling.offsets).max() > MAX_OFFSET:
        raise ModelError("the model was not trained on 16-bit whole numbers, which a board takes")
    if listening.longest > (room := HISTORY_CODES // channels - 1):
        raise ModelError(
            f"a board remembers {room} frames of {channels} channels, not {listening.longest}: "
            "use fewer channels, or fewer frames a second"
        )
