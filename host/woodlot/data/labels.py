"""Give each sample its label, person and split, from the table's columns or the files' paths."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..names import is_numbered, listing
from .cells import identities
from .dataset import Dataset, train_or_test
from .folders import Source
from .groupings import refuse_rival_gestures
from .layouts import names_by_path, names_by_pattern, people_by_path, unless_occasions
from .options import Options
from .roles import Roles
from .table import Table


def labelled(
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
    """Add to samples what is known of each.

    ``firsts`` holds each one's first row, and ``several`` says that most files hold more than one.
    """
    if options.layout:
        gestures, people = names_by_pattern(sources, options.layout)
    elif roles.label and not pd.isna(firsts.columns[roles.label]).any():
        gestures, people = None, people_by_path(sources, firsts.file, firsts.columns[roles.label])
    else:
        # A long table on its own is not named after a gesture.
        several &= len(sources) > 1 or not (roles.recording or roles.person or options.channels)
        gestures, people = names_by_path(sources, several)
        if gestures and not roles.label and getattr(samples, "ndim", 3) == 3:
            refuse_rival_gestures(sources, gestures, samples, firsts.file)
    if not options.layout:
        people = unless_occasions(people, firsts.notes)
    label = None if options.layout and gestures else roles.label
    labels = _per_sample(firsts, label, gestures, "labels")
    subjects = _per_sample(firsts, roles.person, people, "people")
    if roles.split:
        split = train_or_test(firsts.columns[roles.split])
    else:
        by_file = train_or_test(np.array([source.split or "train" for source in sources]))
        split = None if by_file is None else by_file[firsts.file]

    unnamed = all(map(is_numbered, names))
    notes = [f"used {len(names)} unnamed columns" if unnamed else f"used {listing(names, 100)}"]
    if unused := [n for n in aside if n not in (roles.label, roles.person, roles.split)]:
        notes.append(f"left out {listing(unused)}")
    notes += dict.fromkeys(firsts.notes)
    channels = None if unnamed else names
    files = np.array(firsts.paths, object)[firsts.file]
    return Dataset(
        samples, labels, subjects, split, channels, notes, files, firsts.line, aside, roles.label
    )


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
    examples = "" if name else f": {listing(values.tolist(), 3)}"
    firsts.notes.append(f"took {what} from {' and '.join(origins)}{examples}")
    return values[codes]
