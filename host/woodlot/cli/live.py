"""``woodlot live``: show gestures as they happen."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.live import Live

from ..device import connect
from ..device.linked import LinkedDevice
from ..errors import DeviceError, Error
from ..image import Image
from ..image.rejection import none_output
from ..stream import Frame, Gesture, Sensor, Trouble, Watch, listening_of
from ..stream.logs import read_log
from ..stream.section import readings_for
from .log_cutting import activity_in, with_ending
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
        listening = listening_of(image)
        print(f"Listening to {listening}. Ctrl-C stops.", file=sys.stderr)
        if drawing:
            stack.enter_context(Live(scope, console=console, refresh_per_second=10))
        gestures = 0
        for event in _events(watch, log):
            scope.take(event)
            if not isinstance(event, Frame):
                print(_line(event, image, arguments.json), flush=True)
            gestures += isinstance(event, Gesture)
            if gestures == arguments.count:
                break
        if listening and log is not None and not gestures:
            print(f"No gesture in the log: {activity_in(listening, log)}.", file=sys.stderr)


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
    log = read_log(path, listening.sensor, image.about["features"])
    return with_ending(listening, readings_for(image, log.frames))


def _events(watch: Watch, log: NDArray[np.int16] | None) -> Iterator[Gesture | Trouble | Frame]:
    if log is None:
        while True:
            yield from watch.events()
    for start in range(0, len(log), _FRAMES_AT_A_TIME):
        yield from watch.send(log[start : start + _FRAMES_AT_A_TIME])


def _line(event: Gesture | Trouble, image: Image, as_json: bool) -> str:
    if isinstance(event, Trouble):
        fault = {"fault": event.fault.name.lower(), "frame": event.frames}
        return json.dumps(fault) if as_json else f"! {event}"
    labels = image.about["labels"]
    if event.output >= len(labels):
        raise DeviceError("the board named a gesture that this model does not have")
    label, frames = labels[event.output], event.frames
    # The score of "none" is no count of votes, but the fixed bar that a gesture must reach.
    none = none_output(image)
    votes, needed = event.votes[:none], event.votes[none:]
    if as_json:
        facts = {"gesture": label, "frame": frames.start, "frames": len(frames)}
        facts["votes"] = dict(zip(map(str, labels), votes, strict=False))
        return json.dumps(facts | {"needed": needed[0]} if needed else facts)
    share = f"{max(votes)} of {sum(votes)} votes, " if votes else ""
    bar = f"{needed[0]} needed, " if needed else ""
    return f"{label}  ({share}{bar}frames {frames.start} to {frames[-1]})"
