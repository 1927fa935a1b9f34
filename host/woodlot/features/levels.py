"""Turn a deep forest's probabilities into the codes that its next trees read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.methods import LEVELS, SHARE_BITS, TOP_CODE

#: The shares in a level.
LEVEL = (1 << SHARE_BITS) // LEVELS


def to_levels(shares: NDArray[Any]) -> NDArray[np.int64]:
    """The nearest level to each share."""
    return ((shares + LEVEL // 2) // LEVEL).astype(np.int64)


def level_codes(levels: NDArray[Any], earlier: Any = 0, count: int = 0) -> NDArray[np.uint8]:
    """The codes of ``levels`` less ``earlier``, the sum of ``count`` layers' levels.

    The range that this difference can have is spread over all codes.
    """
    above_least = levels - earlier + LEVELS * count
    return (above_least * TOP_CODE // (LEVELS * (count + 1))).astype(np.uint8)


class Appendix:
    """What the layers so far append to the row of the next."""

    def __init__(self, differences: bool) -> None:
        self._differences = differences
        self._earlier: Any = 0
        self._count = 0

    def after(self, levels: NDArray[np.int64]) -> NDArray[np.uint8]:
        """The columns that follow a layer with these (samples, classifiers x classes) levels."""
        codes = level_codes(levels, self._earlier, self._count)
        if self._differences:
            self._earlier, self._count = self._earlier + levels, self._count + 1
        return codes
