"""The ADXL362 for simulations: a handle on the model in C++."""

import ctypes
import functools
from ctypes import c_char_p, c_int64, c_uint8, c_uint32, c_void_p

import numpy as np
from numpy.typing import ArrayLike

from ..errors import Error
from ..format.stream import FULL_SCALE
from .chip_library import load_chip

_AXES = 3
_KEPT_VIOLATIONS = 16


class _State(ctypes.Structure):
    """``AccelerometerState`` of accelerometer_chip.cpp."""

    _fields_ = (
        ("samples", c_void_p),
        ("count", c_int64),
        ("next", c_int64),
        ("measuring", c_int64),
        # Samples that were replaced before they had been read.
        ("missed", c_int64),
        ("clock_hz", c_int64),
        ("timed", c_int64),
        ("violation_count", c_int64),
        ("violations", c_char_p * _KEPT_VIOLATIONS),
    )


class AccelerometerChip:
    """An ADXL362 that plays a recording from its start whenever it begins to measure.

    A harness calls ``tick_address`` with ``handle`` and the pins once a cycle. The bus is always
    timed. Unless ``timed``, each sample comes as soon as the last has been read.
    """

    def __init__(self, clock_hz: int = 100_000_000, *, timed: bool = True) -> None:
        self._library = _library()
        self._chip = ctypes.create_string_buffer(self._library.accelerometer_size())
        self.handle = ctypes.addressof(self._chip)
        self.tick_address = ctypes.cast(self._library.accelerometer_tick, c_void_p).value
        self._state = _State.from_buffer(self._chip)
        self._state.clock_hz, self._state.timed = clock_hz, timed

    def play(self, counts: ArrayLike) -> None:
        """Take (frames, 3) readings in the counts of the 8 g range. Larger ones clip."""
        readings = np.asarray(counts)
        if readings.ndim != 2 or readings.shape[1] != _AXES:
            raise Error(f"the accelerometer has three axes, but the shape is {readings.shape}")
        clipped = np.clip(np.rint(readings), -FULL_SCALE - 1, FULL_SCALE)
        self._samples = np.ascontiguousarray(clipped, np.int16)
        state = self._state
        state.samples, state.count, state.next = self._samples.ctypes.data, len(readings), 0

    @property
    def playing(self) -> bool:
        """Whether it is measuring, and has more to give."""
        return bool(self._state.measuring and self._state.next < self._state.count)

    @property
    def missed(self) -> int:
        """Samples that nobody read in time."""
        return self._state.missed

    @property
    def violations(self) -> list[str]:
        """The first few breaches of the rules."""
        return [text.decode() for text in self._state.violations[: self._state.violation_count]]

    def tick(self, *, cs_n: int = 1, sclk: int = 0, mosi: int = 0) -> tuple[int, int]:
        """Pass one fabric cycle with these pins. Returns MISO and INT1 for the next edge."""
        lines = self._library.accelerometer_tick(self.handle, cs_n | sclk << 1 | mosi << 2)
        return lines & 1, lines >> 1

    def host_reset(self) -> None:
        """Excuse the command that a reset of the FPGA breaks off."""
        self._library.accelerometer_forget(self.handle)


@functools.cache
def _library() -> ctypes.CDLL:
    library = load_chip("accelerometer", ["accelerometer_chip.cpp"])
    library.accelerometer_tick.argtypes = c_void_p, c_uint32
    library.accelerometer_tick.restype = c_uint8
    library.accelerometer_forget.argtypes = (c_void_p,)
    return library
