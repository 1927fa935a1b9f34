"""``woodlot run``: predict, a line for each sample."""

import argparse
import csv
import json
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import key
from ..device.base import SCHEDULES
from ..device.measurement import summarise
from ..image import Image
from .devices import add_device_options, open_device
from .output import add_json_option, cycles_and_time
from .reading import add_data_options
from .samples import read_samples


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="M.wlot")
    add_data_options(parser)
    add_device_options(parser, default="golden")
    parser.add_argument("--schedule", choices=SCHEDULES, default="best-first")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    image = Image.load(arguments.image)
    X, data = read_samples(arguments, image)
    with open_device(arguments, image) as device:
        result = device.run(X, arguments.schedule)
    figures = summarise(result) | {"accuracy": _accuracy(image, result.predictions, data.y)}
    if arguments.json:
        print(json.dumps({"predictions": result.predictions.tolist(), **figures}, indent=2))
        return
    rows = result.predictions.reshape(len(data), -1).tolist()
    csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    kind = data.kind.removesuffix("s") if len(data) == 1 else data.kind
    parts = [f"{len(data):,} {kind}", f"{figures['mean_trees']:.0f} of {image.trees} trees"]
    if figures["mean_cycles"] is not None:
        parts.append(f"mean {cycles_and_time(figures['mean_cycles'])} at 100 MHz")
    if figures["accuracy"] is not None:
        parts.append(f"{figures['accuracy']:.1%} agree with the labels in the data")
    print("; ".join(parts), file=sys.stderr)


def _accuracy(image: Image, predictions: NDArray[Any], truth: NDArray[Any] | None) -> float | None:
    """The share that is right, unless the data's labels are none of the model's."""
    if truth is None:
        return None
    # Labels from file names are text, and numbers from a table are floats.
    known, given, predicted = (
        [key(label).removesuffix(".0") for label in labels]
        for labels in (image.about.get("labels") or [], truth.tolist(), predictions.tolist())
    )
    return None if set(known).isdisjoint(given) else float(np.mean(np.equal(given, predicted)))
