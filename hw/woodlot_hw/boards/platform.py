"""What the Amaranth platforms of all families have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar

from amaranth import Module, Value
from amaranth.build import Attrs, Pins, Resource

from ..errors import Error
from .board import Board, Utilisation
from .top import Top

_SCRIPTS = Path(__file__).with_name("scripts")
_DIRECTIONS = {"clock": "i", "reset_n": "i", "uart_rx": "i", "flash_dq": "io"}
_DIRECTIONS |= {"echo_in": "i", "accelerometer_in": "i"}


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a build made and measured."""

    #: "vivado", "open", or "none" if the build stopped after synthesis.
    toolchain: str
    utilisation: Utilisation
    bitstream: Path | None = None
    #: The fastest clock that the routed design allows.
    fmax_mhz: float | None = None
    #: The longest path through the synthesised cells, leaving out all routing.
    logic_path_ns: float | None = None


class BoardPlatform(ABC):
    """Makes one of Amaranth's vendor platforms use a board's pins and woodlot's own scripts.

    Amaranth's scripts would leave block RAM off and the clock unconstrained in the open Xilinx
    flow, and its default clock domain would take the one STARTUPE2 that the flash needs.
    """

    #: The folder under ``scripts`` whose templates make up a build folder.
    scripts: ClassVar[str]
    #: The attributes of every pad, and more for those that are pulled up.
    standard: ClassVar[dict[str, str]]
    pull_up: ClassVar[dict[str, str]]
    resources = connectors = ()
    add_resources: Any
    request: Any
    prepare: Any

    def __init__(self, board: Board, *, seed: int = 1) -> None:
        self.board, self.seed = board, seed
        super().__init__()
        self.add_resources(self._pads())

    device = property(lambda self: self.board.fpga.device)
    package = property(lambda self: self.board.fpga.package)
    speed = property(lambda self: self.board.fpga.speed)

    def _pads(self) -> Iterator[Resource]:
        for name, pins in asdict(self.board.pins).items():
            direction = _DIRECTIONS.get(name, "o")
            # Lines that nobody drives must read as idle, and a missing flash chip as all ones.
            pull = self.pull_up if direction != "o" and name != "clock" else {}
            if pins:
                attributes = Attrs(**self.standard, **pull)
                yield Resource(name, 0, Pins(pins, dir=direction), attributes)

    @property
    def file_templates(self) -> dict[str, str]:
        """The design, then the family's scripts."""
        scripts = sorted((_SCRIPTS / self.scripts).iterdir())
        return {
            "{{name}}.il": "{{emit_rtlil()}}",
            **{path.name: path.read_text(encoding="utf-8") for path in scripts},
        }

    def port(self, name: str) -> Any:
        """The pins of one field of the pinout."""
        return self.request(name, dir="-")

    def write_folder(self, soc: Any, folder: Path) -> None:
        """Write all that a build of ``soc`` needs into ``folder``."""
        plan = self.prepare(Top(soc), self.board.design_name, emit_src=False)
        for name, text in plan.files.items():
            (folder / name).write_text(f"{text}\n", encoding="utf-8", newline="\n")

    def bitstream_in(self, folder: Path) -> Path:
        """Where a build in ``folder`` leaves its bitstream."""
        return folder / f"{self.board.design_name}.bit"

    def check_bitstream(self, bitstream: bytes) -> None:
        """Refuse what is not a whole woodlot bitstream for this very board.

        Boards that share an FPGA load each other's bitstreams, then drive the wrong pins.
        """
        if not self.is_ours(bitstream):
            raise Error(f"the bitstream was not made by `woodlot build {self.board.as_typed}`")
        if len(bitstream) > self.board.config.model_start:
            raise Error("the bitstream is so long that it would run into the model area")
        if not self.is_whole(bitstream):
            raise Error("the bitstream is truncated; build it or copy it again")

    @abstractmethod
    def make_clock(self, m: Module, oscillator: Value, clock: Value) -> Value:
        """Drive ``clock`` at the SoC's frequency. The result is high once it is steady."""

    @abstractmethod
    def drive_flash_clock(self, m: Module, sck: Value) -> None:
        """Send ``sck`` to the configuration flash."""

    @abstractmethod
    def choose_toolchain(self, wanted: str | None) -> str:
        """``wanted`` if its tools are here, or the best that is here. Raises ``ToolError``."""

    @abstractmethod
    def run(self, toolchain: str, folder: Path) -> Outcome:
        """Build a written folder. Raises ``ToolError`` if a tool fails or the clock is missed."""

    @abstractmethod
    def is_ours(self, bitstream: bytes) -> bool:
        """Whether a bitstream bears this board's mark."""

    @abstractmethod
    def is_whole(self, bitstream: bytes) -> bool:
        """Whether a bitstream ends where it should."""
