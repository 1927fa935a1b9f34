"""Find where one recording ends and the next begins in a long table."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .blank_lines import repetitions
from .cells import identities
from .options import Options
from .roles import Roles
from .table import Starts, Table, changes, lengths

#: A step of the clock this many times the usual one is a leap.
_LEAP = 2.5
#: A packet counter starts again after these, in the middle of a recording.
_WRAPS = (0xFF, 0xFFFF)


def find_starts(
    table: Table, roles: Roles, channels: list[str], options: Options
) -> tuple[Table, Starts]:
    """The table with each recording's rows together and in order, and where they start.

    A recording ends with its file, when its number, label or person changes, at a blank line that
    is no accident, and when the clock starts again.
    """
    names = [*roles.recording, *roles.sessions, roles.label, roles.person, roles.split]
    keys: list[NDArray[Any]] = [table.file]
    keys += [identities(table.columns[name], [])[0] for name in names if name]
    clock = next((table.columns[n] for n in roles.clocks if _ticks(table.columns[n])), None)
    if roles.recording:
        order = _order(keys, clock)
        if order is not None:
            table, keys = table.take(order), [column[order] for column in keys]
        if options.blank_lines != "split":
            return table, changes(*keys)
        clock = None
    units = changes(*keys)
    if clock is None:
        return table, repetitions(table, channels, units, None, options.blank_lines)

    steps = np.diff(clock.astype(float), prepend=np.nan)
    forward = steps[~units & (steps > 0)]
    usual = np.median(forward) if len(forward) else np.inf
    jumps = (steps < 0) | (steps > _LEAP * usual)
    starts = repetitions(table, channels, units, jumps, options.blank_lines)
    if options.gap:
        starts = starts | (steps > (options.gap + 1) * usual)
    restarts = (steps < 0) & (clock == np.repeat(clock[starts], lengths(starts)))
    restarts &= ~starts & ~np.isin(np.roll(clock, 1), _WRAPS)
    if restarts.any():
        table.notes.append("began a new recording wherever the time or index starts again")
        starts = starts | restarts
    return table, starts


def _ticks(column: NDArray[Any]) -> bool:
    """Whether a column is numbers that mostly move on, unlike a date or a coarse clock."""
    return column.dtype != object and 2 * changes(column).sum() > len(column)


def _order(keys: list[NDArray[Any]], clock: NDArray[Any] | None) -> NDArray[np.intp] | None:
    """Gather interleaved recordings, and turn round those listed newest first.

    A number that comes again after a long run of others was used twice, and is not gathered.
    """
    starts = changes(*keys)
    groups = pd.DataFrame(dict(enumerate(keys))).groupby(list(range(len(keys))), sort=False)
    interleaved = groups.ngroups < starts.sum() and np.median(lengths(starts)) < 3
    if interleaved:
        return np.lexsort([*([] if clock is None else [clock]), groups.ngroup().to_numpy()])
    if clock is not None and np.all((clock[1:] < clock[:-1])[~starts[1:]]):
        return np.lexsort([clock, np.cumsum(starts)])
    return None
