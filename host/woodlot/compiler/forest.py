"""A model reduced to integers: what every importer produces and the packer takes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..learn.trees import NO_CHILD

__all__ = ["NO_CHILD", "Forest"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Forest:
    """Trees that compare 16-bit codes and add whole numbers to scores.

    The answer is the output with the highest score, the lowest of them in a tie. The nodes of all
    trees share one set of arrays. Within a tree, splits may share children, but never in a loop.
    """

    #: Codes per sample.
    inputs: int
    #: Per output, its score before any tree. Not negative.
    biases: NDArray[np.int64]
    #: Per tree, its first node.
    roots: NDArray[np.int32]
    #: Per tree, the only output that it adds to; or None if trees may add to any output.
    groups: NDArray[np.int32] | None

    #: Per node, a packed ``PlainColumn`` or ``GestureColumn``.
    columns: NDArray[np.uint16]
    #: Per node, the greatest code that goes left. At most 65,534.
    thresholds: NDArray[np.uint16]
    #: Per node, its left and right child, or ``NO_CHILD`` twice.
    children: NDArray[np.int32]
    #: Per node, the share of samples that reach it (1 at a root). It only guides the layout.
    heat: NDArray[np.float32]

    #: Node n adds the terms from ``term_starts[n]`` up to ``term_starts[n + 1]``; splits add none.
    term_starts: NDArray[np.int64]
    #: Per term, the output that it adds to. No output occurs twice in a leaf.
    term_outputs: NDArray[np.uint8]
    #: Per term, what it adds. Above zero; a value past 30 bits takes several words.
    term_values: NDArray[np.int64]
    #: A leaf with no term, or one term of exactly ``2 ** vote_shift``, can fold into its parent.
    #: None if leaves have no common value.
    vote_shift: int | None = None
