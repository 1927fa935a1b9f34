"""Give each file to the reader for its format, and join what they read."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from woodlot_hw.progress import progress

from ..errors import DataError
from ..names import numbered
from .archives import read_archive
from .arrays import ARRAY_SUFFIXES, read_arrays
from .delimited import read_delimited
from .edge_impulse import read_edge_impulse, with_listed_labels
from .options import Options
from .table import Table, stack

_READERS = {".json": read_edge_impulse, ".ts": read_archive, ".arff": read_archive}
_ADVICE = {
    (".xlsx", ".xls", ".ods", ".parquet", ".mat", ".pkl"): "save it as CSV or .npz",
    (".zip", ".gz", ".tar", ".tgz"): "unpack it first",
    (".cbor",): "export the recordings as JSON",
}


def read_table(paths: Sequence[Path], options: Options) -> Table:
    """All the files as one table. Any that no other reader claims is taken for delimited text."""
    tables, texts = [], []
    with progress("reading", len(paths)) as advance:
        for path in paths:
            suffix = path.suffix.lower()
            if suffix in _READERS:
                tables.append(_READERS[suffix](path, options.encoding))
            elif suffix in ARRAY_SUFFIXES:
                tables.append(_from_arrays(path))
            elif advice := [text for suffixes, text in _ADVICE.items() if suffix in suffixes]:
                raise DataError(f"{path}: {suffix} files are not read; {advice[0]}")
            else:
                texts.append(path)
                continue
            advance(1)
        tables += read_delimited(texts, options, advance)
    return with_listed_labels(stack(tables, paths), options.encoding)


def _from_arrays(path: Path) -> Table:
    data = read_arrays(path)
    rows = data.kind == "rows"
    values = np.asarray(data.X if rows else np.concatenate(data.X))
    columns = dict(zip(data.channels or numbered(data.width), values.T, strict=True))
    sizes = 1 if rows else [len(recording) for recording in data.X]
    known = {"label": data.y, "person": data.subjects, "split": data.split}
    for name, column in (known | {"recording": None if rows else np.arange(len(data))}).items():
        if column is not None:
            columns[name] = np.repeat(
                column.astype(object if column.dtype.kind == "U" else column.dtype), sizes
            )
    return Table.of(path, columns)
