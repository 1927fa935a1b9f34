"""Make a Dataset of a table: its rows as they are, or gathered into recordings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError
from . import cutting, flattened, radar
from .boundaries import find_starts
from .cells import categories, identities
from .dataset import Dataset, cut, listing, side_by_side
from .folders import Source
from .layouts import names_by_path, names_by_pattern, people_by_path
from .options import Options
from .roles import Roles, find_roles, is_paced, named_role, refuse_spoilt_numbers
from .table import Starts, Table, changes, is_numbered, lengths

#: Overlapping windows multiply a log; this bounds what they may grow to.
MAX_VALUES = 1 << 29
_LONG_LOG = 500
_SHORT_RUN = 5


@np.errstate(invalid="ignore")  # A clock may hold infinities, whose differences tell nothing.
def to_dataset(table: Table, sources: Sequence[Source], options: Options) -> Dataset:
    """Read the table of ``sources`` as the kind of samples asked for, or else the likelier."""
    roles = find_roles(table, options)
    if (options.kind or _likely_kind(table, roles, sources, options)) == "rows":
        return _rows(table, roles, sources, options)
    return _recordings(table, roles, sources, options)


def _likely_kind(table: Table, roles: Roles, sources: Sequence[Source], options: Options) -> str:
    label = [identities(table.columns[roles.label], [])[0]] if roles.label else []
    ids = [identities(table.columns[name], [])[0] for name in roles.recording]
    steady = np.median(lengths(changes(table.file, *label))) >= _SHORT_RUN
    timed = any(
        named_role(name) in ("time", "frame") or name.lower() == "t" for name in roles.clocks
    ) and any(np.mean(_rises(table.columns[name])) > 0.75 for name in roles.clocks)
    signs = (
        options.implies_recordings,
        table.paths[0].suffix.lower() == ".json",
        ids and 2 * len(np.unique(ids[0])) <= len(table),
        steady and (timed or radar.frame_column(table, roles, options)),
        steady and sum(not source.split or bool(source.folders) for source in sources) > 1,
        not label and 2 <= np.count_nonzero(table.blanks[1:]) < len(table) / _SHORT_RUN,
        len(table) == len(sources) and list(table.columns.values())[-1][0] == "END",
    )
    return "recordings" if any(signs) else "rows"


def _rises(column: NDArray[Any]) -> NDArray[np.bool_]:
    column = column.astype(str) if column.dtype == object else column
    return np.r_[True, column[1:] > column[:-1]]


def _rows(table: Table, roles: Roles, sources: Sequence[Source], options: Options) -> Dataset:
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
        _refuse_absent(table, name)
        if table.columns[name].dtype == object:
            refuse_spoilt_numbers(table, name, categories=True)
    columns = {}
    for name, column in table.columns.items():
        narrow = column.dtype == np.float32
        columns[name] = (
            categories(column) if column.dtype == object else column if narrow else column * 1.0
        )
    samples = side_by_side([columns.pop(name) for name in names], names)
    if between := np.count_nonzero(table.blanks[1:]):
        table.notes.append(f"skipped blank rows in {between} places")
    return _dataset(samples, names, columns, table, roles, sources, options, several=False)


def _is_feature(table: Table, name: str) -> bool:
    column = table.columns[name]
    if named_role(name) not in ("time", "session", "frame") or column.dtype == object:
        return False
    return len(table) < _SHORT_RUN or not _rises(column).all()


def _recordings(table: Table, roles: Roles, sources: Sequence[Source], options: Options) -> Dataset:
    names = _channels(table, roles)
    for name in filter(None, (roles.label, roles.person)):
        if table.columns[name].dtype == object:
            codes, spellings = identities(table.columns[name], table.notes)
            table.columns[name] = np.array([*spellings.tolist(), np.nan], object)[codes]
    if options.channels or flattened.is_flattened(table, names):
        table, starts, names = flattened.unfold(table, names, options.channels)
        _refuse_gaps(table, names)
    else:
        if not roles.chosen and _first_is_clock(table, names):
            roles.clocks.append(names.pop(0))
        _refuse_gaps(table, names)
        if frame := radar.frame_column(table, roles, options):
            _refuse_gaps(table, [frame])
            roles.clocks = []
        table, starts = find_starts(table, roles, options)
        _refuse_fragments(table, starts, roles, options)
        if frame:
            table, starts, names = radar.per_frame(table, starts, frame, names, options.gap)

    frames = np.column_stack([table.columns[name] for name in names]).astype(float, copy=False)
    spans = np.column_stack([np.flatnonzero(starts), np.cumsum(lengths(starts))])
    if roles.label:
        spans = _labelled(table, spans, roles.label)
    if options.cut or options.window:
        spans = _cut_logs(table, frames, spans, options)
    sizes = spans[:, 1] - spans[:, 0]
    if np.median(sizes) > _LONG_LOG and not (options.cut or options.window):
        table.notes.append("the recordings are long; if each holds many gestures, pass --cut")
    rows = np.arange(sizes.sum()) + np.repeat(spans[:, 1] - np.cumsum(sizes), sizes)
    aside = {name: column[rows] for name, column in table.columns.items() if name not in names}
    several = bool(np.median(np.bincount(table.file[spans[:, 0]])) > 1)
    samples, firsts = cut(frames[rows], sizes), table.take(spans[:, 0])
    return _dataset(samples, names, aside, firsts, roles, sources, options, several=several)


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
        if len(steps) < _SHORT_RUN or np.mean(steps > 0) <= 0.9:
            return False
        # A tick count may jitter, but fractions that do are more likely a drifting position.
        return is_paced(steps, jitter=0.05 if np.any(column % 1) else 0.5)

    unnamed = len(names) > 1 and names[0] == "column 1"
    unnamed &= table.paths[0].suffix.lower() not in (".ts", ".arff", ".npz")
    return unnamed and paced(table.columns[names[0]]) and not paced(table.columns[names[1]])


def _refuse_absent(table: Table, name: str) -> None:
    if name in table.absent:
        raise DataError(
            f"{table.absent[name]} has no column {name}, which other files have; "
            f"pass --ignore {name!r} to do without it"
        )


def _refuse_gaps(table: Table, names: list[str]) -> None:
    for name in names:
        column = table.columns[name]
        if column.dtype == object:
            raise DataError(f"{table.where(0)}: {name} holds text, not numbers")
        if not (finite := np.isfinite(column)).all():
            _refuse_absent(table, name)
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
            "recording, pass --channels; if a column numbers the recordings, pass --recording"
        )
    lone = np.flatnonzero(starts)[sizes == 1]
    if len(lone) and keys and np.median(sizes) >= _SHORT_RUN - 1 and not options.gap:
        raise DataError(
            f"{table.where(lone[0])}: this row alone would be a recording; check its {keys}"
        )


def _labelled(table: Table, spans: NDArray[np.intp], label: str) -> NDArray[np.intp]:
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


def _dataset(
    samples: Any,
    names: list[str],
    aside: dict[str, NDArray[Any]],
    firsts: Table,
    roles: Roles,
    sources: Sequence[Source],
    options: Options,
    *,
    several: bool,
) -> Dataset:
    """Add to samples what is known of each. ``firsts`` holds each one's first row."""
    if options.layout:
        gestures, people = names_by_pattern(sources, options.layout)
    elif roles.label and not pd.isna(firsts.columns[roles.label]).any():
        pairs = zip(firsts.file.tolist(), firsts.columns[roles.label].tolist(), strict=True)
        gestures, people = None, people_by_path(sources, pairs)
    else:
        # A long table on its own is not named after a gesture.
        several &= len(sources) > 1 or not (roles.recording or roles.person or options.channels)
        gestures, people = names_by_path(sources, several)
    label = None if options.layout and gestures else roles.label
    labels = _per_sample(firsts, label, gestures, "labels")
    subjects = _per_sample(firsts, roles.person, people, "people")
    split = np.array([source.split or "train" for source in sources])[firsts.file]
    if roles.split:
        split = np.array([str(cell).strip().lower() for cell in firsts.columns[roles.split]])
    tested = np.char.startswith(split, "test")
    parts = np.where(tested, "test", "train") if 0 < tested.sum() < len(split) else None

    unnamed = all(map(is_numbered, names))
    notes = [f"used {len(names)} unnamed columns" if unnamed else f"used {listing(names, 100)}"]
    if unused := [n for n in aside if n not in (roles.label, roles.person, roles.split)]:
        notes.append(f"left out {listing(unused)}")
    notes += dict.fromkeys(firsts.notes)
    channels = None if unnamed else names
    return Dataset(samples, labels, subjects, parts, channels, notes, aside, roles.label)


def _per_sample(
    firsts: Table, name: str | None, by_file: list[str] | None, what: str
) -> NDArray[Any] | None:
    """A label or a person for each sample: from the column, and where that is empty, the path."""
    origins = [f"the column {name}"] if name else []
    column = firsts.columns[name] if name else np.full(len(firsts), np.nan)
    if by_file and (empty := pd.isna(column)).any():
        column = np.where(empty, np.array(by_file, object)[firsts.file], column)
        origins.append("the names of files and folders")
    if not origins:
        return None
    codes, values = identities(column, firsts.notes)
    if codes.min() < 0:
        firsts.notes.append(f"read no {what}: {firsts.where(np.argmin(codes))} has no {name}")
        return None
    firsts.notes.append(f"took {what} from {' and '.join(origins)}")
    return values[codes]
