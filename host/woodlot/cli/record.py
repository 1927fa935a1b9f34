"""``woodlot record``: prompt for gestures, and save them as the board will cut them."""

import argparse
import shlex
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, cycle
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..device import connect
from ..errors import DataError, DeviceError, Error
from ..names import listing
from ..stream import Fault, Frame, Listening, Sensor, Trouble, Watch
from ..stream.cutter import Calm, Cut, Cutter
from ..stream.logs import Log, read_log
from ..stream.settings import CHANNELS
from ..stream.takes import Takes
from .listening import add_listening_options, chosen_listening
from .log_cutting import activity_in, named_by, with_ending
from .output import add_json_option, positive, report

#: Waits of half a second. A board reports a silent sensor sooner, but a simulated one falls silent
#: when its recording ends.
_SILENT_WAITS = 40
#: After so long with nothing loud enough, the user is told what was seen.
_HINT_SECONDS = 10
_USUAL_PERSON = "me"
#: Faults that another try would not cure.
_LASTING = (Fault.ABSENT, Fault.STUCK, Fault.MISSHAPEN)

#: What a movement is cut into: one recording, or all the windows that it stirs.
_Movement = list[Cut]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", metavar="OUT.npz", type=Path, help="made, or added to")
    parser.add_argument(
        "gestures", metavar="GESTURE", nargs="+", type=_name, help="the names to prompt for"
    )
    parser.add_argument(
        "--repeats", type=positive, default=15, metavar="N", help="of each (default: %(default)s)"
    )
    parser.add_argument("--person", metavar="NAME", type=_name, help="who is being recorded")
    parser.add_argument(
        "--on", default="auto", metavar="PORT", help="a serial port or URL (default: find a board)"
    )
    parser.add_argument(
        "--log",
        type=Path,
        metavar="FILE",
        help="use no board: cut this log, whose gestures are labelled or come in turn",
    )
    parser.add_argument("--readings", type=positive, metavar="N", help="in a frame on the port")
    add_json_option(parser)
    sensors = [sensor.name.lower() for sensor in Sensor if sensor]
    add_listening_options(parser, sensors, "default: the file's, or the accelerometer")


def run(arguments: argparse.Namespace) -> None:
    path = arguments.output
    if path.suffix != ".npz" or not path.parent.is_dir():
        raise Error(f"cannot write {path}: it must end in .npz, in a folder that exists")
    held = Takes.load(path) if path.exists() else None
    if not arguments.sensor:
        arguments.sensor = (held.listening.sensor if held else Sensor.ACCELEROMETER).name
    sensor = Sensor[arguments.sensor.upper()]
    log = (
        read_log(arguments.log, sensor, held.channels if held else None) if arguments.log else None
    )
    listening = _listening(arguments, held, log.frames.shape[1] if log else arguments.readings)
    if log:
        _cut_log(arguments, listening, log).add_to(path)
    else:
        _prompt(arguments, listening)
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
    listening = chosen_listening(arguments, held.listening if held else None, readings=readings)
    assert listening is not None
    if held:
        held.check_settings(listening, arguments.output)
    return listening


def _readings(listening: Listening) -> int:
    return len(CHANNELS.get(listening.sensor, listening.watched))


def _prompt(arguments: argparse.Namespace, listening: Listening) -> None:
    if listening.sensor == Sensor.LINK:
        raise Error("the link's frames come from this computer: save them, and pass --log")
    cutter = Cutter(listening, _readings(listening))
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
        movements = _movements(_cut_live(watch, listening, cutter))
        for number, gesture in enumerate(prompts, 1):
            print(f"{number}/{len(prompts)}  {gesture}", file=sys.stderr, flush=True)
            cuts = [cut.recording for cut in next(movements)]
            people = [arguments.person or _USUAL_PERSON] * len(cuts)
            takes = Takes(listening, cuts, [gesture] * len(cuts), people)
            saver.submit(takes.add_to, arguments.output).result()


def _cut_log(arguments: argparse.Namespace, listening: Listening, log: Log) -> Takes:
    if (width := log.frames.shape[1]) != (wanted := _readings(listening)):
        raise DataError(f"a frame of {arguments.log} has {width} readings, not {wanted}")
    events = Cutter(listening, width).feed(with_ending(listening, log.frames))
    # The end of the log also ends a run of sliding windows.
    found = list(_movements([*events, Calm()]))
    gestures, repeats = arguments.gestures, arguments.repeats
    if not found:
        raise DataError(f"{arguments.log} has no gestures: {activity_in(listening, log.frames)}")
    if log.labels is not None:
        named = _by_label(arguments, log.labels, list(chain(*found)))
    # One movement missed would shift every label after it, so the count must be known.
    elif len(gestures) == 1 or len(found) == len(gestures) * repeats:
        named = [(cut, name) for cuts, name in zip(found, cycle(gestures)) for cut in cuts]
    else:
        raise DataError(
            f"{arguments.log} has {len(found)} movements, but --repeats asks for {repeats} of "
            f"each gesture, with a --pause between them; {activity_in(listening, log.frames)}"
        )
    takes = Takes(listening, channels=None if listening.sensor in CHANNELS else log.channels)
    for cut, name in named:
        logged = _USUAL_PERSON if log.people is None else str(log.people[cut.frames.start])
        takes.recordings.append(cut.recording)
        takes.labels.append(name)
        takes.people.append(arguments.person or logged)
    return takes


def _by_label(
    arguments: argparse.Namespace, labels: NDArray[np.str_], cuts: list[Cut]
) -> list[tuple[Cut, str]]:
    gestures = list(dict.fromkeys(arguments.gestures))
    names = [named_by(labels[cut.frames], gestures) for cut in cuts]
    if missing := [gesture for gesture in gestures if gesture not in names]:
        raise DataError(
            f"none of the {len(cuts)} movements in {arguments.log} is labelled {listing(missing)}; "
            f"its labels are {listing(sorted(set(labels.tolist()) - {''}))}"
        )
    if others := names.count(None):
        print(f"Left out {others:,} not labelled as one of {listing(gestures)}.", file=sys.stderr)
    return [(cut, name) for cut, name in zip(cuts, names, strict=True) if name]


def _movements(events: Iterable[Cut | Calm | Trouble]) -> Iterator[_Movement]:
    movement: _Movement = []
    for event in events:
        if isinstance(event, Cut):
            movement.append(event)
        elif isinstance(event, Calm):
            if movement:
                yield movement
            movement = []
        elif event.fault in _LASTING:
            raise DeviceError(str(event))
        elif event.fault:
            print(f"Left out at frame {event.frames:,}: {event}.", file=sys.stderr)
            movement = []


def _cut_live(watch: Watch, listening: Listening, cutter: Cutter) -> Iterator[Cut | Calm | Trouble]:
    expected = silent_waits = peak = 0
    hinted = time.monotonic()
    while silent_waits < _SILENT_WAITS:
        silent_waits += 1
        for event in watch.events():
            silent_waits = 0
            if isinstance(event, Frame):
                fault = event.fault if event.number == expected else Fault.OVERRUN
                expected = event.number + 1
                yield from cutter.feed(np.array([event.readings], np.int16), fault)
                peak = max(peak, cutter.activity[0])
            elif isinstance(event, Trouble) and event.fault in _LASTING:
                yield event
        if time.monotonic() - hinted > _HINT_SECONDS:
            if 0 < peak <= listening.loud:
                hint = f"Activity has reached {peak:,}, and must pass --loud {listening.loud}."
                print(hint, file=sys.stderr)
            peak, hinted = 0, time.monotonic()
    raise DeviceError("the sensor has stopped sending frames")
