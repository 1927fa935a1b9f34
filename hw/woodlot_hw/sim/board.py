"""A simulated board: the SoC, its firmware and a flash chip, with bytes where the UART would be."""

import ctypes
import os
import weakref
from ctypes import c_bool, c_char_p, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any

from ..errors import Error, ToolError
from ..format.registers import Lamp
from ..soc.config import SocConfig
from ..soc.firmware import STACK_BYTES, build_firmware
from .flash_chip import FlashChip
from .library import build_library
from .sensors import Sensors

#: The functions of harness.cpp that take a board: their result, and their other arguments.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "close": (None,),
    "reset": (None,),
    "ram": (c_void_p, c_size_t, c_size_t),
    "run": (c_bool, c_uint64, c_bool),
    "send": (None, c_char_p, c_size_t),
    "receive": (c_size_t, c_char_p, c_size_t),
    "cycles": (c_uint64,),
    "engine_cycles": (c_uint64,),
    "leds": (c_uint8,),
    "trace": (None, c_bool),
    "line": (None, c_uint64),
    "pace": (None, c_uint16),
    "plug": (None, c_bool, c_void_p, c_void_p),
    "feed_port": (None, c_void_p, c_size_t),
    "hurry_sensors": (None, c_bool),
    "glyphs": (c_void_p,),
    "echo_on": (c_bool,),
    "echo_starts": (c_uint64,),
    "label_delay": (c_uint64,),
}
#: Put at the stack's far end. The CPU would run on into the firmware's variables without a sign.
_UNUSED_STACK = b"\xa5" * 256


class SimulationError(Error):
    """The simulated board broke a rule of its chips or its RAM, or was used once closed."""


class Board:
    """A board just out of reset. Time passes only in :meth:`run`.

    ``trace`` names an FST file, which gets the waveforms of the cycles chosen with :meth:`record`.
    """

    def __init__(
        self, config: SocConfig, chip: FlashChip, trace: str | os.PathLike[str] | None = None
    ) -> None:
        self.config, self.chip = config, chip
        #: What the RAM holds after the next reset.
        self.firmware = build_firmware(config)
        self._library = library = ctypes.CDLL(str(build_library(config, trace=trace is not None)))
        for name, (result, *arguments) in _FUNCTIONS.items():
            function = getattr(library, f"board_{name}")
            function.restype, function.argtypes = result, (c_void_p, *arguments)
        library.board_open.restype = c_void_p
        library.board_open.argtypes = c_void_p, c_void_p, c_uint64, c_char_p
        self._handle = library.board_open(
            chip.handle,
            chip.tick_address,
            round(0.5e12 / config.clock_hz),
            os.fsencode(trace or ""),
        )
        self._closer = weakref.finalize(self, library.board_close, self._handle)
        self._received = ctypes.create_string_buffer(1 << 16)
        self.sensors = Sensors(weakref.WeakMethod(self._call), config.clock_hz)
        self.reset()

    def close(self) -> None:
        """Free the simulator and finish the waveform file."""
        self._closer()

    def reset(self) -> None:
        """Press the reset button. The flash chip stays in whatever state it was."""
        self.chip.host_reset()
        self.sensors.host_reset()
        self._call("reset")
        self._write_ram(0, self.firmware)
        self._stack_limit = self._write_ram(self.config.ram_bytes - STACK_BYTES, _UNUSED_STACK)

    def power_cycle(self) -> None:
        """Switch the board off and on."""
        self.reset()
        self.chip.power_cycle()

    def run(self, cycles: int) -> bool:
        """Pass at most so many cycles. Returns whether the board is now waiting for the host."""
        resting = self.sensors.run(cycles)
        if self.chip.violations:
            raise SimulationError(f"the SoC broke a rule of the flash: {self.chip.violations[0]}")
        if violations := self.sensors.violations:
            raise SimulationError(f"the SoC broke a rule of a sensor: {violations[0]}")
        if ctypes.string_at(self._stack_limit, len(_UNUSED_STACK)) != _UNUSED_STACK:
            raise SimulationError("the firmware came close to the end of its stack")
        return resting

    def send(self, data: bytes) -> None:
        """Queue bytes for the SoC, which takes them as fast as it can unless they are timed."""
        self._call("send", data, len(data))

    def receive(self) -> bytes:
        """Bytes that the SoC has sent."""
        length = self._call("receive", self._received, len(self._received))
        return ctypes.string_at(self._received, length)

    def record(self, on: bool) -> None:
        """Start or stop writing waveforms, if there is a file for them."""
        self._call("trace", on)

    def time_bytes(self, cycles: int) -> None:
        """Give each byte so many cycles on the line, as a UART would; zero for no limit."""
        self._call("line", cycles)

    def hurry(self, pace: int) -> None:
        """Make the firmware's time-outs pass ``pace`` times sooner."""
        self._call("pace", pace)

    @property
    def cycles(self) -> int:
        """Cycles simulated."""
        return self._call("cycles")

    @property
    def engine_cycles(self) -> int:
        """Those of them in which the engine had something to do."""
        return self._call("engine_cycles")

    @property
    def lamps(self) -> Lamp:
        """The LEDs that are lit."""
        return Lamp(self._call("leds"))

    def _write_ram(self, address: int, content: bytes) -> int:
        """Returns where the simulator keeps those bytes."""
        if not (kept := self._call("ram", address, len(content))):
            raise ToolError("this Verilator hides the SoC's RAM from the harness")
        ctypes.memmove(kept, content, len(content))
        return kept

    def _call(self, name: str, *arguments: Any) -> Any:
        if not self._closer.alive:
            raise SimulationError("the simulated board has been closed")
        return getattr(self._library, f"board_{name}")(self._handle, *arguments)
