"""What an SoC is built with."""

from dataclasses import dataclass, field

from ..errors import Error
from ..forest.config import EngineConfig
from ..format.store import AREA_ALIGNMENT, AREA_LIMIT, DEFAULT_AREA_START

DEFAULT_BAUD = 1_000_000
#: Enough for a detector's firmware, which leaves out inference and the sensors.
VISION_RAM = 36 * 1024
_LEAST_CYCLES_PER_BIT = 8
_BAUD_TOLERANCE = 0.02
_RAM_SIZES = range(44 * 1024, 65 * 1024, 4 * 1024)


@dataclass(frozen=True, kw_only=True)
class SocConfig:
    """The defaults are the Nexys4's.

    Parameters
    ----------
    engine
        The size of the accelerator.
    clock_hz
        The frequency of ``sync``.
    baud
        The rate of the UART.
    flash_hz
        The fastest flash clock that the firmware may choose.
    model_start, model_end
        The flash addresses between which models are kept. Nothing outside them is ever written.
    ram_bytes
        Memory for the firmware, its stack and its buffers.
    ultrasound, accelerometer, display
        Whether to build the ultrasonic front end, the ADXL362's port and the display's scanner.
    """

    engine: EngineConfig = field(default_factory=EngineConfig)
    clock_hz: int = 100_000_000
    baud: int = DEFAULT_BAUD
    flash_hz: int = 25_000_000
    model_start: int = DEFAULT_AREA_START
    model_end: int = AREA_LIMIT
    ram_bytes: int = 44 * 1024
    ultrasound: bool = True
    accelerometer: bool = True
    display: bool = True

    def __post_init__(self) -> None:
        cycles = self.cycles_per_bit
        if (
            cycles < _LEAST_CYCLES_PER_BIT
            or abs(self.clock_hz / cycles / self.baud - 1) > _BAUD_TOLERANCE
        ):
            raise Error(f"a clock of {self.clock_hz:,} Hz cannot make {self.baud:,} baud")
        if not 0 <= self.model_start < self.model_end <= AREA_LIMIT:
            raise Error("the model area must lie in the first 16 MiB of flash")
        if self.model_start % AREA_ALIGNMENT or self.model_end % AREA_ALIGNMENT:
            raise Error("the model area must start and end on multiples of 256 KiB")
        suits_a_detector = self.engine.features and self.ram_bytes == VISION_RAM
        if self.ram_bytes not in _RAM_SIZES and not suits_a_detector:
            raise Error(f"ram_bytes must be 44 to 64 KiB in steps of 4, not {self.ram_bytes}")

    @property
    def cycles_per_bit(self) -> int:
        """The UART's divisor."""
        return round(self.clock_hz / self.baud)
