"""Read recordings and tables as people saved them.

Every format becomes one long :class:`~.table.Table`. Its columns are given roles, its rows are
gathered into recordings, and the paths supply what the columns do not say.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import DataError
from ..keywords import checks_keywords
from .arrays import ARRAY_SUFFIXES, read_arrays
from .dataset import Dataset
from .folders import find_sources
from .layouts import chosen_files
from .options import Options

__all__ = ["Dataset", "Options", "read"]

_Path = str | os.PathLike[str]


def read(path: _Path | Iterable[_Path], **options: Any) -> Dataset:
    """Read a file, a folder, or several of either. The keywords are those of :class:`Options`.

    Raises :class:`~woodlot.DataError`, naming the file, line and cause, rather than guess where
    the files can be read in two ways.
    """
    given = {name: value for name, value in options.items() if value is not None}
    settings = checks_keywords(Options)(**given)
    roots = _roots(path)
    notes: list[str] = []
    try:
        sources = chosen_files(find_sources(roots, notes), settings.layout, notes)
        plain = given.keys() <= {"kind", "features", "categories", "blank_lines"}
        lone = plain and len(roots) == 1 and roots[0].is_file()
        if lone and roots[0].suffix.lower() in ARRAY_SUFFIXES:
            return read_arrays(roots[0], settings.kind).select(settings.features)
        from .formats import read_table  # These import pandas, which is slow to load.
        from .samples import to_dataset

        table = read_table([source.path for source in sources], settings)
    except OSError as error:
        raise DataError(f"cannot read {error.filename or roots[0]}: {error.strerror}") from error
    table.notes.extend(notes)
    data = to_dataset(table, sources, settings).select(settings.features)
    if data.kind == "rows" and data.y is None and table.blanks.any() and not settings.blank_lines:
        # Rows with no labels are there to be answered, and each must keep its place.
        return read(roots, **given | {"kind": "rows", "blank_lines": "keep"})
    return data


def _roots(given: Any) -> list[Path]:
    paths = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise DataError(f"read takes a path or a list of paths, not {type(given).__name__}")
    # An empty name, as from an unset variable, would stand for the current folder.
    if not paths or "" in paths:
        raise DataError("there are no files to read")
    return [Path(path) for path in paths]
