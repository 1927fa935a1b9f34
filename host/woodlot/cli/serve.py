"""``woodlot serve``: a board without a board."""

import argparse
import sys
from contextlib import closing, suppress
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument(
        "--flash",
        type=Path,
        default=Path("woodlot-flash.bin"),
        metavar="FILE",
        help="the flash's contents, made blank if missing (default: %(default)s)",
    )
    parser.add_argument(
        "--port",
        type=int,
        help="listen on this loopback TCP port, 0 for any, rather than on a pseudo-terminal",
    )


def run(arguments: argparse.Namespace) -> None:
    """Print the port's name, then serve until interrupted."""
    from woodlot_hw.sim.board import Board
    from woodlot_hw.sim.flash_chip import PARTS, FlashChip
    from woodlot_hw.soc.config import SocConfig

    from ..device.server import Loopback, Terminal, flash_file, serve

    part = "S25FL128S"
    with (
        closing(Terminal() if arguments.port is None else Loopback(arguments.port)) as port,
        flash_file(arguments.flash, PARTS[part].size) as cells,
        closing(Board(SocConfig(), FlashChip(part, memory=cells))) as board,
        suppress(KeyboardInterrupt),
    ):
        print(port.name, flush=True)
        print(f"The flash is {arguments.flash}. Press Ctrl-C to stop.", file=sys.stderr)
        serve(board, port)
