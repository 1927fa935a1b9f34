"""Artix-7 boards, built by Vivado or by the open flow of Yosys and nextpnr-xilinx."""

import re
import shutil
from pathlib import Path
from typing import ClassVar

from amaranth import Const, Instance, Module, Value
from amaranth.vendor import XilinxPlatform

from ..errors import Error, ToolError
from ..progress import progress
from ..tools import run_tool
from . import reports, yowasp
from .platform import BoardPlatform, Outcome

#: The programs that each toolchain needs on the path, the preferred toolchain first.
TOOLCHAINS = {
    "vivado": ("vivado",),
    "open": ("yosys", "nextpnr-xilinx", "fasm2frames", "xc7frames2bit"),
}
#: A .bit file begins with four texts, the first being the design's name, then the length.
_HEADER = re.compile(
    rb".{13}a..(?P<design>\w+)[^\0]*\0b..[^\0]*\0c..[^\0]*\0d..[^\0]*\0e(?P<length>.{4})", re.DOTALL
)


def missing_programs(toolchain: str) -> list[str]:
    """Those of a toolchain's programs that are not on the path."""
    return [program for program in TOOLCHAINS[toolchain] if not shutil.which(program)]


class Artix7Platform(BoardPlatform, XilinxPlatform):
    """One folder serves both toolchains, so it can be built wherever either is installed."""

    scripts = "artix7"
    standard: ClassVar = {"IOSTANDARD": "LVCMOS33"}
    pull_up: ClassVar = {"PULLTYPE": "PULLUP"}

    @property
    def file_templates(self) -> dict[str, str]:
        return super().file_templates | {"{{name}}.v": "{{emit_verilog()}}"}

    def make_clock(self, m: Module, oscillator: Value, clock: Value) -> Value:
        # No MMCM: those configured by the open flow have been known not to lock.
        if self.board.config.clock_hz != self.board.oscillator_hz:
            raise Error("on an Artix-7, the SoC must run at the oscillator's frequency")
        m.submodules.clock_buffer = Instance("BUFG", i_I=oscillator, o_O=clock)
        return Const(1)

    def drive_flash_clock(self, m: Module, sck: Value) -> None:
        low = ("CLK", "GSR", "GTS", "KEYCLEARB", "PACK", "USRCCLKTS")
        m.submodules.startup = Instance(
            "STARTUPE2",
            *(("i", name, Const(0)) for name in low),
            i_USRCCLKO=sck,
            i_USRDONEO=Const(1),
            i_USRDONETS=Const(1),
        )

    def choose_toolchain(self, wanted: str | None) -> str:
        found = (name for name in TOOLCHAINS if not missing_programs(name))
        toolchain = wanted or next(found, "none")
        if toolchain == "none":
            yowasp.require("yosys")
        elif missing := missing_programs(toolchain):
            raise ToolError(f"the {toolchain} toolchain needs {', '.join(missing)} on the path")
        return toolchain

    def run(self, toolchain: str, folder: Path) -> Outcome:
        if toolchain == "none":
            yowasp.run(
                "synthesise", "yosys", "-q", "-l", "yosys.log", "synthesise.ys", folder=folder
            )
            return Outcome(
                toolchain=toolchain,
                utilisation=reports.synthesised_utilisation(folder),
                logic_path_ns=reports.logic_path_ns(folder, self.board.design_name),
            )

        with progress(f"Building with the {toolchain} toolchain"):
            if toolchain == "vivado":
                # By its whole path, because on Windows it is a batch file.
                vivado = shutil.which("vivado") or "vivado"
                command = [vivado, "-mode", "batch", "-source", "vivado.tcl"]
                run_tool("build with Vivado", command, folder=folder)
                utilisation, log = reports.vivado_utilisation(folder), "fmax.txt"
            else:
                run_tool("build with the open flow", ["sh", "build.sh", "open"], folder=folder)
                utilisation, log = reports.synthesised_utilisation(folder), "nextpnr.log"
        return Outcome(
            toolchain=toolchain,
            utilisation=utilisation,
            bitstream=self.bitstream_in(folder),
            fmax_mhz=reports.routed_mhz(folder / log),
        )

    def is_ours(self, bitstream: bytes) -> bool:
        header = _HEADER.match(bitstream)
        return header is not None and header["design"].decode() == self.board.design_name

    def is_whole(self, bitstream: bytes) -> bool:
        header = _HEADER.match(bitstream)
        if header is None:
            return False
        return len(bitstream) == header.end() + int.from_bytes(header["length"])
