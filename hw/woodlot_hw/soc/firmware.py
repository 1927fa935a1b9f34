"""Compile the firmware for one configuration of the SoC."""

import sys
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import woodlot_fw

from ..cache import cached
from ..forest.ports import LANE_SHIFT, Schedule
from ..format.c_header import c_headers
from ..progress import progress
from ..tools import run_tool
from .config import SocConfig

SOURCES = Path(woodlot_fw.__file__).parent
STACK_BYTES = 2048
_FLAGS = (
    *("-target", "riscv32-freestanding-none", "-mcpu=generic_rv32+m+zicsr", "-mrelax"),
    *("-std=c11", "-Os", "-flto", "-ffreestanding", "-fno-strict-aliasing"),
    *("-Wall", "-Wextra", "-Werror"),
    *("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-Wl,-T,firmware.ld", "-I."),
)


def firmware_files(config: SocConfig) -> dict[str, str]:
    """The firmware's sources, written and generated, by file name."""
    settings = asdict(config)
    constants = {
        **settings.pop("engine"),
        **settings,
        "front_ends": config.engine.front_ends,
        "lane_shift": LANE_SHIFT,
        "schedules": len(Schedule),
        "schedule_best_first": Schedule.BEST_FIRST,
        "schedule_all": Schedule.ALL,
    }
    defines = [f"#define SOC_{name.upper()} {value:d}u\n" for name, value in constants.items()]
    script = (SOURCES / "firmware.ld").read_text()
    return {
        **{path.name: path.read_text(encoding="utf-8") for path in sorted(SOURCES.glob("*.[ch]"))},
        **c_headers(),
        "soc_config.h": "#pragma once\n" + "".join(defines),
        "firmware.ld": f"RAM_BYTES = {config.ram_bytes};\nSTACK_BYTES = {STACK_BYTES};\n{script}",
    }


def build_firmware(config: SocConfig, replaced: Mapping[str, str] | None = None) -> bytes:
    """What the SoC's RAM holds from address zero. ``replaced`` gives other texts for some files."""
    files = firmware_files(config) | dict(replaced or {})

    def make(folder: Path) -> None:
        (folder / "format").mkdir()
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        units = [name for name in files if name.endswith(".c")]
        command = [sys.executable, "-m", "ziglang", "cc", *_FLAGS, *units, "-o", "firmware.bin"]
        with progress("Building the firmware"):
            run_tool("build the firmware", command, folder=folder)

    folder = cached("firmware", [version("ziglang"), *_FLAGS, *files, *files.values()], make)
    return (folder / "firmware.bin").read_bytes()
