"""Tell the channels of DataFrames from the columns that ``woodlot.read`` would leave out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..features.recordings import column_names
from ..names import listing


def channels_of(X: Any) -> list[str] | None:
    """The names of the columns to train on, if the recordings have any."""
    names = column_names(X)
    if not names:
        return names
    frames = [each for each in X if list(getattr(each, "columns", ())) == names and len(each)]
    if not frames:
        return names
    import pandas as pd  # Slow to import, and arrays never need it.

    table = pd.concat(
        each if isinstance(each, pd.DataFrame) else pd.DataFrame(np.asarray(each), columns=names)
        for each in frames
    )
    starts = np.concatenate([np.arange(len(each)) == 0 for each in frames])
    kept = [str(n) for n, column in table.items() if _is_channel(str(n), column.to_numpy(), starts)]
    if not kept:
        raise DataError(
            f"the recordings hold only clocks and labels ({listing(names)}): "
            "if some are channels, give those as channel_names"
        )
    return kept


def _is_channel(name: str, column: NDArray[Any], starts: NDArray[np.bool_]) -> bool:
    """A clock, a label or a recording's number would give the class away, in training alone."""
    from ..data.roles import is_clock, named_role

    try:
        is_fixed = not (column[1:] != column[:-1])[~starts[1:]].any()
        return not ((is_fixed and named_role(name)) or is_clock(name, column, starts))
    except (TypeError, ValueError):
        return True  # It holds no numbers, and is refused as such.
