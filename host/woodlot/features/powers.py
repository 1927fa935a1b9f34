"""Powers of two from a table, as the firmware works them out."""

from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from woodlot_hw.format.methods import EXPONENT_BITS, POWERS, SHARE_BITS

from .alignment import wide


def powers() -> NDArray[np.uint16]:
    """The table of powers of two."""
    return np.rint(0xFFFF * np.exp2(-np.arange(POWERS) / 16)).astype("<u2")


@register_jitable
def power(table: NDArray[np.uint16], exponents: Any) -> Any:
    """Two to the power of minus an exponent, or of many, between two entries of the table."""
    in_table = exponents < 16 << EXPONENT_BITS
    entries = (exponents >> 8) * in_table
    upper, lower = wide(table[entries]), wide(table[entries + 1])
    return (upper - ((upper - lower) * (exponents & 0xFF) >> 8)) * in_table


def softmax_shares(
    table: NDArray[np.uint16], sums: NDArray[np.int64], shift: int
) -> NDArray[np.int64]:
    """The shares of a regression's (samples, classes) sums, which ``shift`` makes exponents."""
    parts = power(table, (sums.max(axis=1, keepdims=True) - sums) >> shift)
    return (parts << SHARE_BITS) // parts.sum(axis=1, keepdims=True)
