"""An image's words, decoded once so that the golden model's loops need not."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.image import Group, Section
from woodlot_hw.format.nodes import LINK_BITS, Jump, Kind, Leaf, PlainColumn, Split, Vote
from woodlot_hw.format.records import pick

from ..image import Image
from ..image.words import is_jump, is_split, steps

#: The cells of a node.
COLUMN, THRESHOLD, LEFT, RIGHT = range(4)
CELLS = 4
#: Marks a link to a leaf. The rest of a link is the index of its target's first cell.
TO_LEAF = 1
_VOTES = 1 << LINK_BITS


class Program(NamedTuple):
    """Node n is word n of the image. The nodes after the words are the votes that words fold in."""

    #: A leaf links to itself, and a jump links twice to its target. A plain column beyond the
    #: inputs is the same input again, with missing values going left.
    cells: NDArray[np.uint32]
    #: Per node: whether it is a split; and for a leaf its output, its value and the link to what
    #: follows it, or zero.
    is_split: NDArray[np.bool_]
    outputs: NDArray[np.uint8]
    values: NDArray[np.int64]
    sequels: NDArray[np.uint32]
    #: The link to a leaf that adds nothing.
    nothing: int
    #: Per lane, its first node; and then the number of words.
    lane_starts: NDArray[np.int64]
    #: Per tree, the link to its root and the most that it can add to a score.
    roots: NDArray[np.uint32]
    reaches: NDArray[np.int64]
    #: Per output: its score before any tree, what its trees can add, and which those are.
    biases: NDArray[np.int64]
    slacks: NDArray[np.int64]
    firsts: NDArray[np.int64]
    ends: NDArray[np.int64]
    shared: bool


def decode(image: Image) -> Program:
    """Decode an image."""
    words, outline, votes = image.nodes, image.outline, np.arange(_VOTES)
    splits, no_votes = is_split(words), np.zeros(_VOTES, np.bool_)
    leaves = np.concatenate([~splits & ~is_jump(words), ~no_votes])
    links = (np.arange(len(leaves)) * CELLS + leaves * TO_LEAF).astype(np.uint32)

    here, (near_steps, far_steps) = np.arange(len(words)), steps(words)
    kinds = pick(Split, "kind", words)
    onward = links[here + near_steps]
    near = np.where(kinds == Kind.FORK, links[len(words)], onward)
    far = links[np.where(far_steps, here + far_steps, len(words) + pick(Split, "link", words))]
    far = np.where(splits, far, near)
    far_is_left = pick(Split, "far_is_left", words)
    columns = pick(Split, "column", words) * splits
    if not outline.aligned:
        missing_left = pick(PlainColumn, "missing_left", columns)
        columns = pick(PlainColumn, "index", columns) + missing_left * outline.inputs

    cells = np.zeros((len(leaves), CELLS), np.uint32)
    cells[here, COLUMN], cells[here, THRESHOLD] = columns, pick(Split, "threshold", words)
    cells[here, LEFT] = np.where(far_is_left, far, near)
    cells[here, RIGHT] = np.where(far_is_left, near, far)
    cells[leaves, LEFT:] = links[leaves, np.newaxis]

    groups, biases = image.words(Section.GROUPS), image.words(Section.BIASES)
    worth = pick(Vote, "counts", votes) << outline.unit_shift
    return Program(
        cells=cells.ravel(),
        is_split=np.concatenate([splits, no_votes]),
        outputs=np.append(pick(Leaf, "output", words), pick(Vote, "output", votes)).astype("u1"),
        values=np.append(pick(Leaf, "value", words), worth),
        sequels=np.append(onward * (near_steps > 0), no_votes),
        nothing=int(links[len(words)]),
        lane_starts=image.words(Section.LANES),
        roots=onward[image.entries],
        reaches=pick(Jump, "reach", words[image.entries]) << outline.unit_shift,
        biases=biases,
        slacks=image.words(Section.CEILINGS) - biases,
        firsts=pick(Group, "first", groups),
        ends=pick(Group, "first", groups) + pick(Group, "count", groups),
        shared=bool(outline.shared),
    )
