"""``woodlot record``: prompt for gestures, and save them as the board will cut them."""

import argparse
import shlex
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data import read
from ..device import connect
from ..errors import DataError, DeviceError, Error
from ..stream import Fault, Frame, Listening, Sensor, Trouble, Watch
from ..stream.cutter import Calm, Cut, Cutter
from ..stream.settings import CHANNELS, whole_readings
from ..stream.takes import Takes
from .listening import add_listening_options, chosen_listening
from .output import add_json_option, positive, report

#: Waits of half a second. A board reports a silent sensor sooner, but a simulated one falls silent
#: when its recording ends.
_SILENT_WAITS = 40
#: Faults that another try would not cure.
_LASTING = (Fault.ABSENT, Fault.STUCK, Fault.MISSHAPEN)

#: What a movement is cut into: one recording, or all the windows that it stirs.
_Movement = list[NDArray[np.int16]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", metavar="OUT.npz", type=Path, help="made, or added to")
    parser.add_argument(
        "gestures", metavar="GESTURE", nargs="+", type=_name, help="the names to prompt for"
    )
    parser.add_argument(
        "--repeats", type=positive, default=15, metavar="N", help="of each (default: %(default)s)"
    )
    parser.add_argument(
        "--person", default="me", metavar="NAME", type=_name, help="who is being recorded"
    )
    parser.add_argument(
        "--on", default="auto", metavar="PORT", help="a serial port or URL (default: find a board)"
    )
    parser.add_argument(
        "--log",
        type=Path,
        metavar="FILE",
        help="use no board: cut this log of the gestures in turn",
    )
    parser.add_argument("--readings", type=positive, metavar="N", help="in a frame on the port")
    add_json_option(parser)
    sensors = [sensor.name.lower() for sensor in Sensor if sensor]
    add_listening_options(parser, sensors, "default: the file's, or the accelerometer")


def run(arguments: argparse.Namespace) -> None:
    path = arguments.output
    if path.suffix != ".npz" or not path.parent.is_dir():
        raise Error(f"cannot write {path}: it must end in .npz, in a folder that exists")
    log = arguments.log and whole_readings(np.concatenate(read(arguments.log, kind="recordings").X))
    held = Takes.load(path) if path.exists() else None
    listening = _listening(arguments, held, arguments.readings if log is None else log.shape[1])
    cutter = Cutter(listening, len(CHANNELS.get(listening.sensor, listening.watched)))
    if log is None:
        _prompt(arguments, listening, cutter)
    else:
        _cut_log(arguments, listening, list(_movements(cutter.feed(log))))
    total = len(Takes.load(path).recordings) if path.exists() else 0
    added = total - (len(held.recordings) if held else 0)
    lines = {
        "recorded": f"{added:,} from {listening}",
        "file": f"{path}, with {total:,} in all" if total else "none was written",
    }
    if total:
        lines["next"] = f"woodlot train {shlex.quote(str(path))} -o MODEL.wlot"
    report(arguments, {"file": str(path), "added": added, "recordings": total}, lines)


def _name(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise argparse.ArgumentTypeError(f"{text!r} is blank, or cannot be printed")
    return text


def _listening(arguments: argparse.Namespace, held: Takes | None, readings: int) -> Listening:
    if held is None:
        arguments.sensor = arguments.sensor or Sensor.ACCELEROMETER.name
    listening = chosen_listening(arguments, held.listening if held else None, readings=readings)
    assert listening is not None
    if held:
        held.check_settings(listening, arguments.output)
    return listening


def _prompt(arguments: argparse.Namespace, listening: Listening, cutter: Cutter) -> None:
    if listening.sensor == Sensor.LINK:
        raise Error("the link's frames come from this computer: save them, and pass --log")
    prompts = arguments.gestures * arguments.repeats
    with (
        # Ctrl-C interrupts only the main thread, so a save that has begun is finished.
        ThreadPoolExecutor(1) as saver,
        connect(arguments.on) as device,
        Watch(device, frames=True, sensor=listening.sensor, rate=listening.rate) as watch,
        suppress(KeyboardInterrupt),
    ):
        print(
            "Make each gesture when asked, then keep still. Each is saved at once; Ctrl-C stops.",
            file=sys.stderr,
        )
        movements = _movements(_cut_live(watch, cutter))
        for number, gesture in enumerate(prompts, 1):
            print(f"{number}/{len(prompts)}  {gesture}", file=sys.stderr, flush=True)
            saver.submit(_save, arguments, listening, [(next(movements), gesture)]).result()


def _cut_log(arguments: argparse.Namespace, listening: Listening, found: list[_Movement]) -> None:
    gestures = arguments.gestures
    # One movement missed would shift every label after it, so the count must be known.
    if not found or (len(gestures) > 1 and len(found) != len(gestures) * arguments.repeats):
        raise DataError(
            f"{arguments.log} has {len(found)} movements, which is not {arguments.repeats} of "
            "each gesture: check --repeats, --quiet and --loud"
        )
    _save(arguments, listening, list(zip(found, cycle(gestures))))


def _save(
    arguments: argparse.Namespace, listening: Listening, named: list[tuple[_Movement, str]]
) -> None:
    recordings = [recording for movement, _ in named for recording in movement]
    labels = [gesture for movement, gesture in named for _ in movement]
    Takes(listening, recordings, labels, [arguments.person] * len(labels)).add_to(arguments.output)


def _movements(events: Iterable[Cut | Calm | Trouble]) -> Iterator[_Movement]:
    movement: _Movement = []
    for event in events:
        if isinstance(event, Cut):
            movement.append(event.recording)
        elif isinstance(event, Calm):
            if movement:
                yield movement
            movement = []
        elif event.fault in _LASTING:
            raise DeviceError(str(event))
        elif event.fault:
            print(f"Left out at frame {event.frames:,}: {event}.", file=sys.stderr)
            movement = []


def _cut_live(watch: Watch, cutter: Cutter) -> Iterator[Cut | Calm | Trouble]:
    expected = silent_waits = 0
    while silent_waits < _SILENT_WAITS:
        silent_waits += 1
        for event in watch.events():
            silent_waits = 0
            if isinstance(event, Frame):
                fault = event.fault if event.number == expected else Fault.OVERRUN
                expected = event.number + 1
                yield from cutter.feed(np.array([event.readings], np.int16), fault)
            elif isinstance(event, Trouble) and event.fault in _LASTING:
                yield event
    raise DeviceError("the sensor has stopped sending frames")
