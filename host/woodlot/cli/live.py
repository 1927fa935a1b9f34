"""``woodlot live``: show gestures as they happen."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.live import Live

from ..data import read
from ..device import connect
from ..device.linked import LinkedDevice
from ..errors import DeviceError, Error
from ..image import Image
from ..stream import Frame, Gesture, Sensor, Trouble, Watch, listening_of
from ..stream.section import readings_for
from .output import positive
from .scope import Scope

#: So that a long log's gestures are shown as they are found.
_FRAMES_AT_A_TIME = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "image", metavar="M.wlot", nargs="?", help="load this first (default: the board's model)"
    )
    parser.add_argument(
        "--on", default="auto", metavar="PORT", help="a serial port or URL (default: find a board)"
    )
    parser.add_argument(
        "--send", type=Path, metavar="LOG", help="stream this file to a model of --sensor link"
    )
    parser.add_argument("--count", type=positive, metavar="N", help="stop after N gestures")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each event")
    parser.add_argument(
        "--overwrite", action="store_true", help="load even if the old model must be erased first"
    )


def run(arguments: argparse.Namespace) -> None:
    image = Image.load(arguments.image) if arguments.image else None
    log = _log_for(image, arguments.send) if image else None
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        device = stack.enter_context(connect(arguments.on))
        if not isinstance(device, LinkedDevice):
            raise DeviceError("the golden model has no sensors: use a board, or `woodlot serve`")
        if image:
            device.load(image, overwrite=arguments.overwrite)
        else:
            image = device.read_image()
            log = _log_for(image, arguments.send)
        console, scope = Console(markup=False, highlight=False), Scope(image.about)
        drawing = console.is_terminal and not arguments.json
        watch = stack.enter_context(Watch(device, frames=drawing))
        print(f"Listening to {listening_of(image)}. Ctrl-C stops.", file=sys.stderr)
        if drawing:
            stack.enter_context(Live(scope, console=console, refresh_per_second=10))
        gestures = 0
        for event in _events(watch, log):
            scope.take(event)
            if not isinstance(event, Frame):
                print(_line(event, image.about["labels"], arguments.json), flush=True)
            gestures += isinstance(event, Gesture)
            if gestures == arguments.count:
                break


def _log_for(image: Image, path: Path | None) -> NDArray[np.int16] | None:
    """The frames to send, if any. Raises unless the model can listen, and to these."""
    if (listening := listening_of(image)) is None:
        raise Error("the model listens to no sensor: train it on `record`'s file, or with --sensor")
    if path is None:
        if listening.sensor == Sensor.LINK:
            raise Error("the model listens to the link: name a log of its frames with --send")
        return None
    if listening.sensor != Sensor.LINK:
        raise Error(f"--send needs a model of --sensor link; this one listens to {listening}")
    data = read(path, kind="recordings", features=image.about["features"])
    return readings_for(image, np.concatenate(data.X))


def _events(watch: Watch, log: NDArray[np.int16] | None) -> Iterator[Gesture | Trouble | Frame]:
    if log is None:
        while True:
            yield from watch.events()
    for start in range(0, len(log), _FRAMES_AT_A_TIME):
        yield from watch.send(log[start : start + _FRAMES_AT_A_TIME])


def _line(event: Gesture | Trouble, labels: list[Any], as_json: bool) -> str:
    if isinstance(event, Trouble):
        fault = {"fault": event.fault.name.lower(), "frame": event.frames}
        return json.dumps(fault) if as_json else f"! {event}"
    if event.output >= len(labels):
        raise DeviceError("the board named a gesture that this model does not have")
    label, frames = labels[event.output], event.frames
    if as_json:
        votes = dict(zip(map(str, labels), event.votes, strict=False))
        return json.dumps(
            {"gesture": label, "frame": frames.start, "frames": len(frames), "votes": votes}
        )
    share = f"{max(event.votes)} of {sum(event.votes)} votes, " if event.votes else ""
    return f"{label}  ({share}frames {frames.start} to {frames[-1]})"
