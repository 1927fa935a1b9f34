"""Make a Dataset of a table: its rows as they are, or gathered into recordings."""

from collections.abc import Sequence

import numpy as np

from . import radar
from .cells import identities
from .dataset import Dataset
from .folders import Source
from .options import Options
from .recordings import to_recordings
from .roles import Roles, find_roles, named_role
from .rows import to_rows
from .table import SHORT_RUN, Table, changes, lengths, rises


@np.errstate(invalid="ignore")  # A clock may hold infinities, whose differences tell nothing.
def to_dataset(table: Table, sources: Sequence[Source], options: Options) -> Dataset:
    """Read the table of ``sources`` as the kind of samples asked for, or else the likelier."""
    roles = find_roles(table, options)
    if (options.kind or _likely_kind(table, roles, sources, options)) == "rows":
        return to_rows(table, roles, sources, options)
    return to_recordings(table, roles, sources, options)


def _likely_kind(table: Table, roles: Roles, sources: Sequence[Source], options: Options) -> str:
    labels = [identities(table.columns[roles.label], [])[0]] if roles.label else []
    ids = [identities(table.columns[name], [])[0] for name in roles.recording]
    ids_repeat = bool(ids) and 2 * len(np.unique(ids[0])) <= len(table)
    comes_in_runs = np.median(lengths(changes(table.file, *labels))) >= SHORT_RUN
    timed = any(
        named_role(name) in ("time", "frame") or name.lower() == "t" for name in roles.clocks
    ) and any(np.mean(rises(table.columns[name])) > 0.75 for name in roles.clocks)
    # A pair such as train.csv and test.csv is one table.
    many_files = sum(not source.split or bool(source.folders) for source in sources) > 1
    has_paragraphs = 2 <= np.count_nonzero(table.blanks[1:]) < len(table) / SHORT_RUN
    is_one_line = len(table) == len(sources) and list(table.columns.values())[-1][0] == "END"
    signs = (
        options.implies_recordings,
        table.paths[0].suffix.lower() == ".json",
        ids_repeat,
        comes_in_runs and (timed or many_files or radar.frame_column(table, roles, options)),
        has_paragraphs and not labels,
        is_one_line,
    )
    return "recordings" if any(signs) else "rows"
