"""What woodlot must know of a board."""

import enum
from dataclasses import dataclass, field, replace
from typing import Self

from ..errors import Error
from ..haar.preset import with_vision
from ..soc.config import SocConfig

_VISION = "-vision"


class Family(enum.Enum):
    """FPGAs that share their primitives and their tools."""

    ARTIX7 = enum.auto()
    ECP5 = enum.auto()


@dataclass(frozen=True, kw_only=True)
class Utilisation:
    """An amount of each of an FPGA's resources."""

    #: Those used as logic, as memory and as shift registers.
    luts: int
    flip_flops: int
    #: Of 36 Kbit on an Artix-7, of 18 Kbit on an ECP5.
    block_rams: float
    dsps: int


@dataclass(frozen=True, kw_only=True)
class Fpga:
    """One part, named as Amaranth names it."""

    family: Family
    device: str
    package: str
    speed: str
    #: Its JTAG identity, less the revision in the top four bits.
    idcode: int
    capacity: Utilisation


XC7A100T = Fpga(
    family=Family.ARTIX7,
    device="xc7a100t",
    package="csg324",
    speed="1",
    idcode=0x3631093,
    capacity=Utilisation(luts=63_400, flip_flops=126_800, block_rams=135, dsps=240),
)
LFE5U_85F = Fpga(
    family=Family.ECP5,
    device="LFE5U-85F",
    package="BG381",
    speed="6",
    idcode=0x1113043,
    capacity=Utilisation(luts=83_640, flip_flops=83_640, block_rams=208, dsps=156),
)


@dataclass(frozen=True, kw_only=True)
class Pinout:
    """Package pins, all at 3.3 V. Several are separated by spaces, lowest bit first.

    The flash clock is not among them: it leaves through the FPGA's configuration logic.
    """

    clock: str
    #: A button that reads low when pressed.
    reset_n: str
    #: Into the FPGA.
    uart_rx: str
    uart_tx: str
    flash_cs_n: str
    flash_dq: str
    #: Up to eight, lit when high.
    leds: str
    #: Driven high, to keep other chips on the board quiet.
    held_high: str = ""
    #: To the ultrasonic sensor: TX+, TX-, and its ADCs' CS# and SCLK. From it: their three lines.
    echo_out: str = ""
    echo_in: str = ""
    #: To the ADXL362: CS#, SCLK and MOSI. From it: MISO and INT1.
    accelerometer_out: str = ""
    accelerometer_in: str = ""
    #: Segments A to G and the point, then eight anodes from the right. All are lit when low.
    display: str = ""


@dataclass(frozen=True, kw_only=True)
class Board:
    """A board, and the SoC that fits it."""

    #: As typed on the command line.
    name: str
    title: str
    fpga: Fpga
    oscillator_hz: int
    pins: Pinout
    #: The name that openFPGALoader knows it by.
    programmer: str
    #: The vendor and product number of its USB bridge.
    usb_id: tuple[int, int]
    config: SocConfig = field(default_factory=SocConfig)

    def with_vision(self) -> Self:
        """The same board under its vision preset, which is built and kept apart."""
        if self.fpga.device != XC7A100T.device:
            raise Error(f"the vision preset needs an XC7A100T, and the {self.title} has none")
        return replace(self, name=self.name + _VISION, config=with_vision(self.config))

    @property
    def as_typed(self) -> str:
        """The words that choose this board and preset on the command line."""
        return self.name.replace(_VISION, " --vision")

    @property
    def model_bytes(self) -> int:
        """The flash that is free for a model."""
        return self.config.model_end - self.config.model_start

    @property
    def design_name(self) -> str:
        """The name of the top module, and of the files made from it."""
        return f"woodlot_{self.name.replace('-', '_')}"
