"""Take a table's rows as they are, each as one sample."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError
from ..names import listing
from .categories import category_columns
from .cells import categories
from .dataset import Dataset, side_by_side
from .folders import Source
from .labels import labelled
from .numbers import refuse_spoilt_numbers
from .options import Options
from .roles import Roles, named_role
from .table import SHORT_RUN, Table, rises


def to_rows(table: Table, roles: Roles, sources: Sequence[Source], options: Options) -> Dataset:
    """A sample for each row. Text stays text, and gaps are NaN."""
    names = roles.rest
    if not roles.chosen:
        # Here a time or a session may well be a feature; only one that counts the rows is not.
        extra = [name for name in (*roles.clocks, *roles.sessions) if _is_feature(table, name)]
        names = list(filter({*names, *extra}.__contains__, table.columns))
        if not roles.label and names[-1:] in (["y"], ["Y"]) and not {"x", "X"} & set(names):
            roles.label = names.pop()
    if not names:
        raise DataError(f"{table.paths[0]} has no features among {listing(list(table.columns))}")
    texts = category_columns(list(table.columns), options, table.paths[0])
    texts = [name for name in texts if table.columns[name].dtype == object]
    for name in names:
        table.refuse_absent(name)
        if table.columns[name].dtype == object and name not in texts:
            refuse_spoilt_numbers(table, name, categories=True)
    columns = {n: c if n in texts else _as_feature(c) for n, c in table.columns.items()}
    samples = side_by_side([columns.pop(name) for name in names], names)
    if table.blanks.any():
        first = table.where(np.argmax(table.blanks > 0))
        table.notes.append(f"skipped blank lines ({table.blanks.sum()}, the first above {first})")
    if options.blank_lines == "keep":
        _note_empty_rows(table)
    data = labelled(samples, names, columns, table, roles, sources, options, several=False)
    return replace(data, skipped=table.blanks)


def _note_empty_rows(table: Table) -> None:
    empty = np.arange(len(table))
    for column in table.columns.values():
        empty = empty[pd.isna(column[empty])]
    if len(empty):
        table.notes.append(
            f"kept empty rows ({len(empty)}, from {table.where(empty[0])}) as samples with every "
            "value missing; --blank-lines ignore skips them"
        )


def _as_feature(column: NDArray[Any]) -> NDArray[Any]:
    if column.dtype == object:
        return categories(column)
    return column if column.dtype.kind == "f" else column.astype(float)


def _is_feature(table: Table, name: str) -> bool:
    column = table.columns[name]
    if named_role(name) not in ("time", "session", "frame") or column.dtype == object:
        return False
    return len(table) < SHORT_RUN or not rises(column).all()
