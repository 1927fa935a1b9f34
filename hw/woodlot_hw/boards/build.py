"""Make a board's build folder, and from it as much of a bitstream as the tools here allow."""

from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import Error
from ..progress import progress
from ..soc.top import Soc
from .artix7 import Artix7Platform
from .board import Board, Family
from .ecp5 import Ecp5Platform
from .platform import BoardPlatform, Outcome


def platform_for(board: Board, *, seed: int = 1) -> BoardPlatform:
    """A fresh platform of the board's family. ``seed`` is for nextpnr's placer."""
    kinds = {Family.ARTIX7: Artix7Platform, Family.ECP5: Ecp5Platform}
    return kinds[board.fpga.family](board, seed=seed)


def build_folder(board: Board) -> Path:
    """Where the board's build goes, under the current folder."""
    return Path("build", board.name)


def build(
    board: Board, folder: Path, *, toolchain: str | None = None, seed: int = 1, soc: Any = None
) -> Outcome:
    """Build the board's SoC, or ``soc``, with the toolchain named or the best one found.

    A build that misses its clock raises ``ToolError``. Only one that succeeds replaces a bitstream
    already in the folder.
    """
    platform = platform_for(board, seed=seed)
    toolchain = platform.choose_toolchain(toolchain)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", blocking=False):
            with progress("Writing the design"):
                platform.write_folder(soc or Soc(board.config), folder)
            return platform.run(toolchain, folder)
    except Timeout as error:
        raise Error(f"another build is running in {folder}") from error
