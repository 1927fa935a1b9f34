"""``woodlot bench``: latency and work under every schedule and placement."""

import argparse
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from ..device.base import PLACEMENTS, SCHEDULES
from ..device.measurement import Measurement, measure, some_of
from ..errors import Error
from ..files import write_whole
from ..image import Image
from .devices import add_device_options, open_device
from .output import add_json_option, check_outputs, positive
from .reading import add_data_options
from .samples import read_samples

_COLUMNS = {
    "samples": "samples",
    "mean_cycles": "mean cycles",
    "worst_cycles": "worst cycles",
    "mean_total_cycles": "from first value",
    "mean_trees": "trees",
    "mean_visits": "visits",
    "mean_flash_bytes": "flash bytes",
    "mismatches": "wrong",
}
_PLOT_FORMATS = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "image", metavar="M.wlot", nargs="?", help="the image (default: the demo's, with its data)"
    )
    add_data_options(parser, required=False)
    add_device_options(parser, default="sim", placement=False)
    for flag, count, where in (("--samples", 200, "on chip"), ("--flash-samples", 5, "from flash")):
        summary = f"the most samples to run {where}, for each schedule (default: {count})"
        parser.add_argument(flag, type=positive, default=count, metavar="N", help=summary)
    parser.add_argument("--plot", type=Path, metavar="OUT.png", help="draw the latencies")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.plot and arguments.plot.suffix.lower() not in _PLOT_FORMATS:
        raise Error(f"the plot's name must end in one of {', '.join(_PLOT_FORMATS)}")
    if arguments.plot and arguments.on == "golden":
        raise Error("the golden model has no clock, so there are no latencies to plot")
    check_outputs([arguments.plot, arguments.trace], [arguments.image, *arguments.data])
    image, X = _workload(arguments)
    counts = dict(zip(PLACEMENTS, (arguments.samples, arguments.flash_samples), strict=True))
    with open_device(arguments, image) as device:
        runs = [
            measure(device, image, some_of(X, count), placement, schedule)
            for placement, count in counts.items()
            for schedule in SCHEDULES
        ]
    figures = [each.figures() for each in runs]
    if arguments.json:
        head = {"checksum": f"{image.checksum:08x}", "device": arguments.on, "trees": image.trees}
        print(json.dumps(head | {"runs": figures}, indent=2))
    else:
        _print_table(figures)
    if arguments.plot:
        _plot(runs, arguments.plot)
    return int(any(each.mismatches for each in runs))


def _workload(arguments: argparse.Namespace) -> tuple[Image, Any]:
    if arguments.image is None:
        # Only this route trains, and scikit-learn is slow to import.
        from ..demo.recogniser import train_recogniser

        return train_recogniser()[:2]
    image = Image.load(arguments.image)
    if not arguments.data:
        raise Error("give DATA to run the image on")
    return image, read_samples(arguments, image)[0]


def _print_table(figures: Sequence[dict[str, Any]]) -> None:
    numbers = (Column(title.replace(" ", "\n"), justify="right") for title in _COLUMNS.values())
    table = Table("placement", "schedule", *numbers, box=None, pad_edge=False)
    for row in figures:
        cells = ("-" if row[name] is None else f"{row[name]:,.0f}" for name in _COLUMNS)
        table.add_row(row["placement"], row["schedule"], *cells)
    Console(width=120).print(table)


def _plot(runs: Sequence[Measurement], path: Path) -> None:
    # Slow to import, and only this needs it.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, placement in zip(figure.subplots(1, 2, sharey=True), PLACEMENTS, strict=True):
        for each in runs:
            if each.placement == placement:
                axes.ecdf(each.report.cycles, label=each.schedule)
        axes.set(title=f"placement: {placement}", xlabel="cycles from the last input value")
        axes.set_xlim(left=0)
    figure.axes[0].set_ylabel("share of samples answered")
    figure.axes[0].legend(frameon=False)
    drawing = io.BytesIO()
    figure.savefig(drawing, format=path.suffix[1:].lower())
    write_whole(path, drawing.getvalue())
