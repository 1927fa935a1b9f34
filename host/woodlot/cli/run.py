"""``woodlot run``: predict, a line for each sample."""

import argparse
import csv
import json
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..data import Dataset
from ..device.base import SCHEDULES
from ..device.measurement import summarise
from ..image import Image
from ..names import label_key
from .devices import add_device_options, open_device
from .output import add_json_option, check_outputs, cycles_and_time
from .reading import add_data_options
from .samples import read_samples


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With a folder or several files, each line starts with the sample's file."
    parser.add_argument("image", metavar="M.wlot", help="the image")
    add_data_options(parser)
    add_device_options(parser, default="golden")
    summary = "the order of the trees, which never changes a label (default: best-first)"
    parser.add_argument("--schedule", choices=SCHEDULES, default="best-first", help=summary)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.trace], [arguments.image, *arguments.data])
    image = Image.load(arguments.image)
    X, data = read_samples(arguments, image)
    with open_device(arguments, image) as device:
        result = device.run(X, arguments.schedule)
    assert data.files is not None and data.lines is not None
    is_one_file = len(arguments.data) == 1 and Path(arguments.data[0]).is_file()
    files = None if is_one_file else list(map(str, data.files))
    figures = summarise(result) | {"accuracy": _accuracy(image, result.predictions, data.y)}
    if arguments.json:
        each = {"predictions": result.predictions.tolist(), "files": files}
        print(json.dumps(each | {"lines": data.lines.tolist()} | figures))
        return
    columns = result.predictions.reshape(len(data), -1).T.tolist()
    rows: Iterable[Any]
    rows = zip(files, *columns, strict=True) if files else zip(*columns, strict=True)
    if data.skipped is not None and data.skipped.any() and arguments.data_blank_lines != "ignore":
        # An empty line for each line that held no row keeps the answers beside their rows.
        above = zip(data.skipped.tolist(), rows, strict=True)
        rows = (line for skipped, row in above for line in (*[()] * skipped, row))
    csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
    sys.stdout.flush()
    print(_summary(image, data, figures), file=sys.stderr)


def _summary(image: Image, data: Dataset, figures: dict[str, Any]) -> str:
    kind = data.kind.removesuffix("s") if len(data) == 1 else data.kind
    parts = [f"{len(data):,} {kind}", f"{figures['mean_trees']:.0f} of {image.trees} trees"]
    if figures["mean_cycles"] is not None:
        parts.append(f"mean {cycles_and_time(figures['mean_cycles'])} at 100 MHz")
    if figures["accuracy"] is not None:
        parts.append(f"{figures['accuracy']:.1%} agree with the labels in the data")
    return "; ".join(parts)


def _accuracy(image: Image, predictions: NDArray[Any], truth: NDArray[Any] | None) -> float | None:
    """The share that is right, unless the data's labels are none of the model's."""
    known = image.about.get("labels")
    if truth is None or not known:
        return None
    pairs = Counter(zip(truth.tolist(), predictions.tolist(), strict=True))
    if {_spelling(given) for given, _ in pairs}.isdisjoint(map(_spelling, known)):
        return None
    right = sum(n for (given, found), n in pairs.items() if _spelling(given) == _spelling(found))
    return right / len(truth)


def _spelling(label: object) -> str:
    # Labels from file names are text, and numbers from a table are floats.
    return label_key(str(label)).removesuffix(".0")
