"""The options that say which sensor to listen to and how to cut its stream."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from woodlot_hw.format.stream import COUNTS_PER_G

from ..data import Dataset
from ..data.folders import find_sources
from ..errors import DataError, Error
from ..names import key
from ..stream import Listening, Sensor
from ..stream.logs import sensor_columns
from ..stream.settings import CHANNELS, RATES, SETTLING, USUAL_RATE, whole_readings
from ..stream.takes import saved_listening

#: Per option, the field of ``Listening`` that it sets, and its help.
_CUTTING = {
    "--quiet": (
        "quiet",
        "a frame with more activity (summed distance from rest) than this is moving",
    ),
    "--loud": ("loud", "a gesture's activity must pass this"),
    "--pause": ("pause", "frames of stillness that end a gesture"),
    "--shortest": ("shortest", "frames of the shortest gesture"),
    "--longest": ("longest", "frames of the longest gesture, or of a sliding window"),
    "--slide": ("step", "classify a window every N frames, rather than each movement"),
    "--agree": ("agree", "windows in a row that must name a gesture"),
    "--stuck-after": ("frozen", "repeats of a frame that mean a stuck sensor; 0 if none do"),
}
#: Waving adds to gravity, but the usual reading stays within this factor of it.
_GRAVITY_FACTOR = 2.5


def add_listening_options(parser: argparse.ArgumentParser, sensors: list[str], help: str) -> None:
    """Give a command ``--sensor`` and what goes with it."""
    group = parser.add_argument_group("the sensor's stream", "The defaults suit the sensor.")
    group.add_argument("--sensor", choices=sensors, help=help)
    group.add_argument(
        "--rate", type=float, metavar="HZ", help="the accelerometer's frames a second: 12.5 to 400"
    )
    group.add_argument(
        "--from-zero",
        dest="cut_absolute",
        action="store_true",
        default=None,
        help="activity is the readings' size, for a sensor that reads zero at rest",
    )
    group.add_argument(
        "--settle",
        type=int,
        choices=SETTLING,
        metavar="N",
        help="rest is the average of about N frames: 1, 2, 4 and so on to 256",
    )
    for flag, (name, summary) in _CUTTING.items():
        group.add_argument(flag, dest=f"cut_{name}", type=int, metavar="N", help=summary)


def chosen_listening(
    arguments: argparse.Namespace,
    saved: Listening | None,
    recordings: Any = None,
    readings: int = 0,
) -> Listening | None:
    """What was ``saved``, or the defaults of the sensor named, with the options' changes.

    The link and the port have no defaults: they need ``recordings``, or ``readings`` and --loud.
    """
    sensor = Sensor[arguments.sensor.upper()] if arguments.sensor else saved and saved.sensor
    names = ["absolute", *(name for name, _ in _CUTTING.values())]
    given = {name: getattr(arguments, f"cut_{name}") for name in names}
    changes = {name: value for name, value in given.items() if value is not None}
    if arguments.settle:
        changes["smoothing"] = SETTLING.index(arguments.settle)
    if arguments.rate is not None and sensor != Sensor.ACCELEROMETER:
        raise Error("--rate is for --sensor accelerometer")
    if not sensor:
        if changes:
            raise Error("there is no stream to cut: name its source with --sensor")
        return None
    if saved and sensor == saved.sensor:
        if arguments.rate not in (None, RATES[saved.rate]):
            raise Error(
                f"the recordings were made at {RATES[saved.rate]:g} Hz, so leave out --rate"
            )
        base = saved
    elif sensor == Sensor.ACCELEROMETER:
        if arguments.rate is None and recordings is not None:
            raise Error("say with --rate how many frames a second the recordings have")
        base = Listening.accelerometer(USUAL_RATE if arguments.rate is None else arguments.rate)
    elif sensor == Sensor.ULTRASOUND:
        base = Listening.ultrasound()
    elif readings and "loud" in changes:
        base = Listening.other(sensor, readings, changes["loud"], arguments.settle)
    elif recordings is not None:
        if changes.keys() & {"absolute", "smoothing"}:
            raise Error("--from-zero and --settle change what activity is, so they need --loud")
        base = Listening.fit(sensor, recordings)
    else:
        raise Error("a sensor of your own needs --loud, and --readings or --log")
    if changes.get("step") and not base.step and recordings is not None:
        changes.setdefault("longest", int(np.median([len(each) for each in recordings])))
    changes.setdefault("shortest", min(base.shortest, changes.get("longest", base.longest)))
    changes.setdefault("quiet", min(base.quiet, changes.get("loud", base.loud)))
    return replace(base, **changes)


def listening_for(arguments: argparse.Namespace, data: Dataset) -> Listening | None:
    """What a model trained on DATA is to listen to. Raises unless DATA could come from there."""
    if arguments.sensor == "none":
        return None
    sources = find_sources([Path(path) for path in arguments.data], [])
    saved = {each for source in sources if (each := saved_listening(source.path))}
    if len(saved) > 1:
        raise DataError("the files were recorded with different settings, so they do not mix")
    listening = chosen_listening(arguments, next(iter(saved), None), data.X, data.width)
    if listening:
        _check_source(listening, data)
        _check_lengths(listening, data)
    return listening


def _check_source(listening: Listening, data: Dataset) -> None:
    frames, name = whole_readings(np.concatenate(data.X)), listening.sensor.name.lower()
    wanted = CHANNELS.get(listening.sensor)
    if wanted and (data.width != len(wanted) or not _is_in_order(listening.sensor, data.channels)):
        raise DataError(
            f"a model that listens to the {name} takes all its {len(wanted)} channels, in order; "
            "for another, pass --sensor none"
        )
    if listening.sensor == Sensor.ACCELEROMETER:
        usual = float(np.median(np.linalg.norm(frames, axis=1)))
        if not 1 / _GRAVITY_FACTOR < usual / COUNTS_PER_G < _GRAVITY_FACTOR:
            raise DataError(
                f"the accelerometer reads {COUNTS_PER_G} for gravity, but the usual size of these "
                f"readings is {usual:.0f}: convert them to its counts"
            )


def _is_in_order(sensor: Sensor, names: list[str] | None) -> bool:
    ordered = sensor_columns(sensor, names)
    return not (ordered and names) or list(map(key, ordered)) == list(map(key, names))


def _check_lengths(listening: Listening, data: Dataset) -> None:
    usual = int(np.median([len(recording) for recording in data.X]))
    if not listening.step and not listening.shortest <= usual <= listening.longest:
        raise DataError(
            f"the usual recording has {usual:,} frames, but the board would take only movements of "
            f"{listening.shortest} to {listening.longest}: set --shortest and --longest, or --slide"
        )
