"""Compile the C++ model of a chip beside the FPGA, and load it."""

import ctypes
import sys
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from ..cache import cached
from ..progress import progress
from ..tools import run_tool

_FLAGS = (
    *("-O2", "-shared", "-fPIC", "-fno-exceptions", "-fno-rtti", "-mcpu=baseline"),
    *("-Wall", "-Wextra", "-Werror"),
)


def load_chip(
    chip: str, sources: Sequence[str], headers: Mapping[str, str] | None = None
) -> ctypes.CDLL:
    """The library made from ``sources`` in this folder. ``headers`` are generated ones, by path."""
    files = {name: Path(__file__).with_name(name).read_text(encoding="utf-8") for name in sources}
    files |= headers or {}

    def make(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        units = [name for name in files if name.endswith(".cpp")]
        command = [sys.executable, "-m", "ziglang", "cc", *_FLAGS, "-I.", *units, "-o", "chip.so"]
        with progress(f"Building the {chip} model"):
            run_tool(f"build the {chip} model", command, folder=folder)

    folder = cached("chip", [version("ziglang"), *_FLAGS, *files, *files.values()], make)
    return ctypes.CDLL(str(folder / "chip.so"))
