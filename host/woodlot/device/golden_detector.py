"""The golden model of the detector: a cascade run from its image's words."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.cascades import FINE_BITS, LEAST_SHIFT, Detail, Table
from woodlot_hw.format.image import Group, Section
from woodlot_hw.format.nodes import LANES, Kind, Leaf, Split, Vote
from woodlot_hw.format.records import pick

from ..features.haar.boxes import group, to_boxes
from ..features.haar.cascade import END, Quantised
from ..features.haar.pyramid import Level
from ..features.haar.resizing import resize
from ..features.haar.windows import Scanner
from ..image import Image
from ..image.cascades import aperture, table
from ..image.words import is_jump, is_split, steps
from .detection import Searched


class GoldenDetector:
    """Searches frames for the cascade in one image."""

    def __init__(self, image: Image) -> None:
        cascade = _decode(image)
        self._window, self._scanner = (cascade.width, cascade.height), Scanner(cascade)

    def search(
        self, frame: NDArray[np.uint8], levels: Sequence[Level], min_neighbors: int
    ) -> Searched:
        """Find the hits in every level, and group them."""
        places = [
            self._scanner.scan(resize(frame, level.x, level.y), level.rows, level.step)
            for level in levels
        ]
        numbers = np.repeat(np.arange(len(levels)), list(map(len, places)))
        hits = np.column_stack([numbers, np.concatenate(places)])
        boxes = to_boxes(hits, levels, self._window)
        return Searched(group(boxes, min_neighbors), hits, math.nan)


def _decode(image: Image) -> Quantised:
    """Make every word a split. Both sides of a jump or a leaf are the same."""
    words, window = image.nodes, aperture(image)
    splits, here = is_split(words), np.arange(len(words))
    columns = np.where(splits, pick(Split, "column", words), 0)
    details = table(image, Table.DETAILS)[columns]
    coarse = pick(Split, "threshold", words).astype(np.int16).astype(np.int64)

    near, far = (np.where(step, here + step, END) for step in steps(words))
    folds = splits & (pick(Split, "kind", words) != Kind.BRANCH)
    votes = folds * pick(Vote, "counts", pick(Split, "link", words)) * pick(Detail, "loss", details)
    leaves = (~splits & ~is_jump(words)) * pick(Leaf, "value", words)
    children = np.column_stack([near, np.where(splits, far, near)])
    losses = np.column_stack([leaves, leaves + votes])
    swapped = pick(Split, "far_is_left", words) == 1
    children[swapped], losses[swapped] = children[swapped, ::-1], losses[swapped, ::-1]
    # Pass straight through whatever compares nothing.
    while (plain := (children != END) & ~splits[children]).any():
        losses[plain] += losses[children[plain], 0]
        children[plain] = children[children[plain], 0]

    trees = np.arange(image.trees)
    roots = image.words(Section.LANES)[trees % LANES] + trees // LANES
    is_signpost = is_jump(words[roots]) & (losses[roots, 0] == 0) & (children[roots, 0] != END)
    return Quantised(
        width=window.width,
        height=window.height,
        contrast=int(table(image, Table.CONTRAST)[0]),
        shapes=table(image, Table.SHAPES)[columns],
        thresholds=coarse << FINE_BITS | pick(Detail, "fine", details),
        shifts=LEAST_SHIFT + pick(Detail, "exponent", details),
        children=children,
        losses=losses,
        roots=np.where(is_signpost, children[roots, 0], roots),
        ends=np.cumsum(pick(Group, "count", image.words(Section.GROUPS))),
        ceilings=image.words(Section.CEILINGS),
    )
