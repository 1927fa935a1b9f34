"""Compare, find and list the names of columns and labels."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from .errors import DataError


def key(name: object) -> str:
    """A name without its case and spacing, as names are compared."""
    return "".join(normalize("NFKC", str(name)).casefold().replace("_", " ").split())


def label_key(label: str) -> str:
    """The same for a label, except that ``a`` and ``A`` are different signs."""
    return key(label) if len(label) > 1 else label


def listing(names: Sequence[object], most: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    shown = ", ".join(map(str, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def as_names(given: object, option: str) -> list[str]:
    """Columns given as a list, as text with commas between them, or as one number."""
    if isinstance(given, str | int):
        return [name.strip() for name in str(given).split(",")]
    if not isinstance(given, Iterable):
        raise DataError(f"{option} is {given!r}, not a list of columns")
    return [str(name) for name in given]


def match(wanted: Sequence[str], names: Sequence[str], where: str = "the data") -> list[int]:
    """The place of each wanted name in ``names``. An exact spelling wins over a loose one."""
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        exact.setdefault(name, []).append(place)
        loose.setdefault(key(name), []).append(place)
    found = [exact.get(name) or loose.get(key(name), []) for name in wanted]
    if missing := [name for name, places in zip(wanted, found, strict=True) if not places]:
        raise DataError(f"{where} has no column {listing(missing)}; it has {listing(names)}")
    for name, places in zip(wanted, found, strict=True):
        if len(places) > 1:
            raise DataError(f"{where} has {len(places)} columns that could be {name}; rename them")
    chosen = [places[0] for places in found]
    if len(set(chosen)) < len(set(wanted)):
        twice = max(chosen, key=chosen.count)
        raise DataError(f"{where} has one column {names[twice]}, but two such are needed")
    return chosen


def numbered(count: int) -> list[str]:
    """What columns are called when their file does not name them."""
    return [f"column {number + 1}" for number in range(count)]


def is_numbered(name: str) -> bool:
    """Whether a name came from :func:`numbered`."""
    return re.fullmatch(r"column \d+", name) is not None
