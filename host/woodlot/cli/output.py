"""Print a command's result, for people or as JSON, and check where its files are to go."""

import argparse
import json
from collections.abc import Iterable, Mapping
from os.path import realpath
from pathlib import Path
from typing import Any

from ..data.folders import DATA_SUFFIXES
from ..errors import Error


def add_json_option(parser: argparse.ArgumentParser) -> None:
    """Give a command that reports its ``--json`` option."""
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def positive(text: str) -> int:
    """The type of an option that counts something."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def check_outputs(
    outputs: Iterable[str | Path | None], inputs: Iterable[str | Path | None]
) -> None:
    """Refuse, before the long work, a file that cannot or must not be written."""
    taken = {realpath(path) for path in inputs if path}
    for path in (Path(path) for path in outputs if path):
        if realpath(path) in taken:
            raise Error(f"cannot write {path}: this command already reads or writes it")
        # It may lie in a folder that is read, or be the first match of "-o *.csv".
        if path.is_file() and path.suffix.lower() in DATA_SUFFIXES:
            raise Error(f"cannot write {path}: it seems to hold data; choose another name")
        if path.is_dir():
            raise Error(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise Error(f"cannot write {path}: there is no folder {path.parent}")
        taken.add(realpath(path))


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
