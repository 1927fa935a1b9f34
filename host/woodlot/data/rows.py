"""Take a table's rows as they are, each as one sample."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from .cells import categories
from .dataset import Dataset, side_by_side
from .folders import Source
from .labels import labelled
from .names import listing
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
    for name in names:
        table.refuse_absent(name)
        if table.columns[name].dtype == object:
            refuse_spoilt_numbers(table, name, categories=True)
    columns = {name: _as_feature(column) for name, column in table.columns.items()}
    samples = side_by_side([columns.pop(name) for name in names], names)
    if between := np.count_nonzero(table.blanks[1:]):
        table.notes.append(f"skipped blank rows in {between} places")
    return labelled(samples, names, columns, table, roles, sources, options, several=False)


def _as_feature(column: NDArray[Any]) -> NDArray[Any]:
    if column.dtype == object:
        return categories(column)
    return column if column.dtype.kind == "f" else column.astype(float)


def _is_feature(table: Table, name: str) -> bool:
    column = table.columns[name]
    if named_role(name) not in ("time", "session", "frame") or column.dtype == object:
        return False
    return len(table) < SHORT_RUN or not rises(column).all()
