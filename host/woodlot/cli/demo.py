"""``woodlot demo``: from real recordings to labels out of the simulated SoC."""

import argparse

from ..demo.recogniser import train_recogniser
from ..device import connect
from ..device.measurement import measure, some_of
from .output import add_json_option, cycles_and_time, report

#: A recording takes a hundred times longer from flash, so the demo runs only this many there.
_FROM_FLASH = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sensor", choices=["ultrasound"], help="run from simulated echoes to the display instead"
    )
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.sensor:
        from .echo_demo import run_echo_demo

        return run_echo_demo(arguments)
    image, X, y, description = train_recogniser()
    with connect("sim") as device:
        runs = [
            measure(device, image, samples, placement, "best-first")
            for placement, samples in (("auto", X), ("flash", some_of(X, _FROM_FLASH)))
        ]
    on_chip, in_flash = (each.report for each in runs)
    answers, mismatches = len(X) + _FROM_FLASH, sum(each.mismatches for each in runs)
    figures = {
        "accuracy": float((on_chip.predictions == y).mean()),
        "mismatches": mismatches,
        "recordings": len(X),
        "bytes": len(bytes(image)),
        "trees": image.trees,
        "mean_trees": float(on_chip.trees.mean()),
        "mean_cycles": float(on_chip.cycles.mean()),
        "worst_cycles": int(on_chip.cycles.max()),
        "mean_trees_from_flash": float(in_flash.trees.mean()),
        "mean_cycles_from_flash": float(in_flash.cycles.mean()),
    }
    lines = {
        "data": description,
        "model": f"{image.trees} trees, {image.decision_nodes:,} decision nodes, "
        f"{figures['bytes']:,} bytes of flash",
        "accuracy": f"{figures['accuracy']:.1%} on {len(X)} recordings by unseen people",
        "agreement": f"{answers - mismatches} of {answers} answers equal the golden model's",
        **{
            name: f"mean latency {cycles_and_time(result.cycles.mean())}; "
            f"{image.trees - result.trees.mean():.0f} of {image.trees} trees skipped"
            for name, result in (("on chip", on_chip), ("from flash", in_flash))
        },
        "measured on": "the Nexys4's SoC at 100 MHz, simulated; latency includes alignment",
    }
    report(arguments, figures, lines)
    return int(mismatches > 0)
