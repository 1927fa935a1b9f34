"""``woodlot serve``: a board without a board."""

import argparse
import os
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ..errors import DataError, DeviceError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument(
        "image", metavar="M.wlot", nargs="?", help="write this to the flash first, in no time"
    )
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
    parser.add_argument("--vision", action="store_true", help="the preset for Haar cascades")
    group = parser.add_argument_group("sensors", "Each plays from its start when it is started.")
    group.add_argument(
        "--accelerometer", type=Path, metavar="LOG", help="frames of x, y and z, 235 to the g"
    )
    group.add_argument(
        "--ultrasound", type=Path, metavar="FILE.npy", help="the ADCs' words: (pulses, 32, 3)"
    )


def run(arguments: argparse.Namespace) -> None:
    """Print the port's name, then serve until interrupted."""
    if os.name != "posix":
        raise DeviceError("serve does not run on Windows: use WSL")

    from woodlot_hw.format.store import install
    from woodlot_hw.haar.preset import with_vision
    from woodlot_hw.sim.board import Board
    from woodlot_hw.sim.flash_chip import PARTS, FlashChip
    from woodlot_hw.soc.config import SocConfig

    from ..device.server import Loopback, Terminal, flash_file, serve
    from ..image import Image

    image = bytes(Image.load(arguments.image)) if arguments.image else b""
    part, config = "S25FL128S", with_vision(SocConfig()) if arguments.vision else SocConfig()
    with (
        closing(Terminal() if arguments.port is None else Loopback(arguments.port)) as port,
        flash_file(arguments.flash, PARTS[part].size) as cells,
        closing(Board(config, FlashChip(part, memory=cells))) as board,
        suppress(KeyboardInterrupt),
    ):
        _plug_in(board.sensors, arguments)
        if image:
            address = install(image, start=config.model_start, end=len(cells))
            cells[address : address + len(image)] = memoryview(image)
        print(port.name, flush=True)
        print(f"The flash is {arguments.flash}. Press Ctrl-C to stop.", file=sys.stderr)
        serve(board, port)


def _plug_in(sensors: Any, arguments: argparse.Namespace) -> None:
    import numpy as np

    from ..data import read
    from ..stream import Sensor
    from ..stream.logs import read_log

    if arguments.accelerometer:
        sensors.play_accelerations(read_log(arguments.accelerometer, Sensor.ACCELEROMETER).frames)
    if arguments.ultrasound:
        pulses = read(arguments.ultrasound, kind="recordings").X
        if isinstance(pulses, list) or np.any(pulses != np.clip(pulses, 0, 0xFFFF).round()):
            raise DataError(f"{arguments.ultrasound} does not hold the ADCs' 16-bit words")
        sensors.play_echoes(pulses.astype(np.uint16))
