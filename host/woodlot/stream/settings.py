"""Which sensor a model listens to, and how its stream is cut."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from woodlot_hw.format import records
from woodlot_hw.format.stream import (
    FULL_SCALE,
    HISTORY_CODES,
    MAX_RATE,
    MAX_READINGS,
    MAX_SMOOTHING,
    NO_OUTPUT,
    Sensor,
    StreamSettings,
)

from ..errors import DataError, ModelError
from ..features.ultrasound import FEATURE_NAMES, MOVEMENT

#: The accelerometer's frames a second, by ``Listening.rate``.
RATES = tuple(12.5 * 2**rate for rate in range(MAX_RATE + 1))
USUAL_RATE = 50.0
#: The readings of the sensors that are built in.
CHANNELS = {Sensor.ACCELEROMETER: ("x", "y", "z"), Sensor.ULTRASOUND: FEATURE_NAMES}
#: The frames over which rest may be averaged, by ``Listening.smoothing``.
SETTLING = tuple(1 << smoothing for smoothing in range(MAX_SMOOTHING + 1))
#: Sooner, and rest follows a gesture of 50 frames. Later, and one gesture runs into the next.
_USUAL_SETTLING = 16
_READING = np.iinfo(np.int16)


@dataclass(frozen=True, kw_only=True)
class Listening:
    """The fields of :class:`woodlot_hw.format.stream.StreamSettings`, which explains them."""

    sensor: Sensor
    #: The readings whose activity counts.
    watched: tuple[int, ...]
    quiet: int
    loud: int
    pause: int
    shortest: int
    longest: int
    rate: int = 0
    absolute: bool = False
    smoothing: int = 0
    step: int = 0
    agree: int = 2
    limit: int = 0
    frozen: int = 0

    def __post_init__(self) -> None:
        ranges = {
            "sensor": (Sensor.ACCELEROMETER, max(Sensor)),
            "rate": (0, MAX_RATE),
            "smoothing": (0, MAX_SMOOTHING),
            "longest": (1, HISTORY_CODES - 1),
            "shortest": (1, self.longest),
            "step": (0, self.longest),
            "pause": (2, 0xFFFF),
            "agree": (1, 0xFFFF),
            "quiet": (0, 0xFFFF_FFFF),
            "loud": (self.quiet, 0xFFFF_FFFF),
            "limit": (0, -_READING.min),
            "frozen": (0, 0xFFFF),
        }
        for name, (least, most) in ranges.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise ModelError(f"{name} must be from {least:,} to {most:,}, not {value:,}")
        if not self.watched or not 0 <= min(self.watched) <= max(self.watched) < MAX_READINGS:
            raise ModelError(f"a board watches from 1 to {MAX_READINGS} readings of a frame")

    @classmethod
    def accelerometer(cls, frames_a_second: float = USUAL_RATE) -> Self:
        """For the board held in a hand: gestures of up to 4 s, ended by 0.4 s of stillness."""
        if frames_a_second not in RATES:
            choices = ", ".join(f"{rate:g}" for rate in RATES)
            raise ModelError(f"the accelerometer's rates are {choices}, not {frames_a_second:g}")
        rate = RATES.index(frames_a_second)
        return cls(
            sensor=Sensor.ACCELEROMETER,
            watched=(0, 1, 2),
            rate=rate,
            # So activity is the change over about 80 ms, whatever the rate.
            smoothing=rate,
            quiet=16,
            loud=28,
            pause=5 << rate,
            shortest=4 << rate,
            longest=min(50 << rate, HISTORY_CODES // 3 - 1),
            limit=FULL_SCALE,
            frozen=256,
        )

    @classmethod
    def ultrasound(cls) -> Self:
        """From a hand coming into range until 0.2 s after it has left, 2.6 s at most."""
        return cls(
            sensor=Sensor.ULTRASOUND,
            watched=MOVEMENT,
            absolute=True,
            quiet=256,
            loud=1024,
            pause=4,
            shortest=5,
            longest=HISTORY_CODES // len(FEATURE_NAMES) - 1,
        )

    @classmethod
    def other(cls, sensor: Sensor, readings: int, loud: int, settle: int | None = None) -> Self:
        """For the link or the port: every reading counts, and rest follows in ``settle`` frames."""
        if readings > MAX_READINGS:
            raise DataError(f"a frame has {readings:,} readings; a board takes {MAX_READINGS}")
        remembered = HISTORY_CODES // readings
        # A movement lasts until rest has caught up, and all of it must be remembered.
        smoothing = (settle or min(_USUAL_SETTLING, remembered // 4)).bit_length() - 1
        return cls(
            sensor=sensor,
            watched=tuple(range(readings)),
            smoothing=smoothing,
            quiet=loud // 2,
            loud=loud,
            # A gesture crosses its own average on the way back, which must not end it.
            pause=max(SETTLING[smoothing], 4),
            shortest=4,
            longest=remembered - 1,
            limit=_READING.max,
        )

    @classmethod
    def fit(cls, sensor: Sensor, recordings: Sequence[ArrayLike]) -> Self:
        """The same, with thresholds and lengths that let these gestures through.

        Rest is the frame before, so that a movement ends where its recording does.
        """
        gestures = [whole_readings(recording).astype(np.int64) for recording in recordings]
        peaks = [abs(np.diff(gesture, axis=0)).sum(axis=1).max(initial=0) for gesture in gestures]
        lengths = [len(gesture) for gesture in gestures]
        loud = int(np.quantile(peaks, 0.05)) // 2
        base = cls.other(sensor, gestures[0].shape[1], loud, settle=1)
        return replace(
            base,
            pause=max(int(np.median(lengths)) // 4, 2),
            shortest=max(min(lengths) // 2, 1),
            longest=max(min(max(lengths) * 3 // 2, base.longest), max(lengths)),
        )

    @classmethod
    def from_bytes(cls, raw: bytes) -> Self:
        """Read a ``StreamSettings``."""
        record = records.unpack(StreamSettings, raw)
        mask = record.watched.as_bits()
        values: dict[str, Any] = {field.name: record[field.name] for field in fields(cls)}
        values["watched"] = tuple(n for n in range(MAX_READINGS) if mask >> n & 1)
        if record.sensor not in list(Sensor):
            raise ModelError(f"sensor {record.sensor} is unknown: upgrade woodlot")
        values.update(sensor=Sensor(record.sensor), absolute=bool(record.absolute))
        return cls(**values)

    def to_bytes(self, none: int = NO_OUTPUT) -> bytes:
        """A ``StreamSettings``, for a model whose output ``none`` means no gesture."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        mask = sum(1 << reading for reading in set(self.watched))
        values["watched"] = list(mask.to_bytes(MAX_READINGS // 8, "little"))
        return records.pack(StreamSettings, none=none, **values)

    def __str__(self) -> str:
        source = f"the {self.sensor.name.lower()}"
        if self.sensor == Sensor.ACCELEROMETER:
            source += f" at {RATES[self.rate]:g} Hz"
        if self.sensor not in CHANNELS:
            settle = SETTLING[self.smoothing]
            source += " with --from-zero" if self.absolute else f" with --settle {settle}"
        if self.step:
            return f"{source}, in windows of {self.longest} frames, one every {self.step}"
        return (
            f"{source}, in movements of {self.shortest} to {self.longest} frames that pass "
            f"{self.loud} and end after {self.pause} frames at or below {self.quiet}"
        )


def whole_readings(frames: ArrayLike) -> NDArray[np.int16]:
    """(frames, readings) as a board takes them. Raises ``DataError`` if that would change them."""
    values = np.asarray(frames)
    if values.ndim != 2 or not 1 <= values.shape[1] <= MAX_READINGS:
        raise DataError(
            f"a stream is frames of 1 to {MAX_READINGS} readings, not of shape {values.shape}"
        )
    if np.can_cast(values.dtype, np.int16):
        return values.astype(np.int16, copy=False)
    if values.dtype.kind not in "biuf" or not np.all(
        (values == np.rint(values)) & (values >= _READING.min) & (values <= _READING.max)
    ):
        raise DataError(
            f"a board's readings are whole numbers from {_READING.min:,} to {_READING.max:,}: "
            "scale and round these to the units that the sensor will send"
        )
    return values.astype(np.int16)
