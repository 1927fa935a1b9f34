"""Drop trees until a deep forest's image is small enough."""

from collections.abc import Sequence

import numpy as np

from woodlot_hw.format.nodes import MAX_TREES, WORD_BYTES

from .forests import Forest
from .trees import Tree

#: Jumps, as a share of the other words. Large trees need about a fiftieth.
_JUMPS = 0.1
#: Where the hottest nodes are gathered on chip, there may be a jump out for each of them.
_HOT_JUMPS = 32768


def least_words(tree: Tree) -> int:
    """The node words of a tree without any jumps. A pure leaf folds into its parent."""
    pure = np.diff(tree.term_starts) == 1
    lefts = tree.nodes["left"][~tree.is_leaf]
    return 1 + len(lefts) + len(tree.term_shares) - int((pure[lefts] | pure[lefts + 1]).sum())


def trees_within(forests: Sequence[Forest], room: int) -> int:
    """How many trees each forest can keep, if all together may take ``room`` bytes."""
    words = trees = 0
    for count in range(longest := max(map(len, forests))):
        added = [forest[count] for forest in forests if count < len(forest)]
        words, trees = words + sum(map(least_words, added)), trees + len(added)
        jumps = _JUMPS * words + min(words / 2, _HOT_JUMPS)
        if (words + jumps) * WORD_BYTES > room or trees > MAX_TREES:
            return count
    return longest
