"""``woodlot record``: prompt for gestures, and save them as the board will cut them."""

import argparse
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data import read
from ..device import connect
from ..errors import DataError, DeviceError, Error
from ..stream import Cutter, Fault, Frame, Listening, Sensor, Trouble, Watch
from ..stream.settings import CHANNELS, whole_readings
from ..stream.takes import Takes
from .listening import add_listening_options, chosen_listening
from .output import add_json_option, positive, report

#: A board reports a silent sensor sooner than this, and a simulated one may be slow to start it.
_SILENCE_SECONDS = 20.0
_LASTING = (Fault.ABSENT, Fault.STUCK)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", metavar="OUT.npz", type=Path, help="made, or added to")
    parser.add_argument("gestures", metavar="GESTURE", nargs="+", help="the names to prompt for")
    parser.add_argument(
        "--repeats", type=positive, default=15, metavar="N", help="of each (default: %(default)s)"
    )
    parser.add_argument("--person", default="me", metavar="NAME", help="who is being recorded")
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
    log = arguments.log and whole_readings(np.concatenate(read(arguments.log, kind="recordings").X))
    takes = _open(arguments, arguments.readings if log is None else log.shape[1])
    path, listening, before = arguments.output, takes.listening, len(takes.recordings)
    if log is None:
        _prompt(arguments, takes)
    else:
        _cut_log(arguments, takes, log)
    added, total = len(takes.recordings) - before, len(takes.recordings)
    figures = {"file": str(path), "added": added, "recordings": total}
    lines = {
        "recorded": f"{added:,} from {listening}",
        "file": f"{path}, with {total:,} in all" if total else "none was written",
        "next": f"woodlot train {path} -o MODEL.wlot",
    }
    report(arguments, figures, lines)


def _prompt(arguments: argparse.Namespace, takes: Takes) -> None:
    listening, prompts = takes.listening, arguments.gestures * arguments.repeats
    if listening.sensor == Sensor.LINK:
        raise Error("the link's frames come from this computer: save them, and pass --log")
    with (
        connect(arguments.on) as device,
        Watch(device, frames=True, sensor=listening.sensor, rate=listening.rate) as watch,
        suppress(KeyboardInterrupt),
    ):
        print("Make each gesture when asked, then keep still. Ctrl-C stops.", file=sys.stderr)
        movements = _movements(_events(watch), listening)
        for number, gesture in enumerate(prompts, 1):
            print(f"{number}/{len(prompts)}  {gesture}", file=sys.stderr, flush=True)
            for recording in next(movements):
                takes.add(recording, gesture, arguments.person)
            takes.save(arguments.output)


def _cut_log(arguments: argparse.Namespace, takes: Takes, log: NDArray[np.int16]) -> None:
    frames = (Frame(number, Fault.NONE, frame) for number, frame in enumerate(log.tolist()))
    movements, gestures = list(_movements(frames, takes.listening)), arguments.gestures
    # One movement missed would shift every label after it, so the count must be known.
    if not movements or (len(gestures) > 1 and len(movements) != len(gestures) * arguments.repeats):
        raise DataError(
            f"{arguments.log} has {len(movements)} movements, which is not {arguments.repeats} of "
            "each gesture: check --repeats, --quiet and --loud"
        )
    for movement, gesture in zip(movements, cycle(gestures)):
        for recording in movement:
            takes.add(recording, gesture, arguments.person)
    takes.save(arguments.output)


def _open(arguments: argparse.Namespace, readings: int) -> Takes:
    path = arguments.output
    if path.suffix != ".npz" or not path.parent.is_dir():
        raise Error(f"cannot write {path}: it must end in .npz, in a folder that exists")
    takes = Takes.load(path) if path.exists() else None
    if takes is None:
        arguments.sensor = arguments.sensor or Sensor.ACCELEROMETER.name
    listening = chosen_listening(arguments, takes.listening if takes else None, readings=readings)
    assert listening is not None
    if takes and listening != takes.listening:
        raise Error(f"{path} was recorded from {takes.listening}: keep to that, or use a new file")
    return takes or Takes(listening)


def _movements(events: Iterable[object], listening: Listening) -> Iterator[list[NDArray[np.int16]]]:
    """What each movement is cut into: one recording, or all the windows that it stirs."""
    cutter, frames, cuts = Cutter(listening), list[list[int]](), []
    expected, width = 0, len(CHANNELS.get(listening.sensor, listening.watched))
    for event in events:
        before = cutter.fault
        if isinstance(event, Trouble) and event.fault:
            if event.fault in _LASTING:
                raise DeviceError(str(event))
            cutter.spoil(event.fault)
        elif isinstance(event, Frame):
            if len(event.readings) != width:
                raise DataError(f"a frame has {len(event.readings)} readings, not {width}")
            if event.number != expected:
                cutter.spoil(Fault.OVERRUN)
            expected = event.number + 1
            frames = [*frames[-listening.longest - listening.pause :], event.readings]
            if span := cutter.push(event.readings, event.fault):
                start = span.start - cutter.frames + len(frames)
                cuts.append(np.array(frames[start : start + len(span)], np.int16))
        if cutter.fault in _LASTING:
            raise DeviceError(str(Trouble(cutter.fault, cutter.frames)))
        if cutter.fault and cutter.fault != before:
            print(
                f"{Trouble(cutter.fault, cutter.frames)}; keep still, then again", file=sys.stderr
            )
            cuts = []
        if cuts and not cutter.loud:
            yield cuts
            cuts = []


def _events(watch: Watch) -> Iterator[object]:
    heard = time.monotonic()
    while time.monotonic() - heard < _SILENCE_SECONDS:
        for event in watch.events():
            yield event
            heard = time.monotonic()
    raise DeviceError(f"the sensor has sent nothing for {_SILENCE_SECONDS:.0f} s")
