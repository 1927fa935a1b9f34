"""What is plugged into a simulated board: sensors that play recordings, and its display."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..format.records import join
from ..format.stream import DIGITS
from ..sensors.ultrasound.ports import Feature
from .accelerometer_chip import AccelerometerChip
from .adc_chips import AdcChips

#: How often a playing recording is asked whether it has ended: less than a hurried frame.
_SLICE_CYCLES = 1 << 13
#: Longer than the display takes to light all its digits.
_SCAN_CYCLES = 150_000


class Sensors:
    """Each sensor is unplugged until it is given a recording, which it then plays from the start
    whenever the firmware starts it. Plug the ADCs in before that, not in mid-conversion.

    Sensors are hurried: the time between their samples is left out, and nothing else changes.
    ``harness`` gives the function that calls the board's harness.
    """

    def __init__(self, harness: Callable[[], Any], clock_hz: int) -> None:
        self._harness, self._clock_hz = harness, clock_hz
        self.adcs: AdcChips | None = None
        self.accelerometer: AccelerometerChip | None = None
        self._echoes: Any = None
        self._echo_starts, self._timed = 0, False
        self._call("hurry_sensors", True)

    def keep_real_time(self) -> None:
        """Stop hurrying. Call it before any sensor is played or started."""
        self._timed = True
        self._call("hurry_sensors", False)

    def play_echoes(self, words: NDArray[np.uint16]) -> None:
        """Plug in the ultrasonic ADCs, with (pulses, PULSE_SAMPLES, RECEIVERS) words."""
        if self.adcs is None:
            self.adcs = AdcChips(clock_hz=self._clock_hz, timed=self._timed)
            self._call("plug", True, self.adcs.handle, self.adcs.tick_address)
        self.adcs.play(words)
        self._echoes = words

    def play_accelerations(self, counts: ArrayLike) -> None:
        """Plug in the accelerometer, with (frames, 3) readings."""
        if self.accelerometer is None:
            chip = self.accelerometer = AccelerometerChip(self._clock_hz, timed=self._timed)
            self._call("plug", False, chip.handle, chip.tick_address)
        self.accelerometer.play(counts)

    def feed_port(self, frames: ArrayLike, *, ends: bool = True) -> None:
        """Offer (frames, readings) whole numbers to the SoC's port, as fast as it takes them.

        Without ``ends`` they are only the start of a frame.
        """
        values = np.asarray(frames, np.int64)
        last = ends & (np.arange(values.shape[1]) == values.shape[1] - 1)
        payloads = np.ascontiguousarray(join(Feature, value=values, last=last), np.uint32)
        self._call("feed_port", payloads.ctypes.data, payloads.size)

    def read_display(self) -> bytes:
        """Pass the time of one scan, and return what the pins lit on each digit, from the left."""
        self.run(_SCAN_CYCLES if self._timed else DIGITS, may_rest=False)
        return ctypes.string_at(self._call("glyphs"), DIGITS)

    @property
    def label_delay(self) -> int:
        """Cycles from a frame's last sample to the LEDs showing the gesture that it completed."""
        return self._call("label_delay")

    @property
    def violations(self) -> list[str]:
        """The first few breaches of the chips' rules."""
        return [text for chip in self._chips() for text in chip.violations]

    def host_reset(self) -> None:
        """Excuse whatever a reset of the SoC breaks off."""
        for chip in self._chips():
            chip.host_reset()

    def run(self, cycles: int, *, may_rest: bool = True) -> bool:
        """Pass at most so many cycles. Returns whether the board rests with nothing to play."""
        end = self._call("cycles") + cycles
        while (left := end - self._call("cycles")) > 0:
            playing = self._playing()
            part = min(left, _SLICE_CYCLES) if playing else left
            resting = self._call("run", part, may_rest and not playing)
            if (starts := self._call("echo_starts")) != self._echo_starts:
                self._echo_starts = starts
                if self.adcs:
                    self.adcs.play(self._echoes)
            if resting:
                return True
        return False

    def _playing(self) -> bool:
        if self.adcs and self.adcs.playing and self._call("echo_on"):
            return True
        return bool(self.accelerometer and self.accelerometer.playing)

    def _chips(self) -> list[AdcChips | AccelerometerChip]:
        return [chip for chip in (self.adcs, self.accelerometer) if chip]

    def _call(self, name: str, *arguments: Any) -> Any:
        return self._harness()(name, *arguments)
