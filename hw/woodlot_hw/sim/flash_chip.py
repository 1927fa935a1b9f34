"""A flash chip for simulations: the parts it can play, and a handle on the model in C++."""

import ctypes
import functools
from ctypes import c_bool, c_char_p, c_int64, c_uint8, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import Error
from .chip_library import load_chip

_SOURCES = ("flash_chip.h", "flash_chip.cpp", "flash_pins.cpp", "flash_array.cpp")
_KEPT_VIOLATIONS = 16
_NANOSECOND, _MICROSECOND = 1000, 1000_000


@dataclass(frozen=True)
class Part:
    """A kind of chip: its answer to 9F in hex, and its geometry in bytes."""

    id: str
    sector: int = 0x10000
    page: int = 256
    #: Quad mode is on when it leaves the factory.
    quad: bool = False

    @property
    def size(self) -> int:
        """Bytes in the chip."""
        return 1 << bytes.fromhex(self.id)[2]


PARTS = {
    "S25FL128S": Part("01 20 18 4D 01 80"),
    "S25FL128S-256K": Part("01 20 18 4D 00 80", sector=0x40000, page=512),
    "W25Q128JV-IM": Part("EF 70 18"),
    "W25Q128JV-IQ": Part("EF 40 18", quad=True),
    "IS25LP128F": Part("9D 60 18"),
    "IS25LP032D": Part("9D 60 16"),
    # Stands for every other maker: it takes only the commands that all chips share.
    "N25Q128": Part("20 BA 18"),
}


class State(ctypes.Structure):
    """``FlashState`` of flash_chip.h. Times are in picoseconds."""

    _fields_ = (
        ("cells", c_void_p),
        # Of the fabric clock.
        ("cycle", c_int64),
        # The most by which SCK reaches the chip later than the other pins; less than a cycle.
        ("clock_lag", c_int64),
        # The read window: from so long after the edge that lowers SCK, to so long after the next.
        ("valid_after", c_int64),
        ("held_for", c_int64),
        ("program_time", c_int64),
        # Register writes take as long.
        ("erase_time", c_int64),
        ("busy_until", c_int64),
        ("noise", c_uint64),
        # Programs, erases and lasting register writes begun, and the one that power fails in.
        ("operations", c_uint64),
        ("cut_at", c_uint64),
        # Rising edges of SCK while selected.
        ("clocks", c_uint64),
        ("size", c_uint32),
        ("sector", c_uint32),
        ("page", c_uint32),
        ("swallowed_clocks", c_uint32),
        ("violation_count", c_uint32),
        ("violation_texts", c_char_p * _KEPT_VIOLATIONS),
        ("violation_opcodes", c_uint8 * _KEPT_VIOLATIONS),
        ("id", c_uint8 * 6),
        # The first register, and the second: Spansion's CR1 or Winbond's SR2.
        ("status", c_uint8),
        ("configuration", c_uint8),
        # Lines on which the chip's answers never arrive.
        ("open_lines", c_uint8),
        ("powered", c_bool),
        ("continuous", c_bool),
        ("can_continue", c_bool),
        ("asleep", c_bool),
        # Busy for ever.
        ("stuck", c_bool),
    )


class FlashChip:
    """A chip on a board with the worst delays that STARTUPE2 and the data sheet allow.

    Call :meth:`tick` after every rising edge of the fabric clock; a harness in C calls
    ``tick_address`` with ``handle`` instead. Writes take microseconds, not milliseconds.
    Change ``state`` to leave the chip in an odd one, or to give the board other delays.

    Parameters
    ----------
    memory
        A writable buffer that holds the cells, such as a mapped file. By default they are blank.
    quad
        Whether someone has turned quad mode on before.
    seed
        For the garbage that is read outside the window, or left by a power cut.
    """

    def __init__(
        self,
        part: str = "S25FL128S",
        *,
        clock_hz: float = 100e6,
        memory: Any = None,
        quad: bool = False,
        seed: int = 0,
    ) -> None:
        if part not in PARTS:
            raise Error(f"there is no flash model of {part!r}; choose from {', '.join(PARTS)}")
        self.part = kind = PARTS[part]
        if memory is None:
            memory = np.full(kind.size, 0xFF, np.uint8)
        self.memory = np.frombuffer(memory, np.uint8)
        if len(self.memory) != kind.size or not self.memory.flags.writeable:
            raise Error(f"the {part} needs {kind.size:,} writable bytes, not {len(self.memory):,}")

        self._library = _library()
        self._chip = ctypes.create_string_buffer(self._library.flash_chip_size())
        self.handle = ctypes.addressof(self._chip)
        self.tick_address = ctypes.cast(self._library.flash_chip_tick, c_void_p).value
        self.state = state = State.from_buffer(self._chip)
        state.cells = self.memory.ctypes.data
        state.size, state.sector, state.page = kind.size, kind.sector, kind.page
        state.id[:] = bytes.fromhex(kind.id).ljust(len(state.id), b"\0")
        state.cycle = round(1e12 / clock_hz)
        state.clock_lag, state.valid_after, state.held_for = 9 * _NANOSECOND, 19_500, 3_500
        state.program_time, state.erase_time = 5 * _MICROSECOND, 50 * _MICROSECOND
        state.noise, state.can_continue = seed, True
        if quad or kind.quad:
            if part.startswith("IS"):
                state.status = 0x40
            else:
                state.configuration = 0x02
        self.power_cycle()

    def tick(self, *, cs_n: int, sck: int, dq_o: int, dq_oe: int) -> int:
        """Pass one fabric cycle with these pins. Returns ``dq_i`` for the next edge."""
        return self._library.flash_chip_tick(self.handle, dq_o | dq_oe << 4 | sck << 8 | cs_n << 9)

    @property
    def violations(self) -> list[str]:
        """The first few breaches of the chip's rules."""
        state = self.state
        return [
            f"{state.violation_texts[index].decode()} (opcode {state.violation_opcodes[index]:02X})"
            for index in range(state.violation_count)
        ]

    @property
    def operations(self) -> int:
        """Programs, erases and lasting register writes begun so far."""
        return self.state.operations

    @property
    def powered(self) -> bool:
        """False from a power cut until :meth:`power_cycle`."""
        return self.state.powered

    @property
    def stuck(self) -> bool:
        """Set this to keep the chip busy for ever."""
        return self.state.stuck

    @stuck.setter
    def stuck(self, value: bool) -> None:
        self.state.stuck = value

    def cut_power_at(self, operation: int) -> None:
        """Lose power inside that operation from now, 1 being the next. It leaves garbage."""
        self.state.cut_at = self.state.operations + operation

    def power_cycle(self) -> None:
        """Forget all that is volatile, as the whole board does when it is switched on."""
        self._library.flash_chip_power_up(self.handle)

    def host_reset(self) -> None:
        """Excuse the frame that a reset of the FPGA breaks off. The chip keeps its state."""
        self._library.flash_chip_abandon_frame(self.handle)


@functools.cache
def _library() -> ctypes.CDLL:
    library = load_chip("flash", _SOURCES)
    assert library.flash_state_size() == ctypes.sizeof(State)
    library.flash_chip_tick.argtypes = (c_void_p, c_uint32)
    library.flash_chip_tick.restype = c_uint8
    library.flash_chip_abandon_frame.argtypes = library.flash_chip_power_up.argtypes = (c_void_p,)
    return library
