"""The options that say where an image runs, shared by the commands that run one."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from ..device import Device, connect
from ..device.base import PLACEMENTS
from ..errors import DeviceError
from ..image import Image

PLACEMENT_HELP = "keep as many nodes on chip as fit (auto, the default), or none (flash)"


def add_device_options(
    parser: argparse.ArgumentParser, default: str, *, placement: bool = True
) -> None:
    """Give a command ``--on`` and what goes with it."""
    parser.add_argument(
        "--on",
        default=default,
        metavar="DEVICE",
        help=f"golden, sim, a serial port or URL, or auto to find a board (default: {default})",
    )
    parser.set_defaults(placement="auto")
    if placement:
        parser.add_argument("--placement", choices=PLACEMENTS, help=PLACEMENT_HELP)
    parser.add_argument("--trace", metavar="OUT.fst", help="with --on sim, write waveforms")
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="replace a board's model even if the new one cannot be written beside it",
    )


@contextmanager
def open_device(arguments: argparse.Namespace, image: Image) -> Iterator[Device]:
    """The chosen device, holding ``image``."""
    if arguments.trace and arguments.on != "sim":
        raise DeviceError("only the simulated SoC has waveforms: add --on sim")
    options = {"trace": arguments.trace} if arguments.trace else {}
    with connect(arguments.on, **options) as device:
        device.load(image, arguments.placement, overwrite=arguments.overwrite)
        yield device
