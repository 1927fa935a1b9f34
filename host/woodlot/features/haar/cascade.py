"""A cascade as it is trained and exchanged, and the integers that it comes down to."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.cascades import (
    EXPONENT_BITS,
    FINE_BITS,
    LEAST_SHIFT,
    LOSS_BITS,
    MAX_WINDOW,
    STAGE_BITS,
    THRESHOLD_FRACTION_BITS,
)
from woodlot_hw.format.nodes import CODE_BITS

from ...errors import ModelError

#: The child of a split whose side ends the tree.
END = -1
#: A smaller window has no pixel inside its border.
LEAST_WINDOW = 3
_RANGE_BITS = CODE_BITS + FINE_BITS - 1 - THRESHOLD_FRACTION_BITS
#: Thresholds lie strictly between this and its negative.
THRESHOLD_RANGE = 1 << _RANGE_BITS
#: OpenCV lowers every stage's threshold by this much as it loads a file.
_LENIENCE = np.float32(1e-5)
#: OpenCV passes over a window whose inner standard deviation is at most this.
_FLAT = 10


class Node(NamedTuple):
    """Go left if a ``Shape``'s value over the window's norm is below ``threshold``."""

    shape: int
    threshold: float
    left: "Node | float"
    right: "Node | float"


class Stage(NamedTuple):
    """A window passes if its trees' leaves add up to ``threshold``."""

    threshold: float
    trees: tuple[Node, ...]


@dataclass(frozen=True)
class Cascade:
    """A window that passes every stage is a hit. All numbers are those of a float32."""

    width: int
    height: int
    stages: tuple[Stage, ...]


class Quantised(NamedTuple):
    """A cascade in the terms of ``format.cascades``."""

    width: int
    height: int
    contrast: int
    #: Per split, which goes left if its shape's value is at most ``threshold * norm >> shift``.
    shapes: NDArray[np.int64]
    thresholds: NDArray[np.int64]
    shifts: NDArray[np.int64]
    #: Per split and side, left first: the next split or ``END``, and the loss on the way.
    children: NDArray[np.int64]
    losses: NDArray[np.int64]
    #: Per tree, its first split.
    roots: NDArray[np.int64]
    #: Per stage, the tree after its last, and the loss at which a window fails.
    ends: NDArray[np.int64]
    ceilings: NDArray[np.int64]


def check_window(width: int, height: int) -> None:
    """Raise ``ModelError`` for a window that an image cannot describe."""
    if not LEAST_WINDOW <= min(width, height) <= max(width, height) <= MAX_WINDOW:
        raise ModelError(
            f"the window is {width} x {height}, and each side must be from {LEAST_WINDOW} to"
            f" {MAX_WINDOW} pixels"
        )


def least_contrast(width: int, height: int) -> int:
    """The least squared norm that OpenCV, which rounds its inverse root to float32, accepts."""
    area = (width - 2) * (height - 2)
    exact = (_FLAT * area) ** 2
    doubt = 1 + (exact >> 20)
    squares = np.arange(exact - doubt, exact + doubt + 1)
    inverses = (1 / np.sqrt(squares)).astype(np.float32).astype(np.float64)
    return int(squares[area * inverses < 1 / _FLAT][0])


def quantise(cascade: Cascade) -> Quantised:
    """Turn leaves into losses. In each stage the trees that can lose most come first."""
    splits: list[list[int]] = []
    roots, ends, ceilings = [], [], []

    def add(node: Node, best: float, unit: float) -> int:
        number, sides = len(splits), (node.left, node.right)
        splits.append(row := [node.shape, *quantise_threshold(node.threshold)])
        row += [add(side, best, unit) if isinstance(side, Node) else END for side in sides]
        row += [0 if isinstance(side, Node) else round((best - side) / unit) for side in sides]
        return number

    for stage in cascade.stages:
        bests = [max(_leaves(tree)) for tree in stage.trees]
        worsts = [best - min(_leaves(tree)) for tree, best in zip(stage.trees, bests, strict=True)]
        # The margins leave room for rounding up.
        least_unit = max(max(worsts) / 2**LOSS_BITS, sum(worsts) / 2**STAGE_BITS) * 1.001
        unit = 2.0 ** math.frexp(least_unit)[1]
        for tree in sorted(range(len(bests)), key=lambda tree: -worsts[tree]):
            roots.append(add(stage.trees[tree], bests[tree], unit))
        allowance = (sum(bests) - float(np.float32(stage.threshold) - _LENIENCE)) / unit
        ends.append(len(roots))
        ceilings.append(min(max(math.floor(allowance) + 1, 0), (1 << STAGE_BITS) - 1))

    table = np.array(splits, np.int64).reshape(-1, 7)
    return Quantised(
        width=cascade.width,
        height=cascade.height,
        contrast=least_contrast(cascade.width, cascade.height),
        shapes=table[:, 0],
        thresholds=table[:, 1],
        shifts=table[:, 2],
        children=table[:, 3:5],
        losses=table[:, 5:],
        roots=np.array(roots, np.int64),
        ends=np.array(ends, np.int64),
        ceilings=np.array(ceilings, np.int64),
    )


def _leaves(node: Node | float) -> list[float]:
    return _leaves(node.left) + _leaves(node.right) if isinstance(node, Node) else [node]


def quantise_threshold(threshold: float) -> tuple[int, int]:
    """The bits and the shift of the greatest threshold below this one that an image can hold."""
    if abs(threshold) >= THRESHOLD_RANGE:
        raise ModelError(
            f"a split's threshold is {threshold:g}, and must lie within {THRESHOLD_RANGE} of zero"
        )
    exponent = min(_RANGE_BITS - math.frexp(threshold)[1], (1 << EXPONENT_BITS) - 1)
    bits = math.ceil(math.ldexp(threshold, THRESHOLD_FRACTION_BITS + exponent)) - 1
    return bits, LEAST_SHIFT + exponent
