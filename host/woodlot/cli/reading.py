"""The DATA argument and its options, shared by every command that reads samples."""

import argparse

from ..data import Dataset, read


def add_data_options(parser: argparse.ArgumentParser) -> None:
    """Give a command its DATA argument."""
    parser.add_argument("data", metavar="DATA", help="a file or folder of recordings, or a table")


def read_data(arguments: argparse.Namespace, kind: str | None = None) -> Dataset:
    """Read DATA. ``kind`` is "recordings" or "rows", if the command knows which it needs."""
    return read(arguments.data, kind=kind)
