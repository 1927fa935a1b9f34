"""Drop trees until a deep forest's image is small enough."""

from collections.abc import Sequence

import numpy as np

from woodlot_hw.format.methods import POWERS
from woodlot_hw.format.nodes import MAX_TREES, WORD_BYTES

from ...errors import ModelError
from .cascade import Layer
from .forests import Forest
from .scanning import Scan
from .trees import Tree

#: Jumps, as a share of the other words. Large trees need about a fiftieth.
_JUMPS = 0.1
#: Where the hottest nodes are gathered on chip, there may be a jump out for each of them.
_HOT_JUMPS = 32768
#: Rather than keep fewer trees in a forest, the estimator grows smaller ones.
_FEWEST_TREES = 8
#: A scan's or a layer's own record, generously.
_RECORD_BYTES = 64


def thin(scans: list[Scan], layers: list[Layer], other_bytes: int, max_bytes: int) -> bool:
    """Drop the trees that do not fit. If too few would be left, drop none and return False."""
    fixed = other_bytes + 2 * POWERS + sum(_RECORD_BYTES + 2 * scan.windows.size for scan in scans)
    if (least := fixed + _regression_bytes(layers[0])) >= max_bytes:
        raise ModelError(
            f"max_bytes={max_bytes:,} leaves no room for trees: the model's tables take"
            f" {least:,} bytes"
        )
    fixed += sum(_RECORD_BYTES + _regression_bytes(layer) for layer in layers)
    stages: list[Scan | Layer] = [*scans, *layers]
    forests = [forest for stage in stages for forest in stage.forests]
    count = _trees_within(forests, max_bytes - fixed)
    if count < min(_FEWEST_TREES, max(map(len, forests))):
        return False
    for forest in forests:
        del forest[count:]
    return True


def least_words(tree: Tree) -> int:
    """The node words of a tree without any jumps. A pure leaf folds into its parent."""
    pure = np.diff(tree.term_starts) == 1
    lefts = tree.nodes["left"][~tree.is_leaf]
    return 1 + len(lefts) + len(tree.term_shares) - int((pure[lefts] | pure[lefts + 1]).sum())


def _regression_bytes(layer: Layer) -> int:
    regression = layer.regression
    return 0 if regression is None else 4 * regression.biases.size + 2 * regression.weights.size


def _trees_within(forests: Sequence[Forest], room: int) -> int:
    """How many trees each forest can keep, if all together may take ``room`` bytes."""
    words = trees = 0
    for count in range(longest := max(map(len, forests))):
        added = [forest[count] for forest in forests if count < len(forest)]
        words, trees = words + sum(map(least_words, added)), trees + len(added)
        jumps = _JUMPS * words + min(words / 2, _HOT_JUMPS)
        if (words + jumps) * WORD_BYTES > room or trees > MAX_TREES:
            return count
    return longest
