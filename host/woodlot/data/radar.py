"""Turn a radar's point log, several rows a frame, into one row of statistics a frame."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..names import key
from .options import Options
from .roles import Roles, named_role
from .table import Starts, Table, changes, lengths

#: A radar reports nothing while nothing moves; more empty frames than this end a gesture.
_GAP = 5
#: A gesture has points in at least this many frames. Less is a passing reflection.
_LEAST_FRAMES = 4
_DOPPLER = re.compile(r"doppler.*|(radial)?vel(ocity)?\b.*|v")
_TALLY = re.compile(r"\W*(n|num|det|detected)?(obj|object|point)s?(id|idx|index|count)?\W*")


def frame_column(table: Table, roles: Roles, options: Options) -> str | None:
    """The column that numbers the frames, if this is a point log."""
    clocks = [name for name in roles.clocks if table.columns[name].dtype != object]
    if options.frame:
        return roles.clocks[0]
    has_doppler = any(key(name).startswith("doppler") for name in roles.rest)
    for name in clocks:
        if has_doppler or named_role(name) == "frame":
            repeated = ~changes(table.columns[name], table.file)
            if repeated.mean() > 0.25:
                return name
    return None


def per_frame(
    table: Table, starts: Starts, frame: str, measures: list[str], gap: int | None
) -> tuple[Table, Starts, list[str]]:
    """A table with a row for each frame, where its recordings start, and its channels.

    Frames with no points are zeros. A log is cut at its gaps, but files that mostly hold one
    gesture each stay whole unless ``gap`` is given.
    """
    numbers = table.columns[frame]
    firsts = np.flatnonzero(starts | changes(numbers))
    measures = [name for name in measures if not _TALLY.fullmatch(key(name))]
    statistics = _statistics({name: table.columns[name] for name in measures}, firsts, len(table))
    table, starts = table.take(firsts), starts[firsts]
    table.notes.append(f"made statistics for each {frame} of the points' {', '.join(measures)}")

    steps = np.diff(numbers[firsts].astype(float), prepend=np.nan)
    forward = steps[~starts & (steps > 0)]
    counted = named_role(frame) == "frame" or not len(forward)
    missed = np.rint(steps / (1 if counted else np.median(forward))) - 1
    pauses = ~starts & ((missed > (gap or _GAP)) | (steps < 0))
    kept = np.ones(len(table), bool)
    if gap or np.median(np.add.reduceat(pauses, np.flatnonzero(starts))) >= 2:
        starts = starts | pauses
        sizes = lengths(starts)
        brief = sizes < min(_LEAST_FRAMES, sizes.max())
        kept = np.repeat(~brief, sizes)
        table.notes.append(f"cut where over {gap or _GAP} frames have no points")
        if brief.any():
            table.notes.append(f"dropped {brief.sum()} pieces of under {_LEAST_FRAMES} frames")

    copies = np.where(starts, 1, np.clip(missed, 0, gap or _GAP) + 1).astype(int) * kept
    rows = np.repeat(np.arange(len(table)), copies)
    real = np.r_[rows[1:] != rows[:-1], True]
    table = table.take(rows)
    filled = {name: np.where(real, column[rows], 0.0) for name, column in statistics.items()}
    others = {name: column for name, column in table.columns.items() if name not in measures}
    return replace(table, columns=others | filled), starts[rows], list(statistics)


def _statistics(
    points: dict[str, NDArray[Any]], firsts: NDArray[np.intp], total: int
) -> dict[str, NDArray[Any]]:
    count = np.diff(firsts, append=total)
    points = {re.sub(r"\s+", "_", n.lower()): p.astype(float) for n, p in points.items()}
    found: dict[str, NDArray[Any]] = {"count": count}
    for name, values in points.items():
        mean = np.add.reduceat(values, firsts) / count
        squares = np.add.reduceat((values - np.repeat(mean, count)) ** 2, firsts)
        found[f"{name}_mean"] = mean
        found[f"{name}_std"] = np.sqrt(squares / count)
        found[f"{name}_min"] = np.minimum.reduceat(values, firsts)
        found[f"{name}_max"] = np.maximum.reduceat(values, firsts)
    # The parts of a hand that approach and that recede would cancel in one mean.
    if doppler := next((name for name in points if _DOPPLER.fullmatch(key(name))), None):
        for side, among in {"pos": points[doppler] > 0, "neg": points[doppler] < 0}.items():
            found[f"{side}_count"] = members = np.add.reduceat(among, firsts)
            for name, values in points.items():
                sums = np.add.reduceat(values * among, firsts)
                found[f"{side}_{name}"] = sums / np.maximum(members, 1)
    return found
