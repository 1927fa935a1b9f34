"""Step between neighbouring floating-point numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Precision = type[np.floating[Any]]


def before(values: ArrayLike, precision: Precision) -> NDArray[np.float64]:
    """The greatest number of that precision below each value, which must be of it too."""
    with np.errstate(over="ignore"):
        return np.nextafter(np.asarray(values, precision), precision(-np.inf)).astype(np.float64)


def round_down(values: NDArray[np.float64], precision: Precision) -> NDArray[np.float64]:
    """The greatest number of that precision that is at most each value."""
    with np.errstate(over="ignore"):
        nearest = values.astype(precision)
    return np.where(nearest > values, before(nearest, precision), nearest)


def last_where(
    holds: Callable[[NDArray[Any]], NDArray[np.bool_]], count: int, precision: Precision
) -> NDArray[Any]:
    """Solve ``count`` searches at once, each for the greatest number of which a test is true.

    Each test must be true up to some number and false after it. Only finite numbers are tried: a
    test true of all of them gives infinity, and one true of none gives its negative.
    """
    bits = np.finfo(precision).bits
    unsigned = np.dtype(f"u{bits // 8}").type
    sign = unsigned(1 << bits - 1)

    def number(keys: NDArray[Any]) -> NDArray[Any]:
        # Keys are in the order of the numbers that they stand for.
        return np.where(keys >= sign, keys ^ sign, ~keys).view(precision)

    largest = np.finfo(precision).max
    keys = np.zeros(count, unsigned)
    for bit in reversed(range(bits)):
        trial = keys | unsigned(1 << bit)
        values = number(trial)
        is_finite = np.isfinite(values)
        with np.errstate(over="ignore"):
            passed = np.where(is_finite, holds(np.where(is_finite, values, 0)), trial < sign)
        keys = np.where(passed, trial, keys)
    found = number(keys)
    return np.where(found == largest, precision(np.inf), found)
