"""Gather a table's rows into recordings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError
from ..names import listing
from . import cutting, flattened, radar
from .boundaries import find_starts
from .cells import identities
from .dataset import Dataset, cut
from .folders import Source
from .label_codes import without_label_codes
from .labels import labelled
from .numbers import refuse_spoilt_numbers
from .options import Options
from .plain_tables import PLAIN_TABLE_ADVICE
from .roles import Roles, is_clock, is_paced
from .table import SHORT_RUN, Starts, Table, changes, lengths

#: Overlapping windows multiply a log; this bounds what they may grow to.
MAX_VALUES = 1 << 29
_LONG_LOG = 500


def to_recordings(
    table: Table, roles: Roles, sources: Sequence[Source], options: Options
) -> Dataset:
    """A sample for each recording. Its channels are numbers, with no gaps."""
    names = _channels(table, roles)
    for name in filter(None, (roles.label, roles.person)):
        if table.columns[name].dtype == object:
            table.columns[name] = _spelt_alike(table.columns[name], table.notes)
    table, starts, names = _as_frames(table, roles, names, options)

    frames = np.column_stack([table.columns[name] for name in names]).astype(float, copy=False)
    spans = np.column_stack([np.flatnonzero(starts), np.cumsum(lengths(starts))])
    if roles.label:
        spans = _without_unlabelled(table, spans, roles.label)
    if options.cut or options.window:
        spans = _cut_logs(table, frames, spans, options)
    sizes = spans[:, 1] - spans[:, 0]
    if np.median(sizes) > _LONG_LOG and not (options.cut or options.window):
        table.notes.append("the recordings are long; if each holds many gestures, pass --cut")
    # Every row of every span, in turn. Windows may overlap.
    rows = np.arange(sizes.sum()) + np.repeat(spans[:, 1] - np.cumsum(sizes), sizes)
    aside = {name: column[rows] for name, column in table.columns.items() if name not in names}
    several = bool(np.median(np.bincount(table.file[spans[:, 0]])) > 1)
    samples, firsts = cut(frames[rows], sizes), table.take(spans[:, 0])
    data = labelled(samples, names, aside, firsts, roles, sources, options, several=several)
    return data if roles.chosen or _is_prepared(table) else without_label_codes(data)


def _is_prepared(table: Table) -> bool:
    """Whether the files are of a format whose columns are all channels."""
    return table.paths[0].suffix.lower() in (".ts", ".arff", ".npz")


def _spelt_alike(column: NDArray[Any], notes: list[str]) -> NDArray[Any]:
    codes, spellings = identities(column, notes)
    return np.array([*spellings.tolist(), np.nan], object)[codes]


def _as_frames(
    table: Table, roles: Roles, names: list[str], options: Options
) -> tuple[Table, Starts, list[str]]:
    """A table with a row for each frame, where its recordings start, and its channels."""
    if options.channels or flattened.is_flattened(table, names):
        table, starts, names = flattened.unfold(table, names, options.channels)
        _refuse_gaps(table, names)
        return table, starts, names
    if not roles.chosen and _first_is_clock(table, names):
        roles.clocks.append(names.pop(0))
    _refuse_gaps(table, names)
    if frame := radar.frame_column(table, roles, options):
        _refuse_gaps(table, [frame])
        roles.clocks = []  # The points of one frame share its time.
    table, starts = find_starts(table, roles, names, options)
    _refuse_fragments(table, starts, roles, options)
    if frame:
        return radar.per_frame(table, starts, frame, names, options.gap)
    if not roles.chosen and not _is_prepared(table):
        clocks = [name for name in names if is_clock(name, table.columns[name], starts)]
        if 0 < len(clocks) < len(names):
            table.notes.append(f"took {listing(clocks)} for a clock; --columns can keep it")
            names = [name for name in names if name not in clocks]
    return table, starts, names


def _channels(table: Table, roles: Roles) -> list[str]:
    names = []
    for name in roles.rest:
        column = table.columns[name]
        if column.dtype == object:
            refuse_spoilt_numbers(table, name, categories=False)
            if roles.chosen:
                raise DataError(f"{table.where(0)}: {name} holds text, so it cannot be a channel")
        elif roles.chosen or not np.isnan(column).all():
            names.append(name)
    if not names:
        raise DataError(
            f"{table.where(0)}: none of {listing(list(table.columns))} is a channel of numbers; "
            "pass --columns or --separator"
        )
    return names


def _first_is_clock(table: Table, names: list[str]) -> bool:
    """Whether the first of some unnamed columns, and not the second, rises at a steady pace."""

    def paced(column: NDArray[Any]) -> bool:
        steps = np.diff(column.astype(float))[~changes(table.file)[1:]]
        if len(steps) < SHORT_RUN or np.mean(steps > 0) <= 0.9:
            return False
        # A tick count may jitter, but fractions that do are more likely a drifting position.
        return is_paced(steps, jitter=0.05 if np.any(column % 1) else 0.5)

    is_unnamed = len(names) > 1 and names[0] == "column 1"
    if not is_unnamed or _is_prepared(table):
        return False
    return paced(table.columns[names[0]]) and not paced(table.columns[names[1]])


def _refuse_gaps(table: Table, names: list[str]) -> None:
    for name in names:
        column = table.columns[name]
        if column.dtype == object:
            raise DataError(f"{table.where(0)}: {name} holds text, not numbers")
        if not (finite := np.isfinite(column)).all():
            table.refuse_absent(name)
            row = np.argmin(finite)
            cause = "has no value" if np.isnan(column[row]) else "is infinite"
            raise DataError(f"{table.where(row)}: {name} {cause}; a recording can have no gaps")


def _refuse_fragments(table: Table, starts: Starts, roles: Roles, options: Options) -> None:
    """A recording of one frame is a slip in its label or number, unless most are."""
    sizes = lengths(starts)
    keys = listing([name for name in (*roles.recording, roles.label, roles.person) if name])
    if np.median(sizes) == 1:
        raise DataError(
            f"{table.where(0)}: most recordings would be a single row. If each row is a whole "
            "recording, pass --channels; if a column numbers the recordings, pass --recording. "
            + PLAIN_TABLE_ADVICE
        )
    lone = np.flatnonzero(starts)[sizes == 1]
    if len(lone) and keys and np.median(sizes) >= SHORT_RUN - 1 and not options.gap:
        raise DataError(
            f"{table.where(lone[0])}: this row alone would be a recording; check its {keys}"
            + ("" if roles.clocks or roles.recording else f". {PLAIN_TABLE_ADVICE}")
        )


def _without_unlabelled(table: Table, spans: NDArray[np.intp], label: str) -> NDArray[np.intp]:
    """Drop the stretches with no label from files that label others."""
    known, files = ~pd.isna(table.columns[label][spans[:, 0]]), table.file[spans[:, 0]]
    unlabelled = ~known & np.isin(files, files[known])
    if unlabelled.any():
        first = table.where(spans[unlabelled][0, 0])
        table.notes.append(f"dropped {unlabelled.sum()} stretches with no {label}, from {first}")
    return spans[~unlabelled]


def _cut_logs(table: Table, frames: NDArray[Any], logs: NDArray[Any], options: Options) -> Any:
    found = [a + cutting.spans(frames[a:b], options, table.where(a)) for a, b in logs]
    spans = np.concatenate(found)
    if not len(spans):
        raise DataError(f"{table.paths[0]}: no recording has the window's {options.window} frames")
    if np.sum(spans[:, 1] - spans[:, 0]) * len(table.columns) > MAX_VALUES:
        raise DataError(f"the windows would hold over {MAX_VALUES:,} values; pass a larger --step")
    table.notes.append(f"cut {len(logs)} logs into {len(spans)} recordings")
    if short := sum(not len(pieces) for pieces in found):
        table.notes.append(f"dropped {short} logs shorter than the window")
    return spans
