"""Turn the features of a deep forest into 8-bit codes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.methods import TOP_CODE

from .forests import Codes

Values = NDArray[np.float32]


def bin_edges(values: Values) -> Values:
    """Edges halfway between the distinct values or, if those are too many, between quantiles."""
    distinct, counts = np.unique(values, return_counts=True)
    below = np.arange(len(distinct) - 1)
    if len(below) > TOP_CODE:
        # Half of the edges follow the rows and half the distinct values, so that one very common
        # value cannot take the resolution from all others.
        mass = np.cumsum(counts / values.size + 1 / len(distinct))[:-1]
        wanted = np.linspace(mass[0], mass[-1], TOP_CODE)
        below = np.unique(np.searchsorted(mass, wanted))
    halfway = distinct[below] / 2 + distinct[below + 1] / 2
    return np.where(halfway < distinct[below + 1], halfway, distinct[below])


def to_codes(rows: Values, edges: Sequence[Values]) -> Codes:
    """For each value, the number of its feature's edges that lie below it."""
    return np.column_stack(list(map(np.searchsorted, edges, rows.T))).astype(np.uint8)
