"""Decide what each column of a table is for, from its name and from how its values move."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..names import is_numbered, key, match
from .categories import category_columns
from .cells import resembles_number
from .options import Options
from .table import SHORT_RUN, Starts, Table, changes

_NUMBER = "(id|no|nr|num|number|index|idx|name)?"
_TIME_UNIT = "(s|ms|us|ns|secs?|seconds|millis(econds)?|micros(econds)?|nanos(econds)?|rel|abs|utc)"
_PATTERNS = {
    "label": "(gesture|class|activity)?label(s|name)?|(gesture|class|activity|target|exercise)"
    "(name|type)?",
    "label number": f"(label|gesture|class|activity){_NUMBER}",
    "person": f"(person|subject|subj|user|participant|volunteer|performer|proband){_NUMBER}",
    "split": "split|set|subset|partition",
    "recording": f"(recording|record|rec|trial|repetition|rep|take|series|segment|instance|example"
    f"|attempt){_NUMBER}",
    "session": f"(session|file|run){_NUMBER}",
    "frame": f"frame{_NUMBER}",
    "time": f"(unix|epoch|elapsed|rel|relative|system|device|sensor|host|logging|sample"
    "|up|boot|local|utc|gps|imu|event|packet|arrival|creation)?(time|timestamp|datetime|date)"
    f"(step|elapsed|fine|coarse|(since)?(boot|reboot|start))?{_TIME_UNIT}?"
    f"|(seconds)?elapsed{_TIME_UNIT}?|seconds|millis(econds)?|micros(econds)?|.*timestamp.*",
    # These also name temperatures and fingers, so their values must bear them out.
    "counter": f"(ts?|epoch?|ticks?|clock){_TIME_UNIT}?|ms|us|secs?|[in]|unnamed0|{_NUMBER}|counter"
    "|zeit|temps|tiempo|tempo|tijd|tid"
    f"|((logging)?sample|row|line|step|seq|sequence|packet|window){_NUMBER}(count|counter)?",
}


@lru_cache(maxsize=4096)
def named_role(name: str) -> str | None:
    """What a column of this name usually is. A unit in brackets does not count."""
    if name[:1].isdigit():
        return None
    word = re.sub(r"[(\[].*|\W", "", key(name))
    return next((role for role, form in _PATTERNS.items() if re.fullmatch(form, word)), None)


@dataclass
class Roles:
    """Names of columns, by what they are for."""

    label: str | None
    person: str | None
    split: str | None
    #: These tell recordings apart. The sessions do too, but one may hold several.
    recording: list[str]
    sessions: list[str]
    #: Times and counters, the best guide to the order of rows first.
    clocks: list[str]
    #: What is left: channels or features, and text of no known use.
    rest: list[str]
    #: Whether the caller named ``rest``.
    chosen: bool


def find_roles(table: Table, options: Options) -> Roles:
    """Give the columns their roles: those that the options state, and then by name."""

    def find(wanted: Sequence[str | None]) -> list[str]:
        given = [str(name) for name in wanted if name is not None]
        given = [f"column {name}" if f"column {name}" in table.columns else name for name in given]
        return [names[place] for place in match(given, names, str(table.paths[0]))] if given else []

    def claim(*roles: str) -> list[str]:
        found = [name for role in roles for name in free if named_role(name) == role]
        free[:] = [name for name in free if name not in found]
        return found

    names = list(table.columns)
    label, person, frame = find([options.label]), find([options.person]), find([options.frame])
    recording, chosen = find(options.recording), find(options.columns)
    if options.features and not chosen and {*map(key, options.features)} <= {*map(key, names)}:
        chosen = find(options.features)
    taken = {*label, *person, *frame, *recording, *chosen, *find(options.ignore)}
    empty = {name for name in names if pd.isna(table.columns[name]).all()}
    free = [name for name in names if name not in taken]
    # An empty column counts only if it could be a feature whose values are all missing.
    free = [n for n in free if n not in empty or not (named_role(n) or n.startswith("Unnamed: "))]
    if free and free[-1] in empty and is_numbered(free[-1]) and options.kind != "rows":
        free.pop()  # Every row ends with a separator.

    texts = category_columns(names, options, table.paths[0])
    if options.categories and not is_numbered(names[0]):
        find(options.categories)  # Raises if one is not there.
    labels = claim("label", "label number")
    labels = labels or [name for name in _unnamed_label(table, free) if name not in texts]
    label += sorted(labels, key=lambda name: key(name) not in ("label", "target"))
    person += claim("person")
    splits = [n for n in free if named_role(n) == "split" and _is_split(table.columns[n])]
    sessions = claim("session") + label[1:]
    clocks = frame + claim("frame", "time")
    ids = claim("recording")
    for name in [name for name in free if named_role(name) == "counter"]:
        column = table.columns[name]
        is_id = re.match(r"id$|seq|sample|window", key(name)) is not None
        if is_id and changes(column).mean() <= 0.5:
            ids.append(name)
        elif key(name) == "id" or name == "Unnamed: 0" or _counts(name, column):
            clocks.append(name)
        else:
            continue
        free.remove(name)
    if recording:
        ids, sessions = recording, []
    return Roles(
        label=next(iter(label), None),
        person=next(iter(person), None),
        split=next(iter(splits), None),
        recording=ids,
        sessions=sessions,
        clocks=clocks,
        rest=chosen or [name for name in free if name not in (*label, *splits)],
        chosen=bool(chosen),
    )


def is_clock(name: str, column: NDArray[Any], starts: Starts) -> bool:
    """Whether a column counts time or frames. ``starts`` marks each recording's first row.

    Unless its name settles that, it must never fall within a recording, and either have "time" as a
    word of its name or keep one pace through all recordings, which no measurement does.
    """
    role = named_role(name)
    if role in ("time", "frame") or (role == "counter" and _counts(name, column)):
        return True
    steps = np.diff(column.astype(float))[~starts[1:]]
    if len(steps) < 2 * SHORT_RUN or np.mean(steps < 0) > 0.01 or not steps.any():
        return False
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return "time" in map(str.lower, words) or is_paced(steps, jitter=0.25)


def is_paced(steps: NDArray[Any], jitter: float = 0.5) -> bool:
    """Whether most steps are forwards and about equal, as a clock's are."""
    usual = np.median(steps)
    return bool(usual > 0 and np.mean(abs(steps - usual) <= usual * jitter) > 0.7)


def _counts(name: str, column: NDArray[Any]) -> bool:
    """Whether a column with a name such as ``t`` or ``index`` moves as a clock or counter does."""
    if column.dtype.kind not in "iuf":
        return True
    steps = np.diff(column.astype(float))
    steps = steps[np.isfinite(steps) & (steps != 0)]
    if 100 * len(steps) < len(column):
        return False
    # Time passes unevenly in some logs; a finger called index must be more regular.
    return is_paced(steps) or (key(name)[0] == "t" and bool(np.mean(steps > 0) > 0.9))


def _is_split(column: NDArray[Any]) -> bool:
    return all(key(cell).startswith(("train", "test", "val")) for cell in pd.unique(column))


def _unnamed_label(table: Table, free: list[str]) -> list[str]:
    """In a file with no header, a lone column of words at either end."""

    def is_word(cell: str) -> bool:
        return not re.match(r"\W*\d|END$", cell) and not resembles_number(cell)

    words = [
        name
        for name in free
        if table.columns[name].dtype == object
        and all(map(is_word, map(str, table.columns[name][:100])))
    ]
    lone = len(words) == 1 < len(free) and words[0] in (free[0], free[-1])
    return words if lone and is_numbered(words[0]) else []
