"""The ultrasonic receivers' ADCs for simulations: a handle on the model in C++."""

import ctypes
import functools
from ctypes import c_char_p, c_int64, c_uint8, c_uint32, c_void_p

import numpy as np
from numpy.typing import NDArray

from ..errors import Error
from ..format import ultrasound
from ..format.c_header import c_header
from ..format.ultrasound import PULSE_SAMPLES, RECEIVERS
from .chip_library import load_chip

_KEPT_VIOLATIONS = 16


class _State(ctypes.Structure):
    """``AdcState`` of adc_chips.cpp."""

    _fields_ = (
        ("words", c_void_p),
        ("pulses", c_int64),
        # It counts on past ``pulses`` while the last hop is repeated.
        ("next_pulse", c_int64),
        ("clock_hz", c_int64),
        ("timed", c_int64),
        ("violation_count", c_int64),
        ("violations", c_char_p * _KEPT_VIOLATIONS),
    )


class AdcChips:
    """Three AD7476A that answer each burst with the next pulse of a recording.

    A harness calls ``tick_address`` with ``handle`` and the pins once a cycle. Until something is
    played, the chips are unplugged. When a recording runs out, its last hop is repeated.

    Unless ``timed``, only the order of edges is checked, as the front end's ``hurry`` needs.
    """

    def __init__(self, *, clock_hz: int = 100_000_000, timed: bool = True) -> None:
        self._library = _library()
        self._chips = ctypes.create_string_buffer(self._library.adc_chips_size())
        self.handle = ctypes.addressof(self._chips)
        self.tick_address = ctypes.cast(self._library.adc_chips_tick, c_void_p).value
        self._state = _State.from_buffer(self._chips)
        self._state.clock_hz, self._state.timed = int(clock_hz), timed
        self._words = np.empty((0, PULSE_SAMPLES, RECEIVERS), np.uint16)

    def play(self, words: NDArray[np.uint16]) -> None:
        """Start on (pulses, PULSE_SAMPLES, RECEIVERS) words at the next burst."""
        if words.shape[1:] != (PULSE_SAMPLES, RECEIVERS) or words.dtype != np.uint16:
            raise Error(
                f"echoes must be uint16 with the shape (pulses, {PULSE_SAMPLES}, {RECEIVERS}), "
                f"not {words.dtype} with {words.shape}"
            )
        self._words = np.array(words, order="C")
        state = self._state
        state.words, state.pulses, state.next_pulse = self._words.ctypes.data, len(words), 0

    @property
    def playing(self) -> bool:
        """Whether there is a recording whose last pulse has not been followed by another."""
        return len(self._words) > 0 and self._state.next_pulse <= len(self._words)

    @property
    def violations(self) -> list[str]:
        """The first few breaches of the rules."""
        return [text.decode() for text in self._state.violations[: self._state.violation_count]]

    def tick(self, *, tx_p: int = 0, tx_n: int = 0, cs_n: int = 1, sclk: int = 1) -> int:
        """Pass one fabric cycle with these pins. Returns the data lines for the next edge."""
        return self._library.adc_chips_tick(self.handle, tx_p | tx_n << 1 | cs_n << 2 | sclk << 3)

    def host_reset(self) -> None:
        """Excuse the pulse and the conversion that a reset of the FPGA breaks off."""
        self._library.adc_chips_forget(self.handle)


@functools.cache
def _library() -> ctypes.CDLL:
    library = load_chip("ADC", ["adc_chips.cpp"], {"format/ultrasound.h": c_header(ultrasound)})
    library.adc_chips_tick.argtypes, library.adc_chips_tick.restype = (c_void_p, c_uint32), c_uint8
    library.adc_chips_forget.argtypes = (c_void_p,)
    return library
