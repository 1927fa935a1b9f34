"""ECP5 boards, built all the way to a bitstream by the YoWASP tools."""

import zlib
from fractions import Fraction
from pathlib import Path
from typing import ClassVar

from amaranth import Const, Instance, Module, Signal, Value
from amaranth.vendor import LatticeECP5Platform

from ..errors import Error, ToolError
from . import reports, yowasp
from .platform import BoardPlatform, Outcome

#: The range of the PLL's oscillator, from the ECP5 data sheet.
_VCO_LEAST_HZ, _VCO_MOST_HZ = 400_000_000, 800_000_000
#: Commands of the bitstream: set the user code, with a checksum; and end configuration.
_SET_USERCODE, _DONE = b"\xc2\x80\0\0", b"\x5e\0\0\0"
_DRAFT = "draft.bit"


class Ecp5Platform(BoardPlatform, LatticeECP5Platform):
    """The bitstream's user code is a hash of the design's name, which marks it as this board's."""

    scripts = "ecp5"
    standard: ClassVar = {"IO_TYPE": "LVCMOS33"}
    pull_up: ClassVar = {"PULLMODE": "UP"}

    @property
    def usercode(self) -> int:
        """The board's mark."""
        return zlib.crc32(self.board.design_name.encode()) >> 1

    @property
    def steps(self) -> dict[str, str]:
        """The commands of a build, by purpose. ``build.sh`` is made from them too."""
        size = self.device.removeprefix("LFE5U-").removesuffix("F")
        return {
            "synthesise": "yosys -q -l yosys.log synthesise.ys",
            "place and route": (
                f"nextpnr-ecp5 --quiet --log nextpnr.log --{size}k --speed {self.speed}"
                f" --package {self.package.replace('BG', 'CABGA')} --seed {self.seed}"
                f" --freq {self.board.config.clock_hz / 1e6:g}"
                " --placer-heap-timingweight 30 --placer-heap-critexp 4 --tmg-ripup"
                " --json netlist.json --lpf pins.lpf --textcfg routed.config"
            ),
            "pack the bitstream": (
                f"ecppack --compress --freq 19.4 --usercode {self.usercode} routed.config {_DRAFT}"
            ),
        }

    def make_clock(self, m: Module, oscillator: Value, clock: Value) -> Value:
        reference, wanted = self.board.oscillator_hz, self.board.config.clock_hz
        ratio = Fraction(wanted, reference)
        step = reference * ratio.numerator
        multiple = _VCO_MOST_HZ // step
        if multiple * step < _VCO_LEAST_HZ:
            raise Error(f"the PLL cannot make exactly {wanted:,} Hz from {reference:,} Hz")
        up, down = multiple * ratio.numerator, multiple * ratio.denominator

        # The first output only closes the loop, so the phase detector runs at the full reference.
        feedback, locked = Signal(), Signal()
        unused = ("RST", "STDBY", "PHASESEL0", "PHASESEL1", "PLLWAKESYNC", "ENCLKOP")
        m.submodules.pll = Instance(
            "EHXPLLL",
            *(("i", name, Const(0)) for name in unused),
            a_ICP_CURRENT="12",
            a_LPF_RESISTOR="8",
            a_MFG_ENABLE_FILTEROPAMP="1",
            a_MFG_GMCREF_SEL="2",
            p_FEEDBK_PATH="CLKOP",
            p_CLKI_DIV=1,
            p_CLKFB_DIV=1,
            p_CLKOP_ENABLE="ENABLED",
            p_CLKOP_DIV=up,
            p_CLKOP_CPHASE=up - 1,
            p_CLKOS_ENABLE="ENABLED",
            p_CLKOS_DIV=down,
            p_CLKOS_CPHASE=down - 1,
            i_CLKI=oscillator,
            i_CLKFB=feedback,
            o_CLKOP=feedback,
            o_CLKOS=clock,
            o_LOCK=locked,
        )
        return locked

    def drive_flash_clock(self, m: Module, sck: Value) -> None:
        m.submodules.flash_clock = Instance("USRMCLK", i_USRMCLKI=sck, i_USRMCLKTS=Const(0))

    def choose_toolchain(self, wanted: str | None) -> str:
        if wanted == "vivado":
            raise ToolError(f"Vivado cannot build for the {self.board.title}, a Lattice board")
        yowasp.require("yosys", "nextpnr-ecp5")
        return wanted or "open"

    def run(self, toolchain: str, folder: Path) -> Outcome:
        for purpose in ["synthesise"] if toolchain == "none" else self.steps:
            yowasp.run(purpose, *self.steps[purpose].split(), folder=folder)
        utilisation = reports.synthesised_utilisation(folder)
        if toolchain == "none":
            return Outcome(toolchain=toolchain, utilisation=utilisation)
        return Outcome(
            toolchain=toolchain,
            utilisation=utilisation,
            fmax_mhz=reports.routed_mhz(folder / "nextpnr.log"),
            bitstream=(folder / _DRAFT).replace(self.bitstream_in(folder)),
        )

    def is_ours(self, bitstream: bytes) -> bool:
        return _SET_USERCODE + self.usercode.to_bytes(4) in bitstream

    def is_whole(self, bitstream: bytes) -> bool:
        return bitstream.rstrip(b"\xff").endswith(_DONE)
