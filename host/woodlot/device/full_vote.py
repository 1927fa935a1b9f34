"""The golden model's quick way through every tree, for plain rows whose work nobody counts."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.nodes import MISSING

from ..features.alignment import unsigned, wide
from .program import CELLS, COLUMN, LEFT, THRESHOLD, TO_LEAF, Program

#: Rows that share a tree while it is in the cache, and rows that descend it side by side.
_BLOCK, _ABREAST = 1024, 32


@njit(cache=True, nogil=True)
def both_ways(codes: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """Each row twice: with its missing values above every threshold, and below."""
    count, inputs = codes.shape
    both = np.empty((count, 2, inputs), np.uint16)
    for n in range(count):
        for column in range(inputs):
            code = both[n, 0, column] = codes[n, column]
            both[n, 1, column] = 0 if code == MISSING else code
    return both.reshape(count, 2 * inputs)


@njit(cache=True, nogil=True)
def full_vote(program: Program, codes: NDArray[np.uint16], scores: NDArray[np.int64]) -> None:
    """Fill in the (samples, outputs) ``scores``."""
    for first in range(0, len(codes), _BLOCK):
        block = scores[first : first + _BLOCK]
        for output, bias in enumerate(program.biases):
            block[:, output] = bias
        _add_every_tree(program, both_ways(codes[first : first + _BLOCK]), block)


@njit(cache=True, nogil=True)
def _add_every_tree(program: Program, codes: NDArray[np.uint16], scores: NDArray[np.int64]) -> None:
    """Rows descend side by side with no branches, so that the processor overlaps their steps."""
    cells, links = program.cells, np.empty(_ABREAST, np.uint32)
    outputs, values, sequels = program.outputs, program.values, program.sequels
    for root in program.roots[program.firsts.min() : program.ends.max()]:
        for first in range(0, len(codes), _ABREAST):
            rows, unfinished = min(_ABREAST, len(codes) - first), True
            links[:] = root
            while unfinished:
                arrived = 0
                while not arrived:
                    arrived = TO_LEAF
                    for row in range(rows):
                        at = wide(links[row]) & -CELLS
                        value = codes[unsigned(first + row), cells[unsigned(at + COLUMN)]]
                        link = cells[
                            unsigned(at + LEFT + (value > cells[unsigned(at + THRESHOLD)]))
                        ]
                        links[row] = link
                        arrived &= wide(link)
                unfinished = False
                for row in range(rows):
                    link = links[row]
                    while link & TO_LEAF:
                        node = unsigned(link // CELLS)
                        scores[unsigned(first + row), outputs[node]] += values[node]
                        link = sequels[node]
                    links[row] = link if link else program.nothing
                    unfinished |= link != 0
