"""The DATA argument and its options, shared by every command that reads samples."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from ..data import Dataset, read
from ..names import as_names

_NAME = {"metavar": "COLUMN"}
_NAMES = {"metavar": "A,B,..."}
_COUNT = {"metavar": "N", "type": int}
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "layout": ("what paths name, such as '{person}/{gesture}_*'", {"metavar": "PATTERN"}),
    "label": ("the column of labels", _NAME),
    "person": ("the column that says who was recorded", _NAME),
    "recording": ("the columns that number the recordings", _NAMES),
    "frame": ("the frame number of a log with several points a frame", _NAME),
    "columns": ("use just these columns", _NAMES),
    "ignore": ("leave these columns out", _NAMES),
    "categories": ("keep these columns as text, as they are written", _NAMES),
    "encoding": ("the text's encoding, if not UTF-8", {"metavar": "NAME"}),
    "separator": ("one character, 'tab' or 'space'", {"metavar": "C"}),
    "decimal": ("the decimal mark", {"choices": [".", ","], "metavar": ".|,"}),
    "header": ("the line that names the columns, or 0 if none does", _COUNT),
    "blank_lines": (
        "end recordings at blank lines, or skip them",
        {"choices": ["split", "ignore"]},
    ),
    "cut": ("cut long logs into their bursts of movement", {"action": "store_true"}),
    "window": ("cut into recordings of N frames; with --cut, one around each burst", _COUNT),
    "step": ("start a window every N frames", _COUNT),
    "gap": ("a pause of more than N frames ends a recording", _COUNT),
    "channels": ("each row is a whole recording, with N values a frame", _COUNT),
}


def add_data_options(
    parser: argparse.ArgumentParser,
    flag: str | None = None,
    help: str = "files or folders of recordings, or a table",
    required: bool = True,
) -> None:
    """Give a command DATA, and the options that say how to read it.

    ``arguments.data`` is a list of paths or, where DATA follows a ``flag``, one path.
    """
    if flag:
        parser.add_argument(flag, dest="data", metavar="DATA", help=help)
    else:
        parser.add_argument("data", metavar="DATA", nargs="+" if required else "*", help=help)
    group = parser.add_argument_group("reading DATA", "Needed only where the files do not tell.")
    for name, (summary, settings) in _OPTIONS.items():
        option = "--" + name.replace("_", "-")
        group.add_argument(option, dest=f"data_{name}", help=summary, default=None, **settings)


def read_data(
    arguments: argparse.Namespace, kind: str | None = None, features: Sequence[str] | None = None
) -> Dataset:
    """Read DATA, as the ``kind`` of samples and with the ``features`` that a model needs.

    How it was read goes to standard error.
    """
    data = read_quietly(arguments, kind=kind, features=features)
    print_notes(data.notes)
    return data


def read_quietly(arguments: argparse.Namespace, **defaults: Any) -> Dataset:
    """Read DATA, with ``defaults`` for the options that the user did not give.

    The user's ``categories`` add to the default ones.
    """
    options = {name: getattr(arguments, f"data_{name}") for name in _OPTIONS}
    given = {name: value for name, value in options.items() if value is not None}
    if "categories" in given:
        own = as_names(given["categories"], "categories")
        given["categories"] = [*defaults.get("categories", ()), *own]
    return read(arguments.data, **defaults | given)


def print_notes(notes: Sequence[str]) -> None:
    """Say on standard error how DATA was read."""
    for note in notes:
        print(note, file=sys.stderr)
