"""Print a command's result, as a table for people or as JSON for programs."""

import argparse
import json
from collections.abc import Mapping
from typing import Any


def add_json_option(parser: argparse.ArgumentParser) -> None:
    """Give a command that reports its ``--json`` option."""
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def positive(text: str) -> int:
    """The type of an option that counts something."""
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def report(
    arguments: argparse.Namespace, figures: Mapping[str, Any], lines: Mapping[str, str]
) -> None:
    """Print ``figures`` if JSON was asked for, otherwise ``lines`` in two columns."""
    if arguments.json:
        print(json.dumps(figures, indent=2))
        return
    width = max(map(len, lines))
    for name, text in lines.items():
        print(f"{name:<{width}}  {text}")


def cycles_and_time(cycles: float, clock_hz: int = 100_000_000) -> str:
    """A count of cycles, and how long it lasts."""
    microseconds = cycles / clock_hz * 1e6
    time = f"{microseconds:.3g} us" if microseconds < 999.5 else f"{microseconds / 1e3:,.2f} ms"
    return f"{cycles:,.0f} cycles ({time})"
