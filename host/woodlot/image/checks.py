"""Refuse an image whose checksum is right but whose contents make no sense.

After these checks no walk can leave its lane or read a value that is not there.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from woodlot_hw.format import gestures
from woodlot_hw.format.cascades import MAX_WINDOW, STAGE_BITS, Detail, Shape, Table
from woodlot_hw.format.gestures import Alignment, GestureColumn, Summary, View
from woodlot_hw.format.image import Group, Needs, Section
from woodlot_hw.format.nodes import (
    LANES,
    MAX_COLUMNS,
    MAX_OUTPUTS,
    MAX_TREES,
    WORD_BYTES,
    Kind,
    Leaf,
    PlainColumn,
    Split,
    Vote,
)
from woodlot_hw.format.records import pick, unpack

from ..errors import ImageError
from .about import fault_in
from .cascades import aperture, fit_within, is_cascade, table
from .paths import Paths
from .words import is_jump, is_split, steps

if TYPE_CHECKING:
    from .container import Image

#: The splits whose far side is a vote.
_FOLDING = (Kind.STEM, Kind.FORK)


def check_contents(image: "Image") -> None:
    """Raise :class:`ImageError` at the first thing that is wrong."""
    header = image.header
    for section, extent in zip(Section, image.extents, strict=True):
        require(extent.stop <= len(bytes(image)), f"{section.name} lies outside it")
        if section <= Section.NODES:
            length = extent.stop - extent.start
            require(length % WORD_BYTES == 0, f"{section.name} is not whole words")
    _check_sizes(image, OUTLINE=1, LANES=LANES + 1)
    outline = image.outline
    for name, most in (("inputs", MAX_COLUMNS), ("outputs", MAX_OUTPUTS)):
        counts = {header[name], outline[name]}
        agree = len(counts) == 1 or image.has_method
        require(agree and 1 <= min(counts) <= max(counts) <= most, f"its {name} are miscounted")
    require(not image.has_method or (outline.shared and not outline.aligned), "it has no passes")
    require(header.trees <= MAX_TREES, "it has too many trees")
    if header.needs & ~sum(Needs):
        raise ImageError("the image needs something that this woodlot does not know: upgrade it")
    agrees = outline.aligned == bool(header.needs & Needs.ALIGNMENT)
    require(agrees and header.needs.bit_count() <= 1, "its needs are misstated")
    _check_sizes(image, BIASES=outline.outputs, CEILINGS=outline.outputs, GROUPS=outline.outputs)
    groups = image.words(Section.GROUPS)
    ends = pick(Group, "first", groups) + pick(Group, "count", groups)
    require(ends <= header.trees, "a group names trees that are not there")
    _check_links(image)
    _check_outputs(image)
    columns = pick(Split, "column", image.nodes[is_split(image.nodes)])
    if outline.aligned:
        _check_alignment(image, columns)
    elif is_cascade(image):
        _check_cascade(image)
    else:
        require(pick(PlainColumn, "index", columns) < outline.inputs, "a split reads no input")
    _check_about(image)


def require(condition: Any, fault: str) -> None:
    """Refuse an image in which ``condition`` does not hold throughout."""
    if not np.all(condition):
        raise ImageError(f"the image is malformed: {fault}")


def _check_sizes(image: "Image", **words: int) -> None:
    for name, count in words.items():
        length = len(image.section(Section[name]))
        require(length == count * WORD_BYTES, f"{name} has the wrong size")


def _check_links(image: "Image") -> None:
    starts = image.words(Section.LANES)
    require(starts[0] == 0 and starts[-1] == len(image.nodes), "its lanes do not cover its nodes")
    require(np.diff(starts) >= 0, "its lanes are out of order")
    lane_ends = starts[np.arange(image.trees) % LANES + 1]
    require(image.entries < lane_ends, "a tree has no root")
    require(is_cascade(image) or is_jump(image.nodes[image.entries]), "a tree has no root")
    targets = np.arange(len(image.nodes)) + np.maximum(*steps(image.nodes))
    require(targets < np.repeat(starts[1:], np.diff(starts)), "a link leaves its lane")


def _check_outputs(image: "Image") -> None:
    nodes, outputs = image.nodes, image.outline.outputs
    kinds = pick(Split, "kind", nodes)
    votes = pick(Split, "link", nodes[np.isin(kinds, _FOLDING)])
    leaves = nodes[(kinds == Kind.PLAIN) & ~is_jump(nodes)]
    require(pick(Vote, "output", votes) < outputs, "a vote goes to no output")
    require(pick(Leaf, "output", leaves) < outputs, "a leaf adds to no output")


def _check_alignment(image: "Image", columns: Any) -> None:
    _check_sizes(image, ALIGNMENT=1, RECIPROCAL=1, OFFSETS=gestures.GUIDES)
    shape = unpack(Alignment, image.section(Section.ALIGNMENT))
    require(
        1 <= shape.channels <= gestures.MAX_CHANNELS
        and 2 <= shape.frames <= gestures.MAX_FRAMES
        and 1 <= shape.templates <= gestures.MAX_TEMPLATES
        and shape.channels * (shape.frames + gestures.SUMMARY_ROWS) <= gestures.FEATURE_WORDS
        and shape.channels * shape.frames == image.outline.inputs,
        "its recordings have an impossible shape",
    )
    _check_sizes(
        image,
        ZEROS=shape.channels,
        WEIGHTS=shape.channels * gestures.GUIDES // 2,
        TEMPLATES=shape.templates * gestures.MAX_FRAMES * 2,
    )
    channel, frame, view = (pick(GestureColumn, f, columns) for f in ("channel", "frame", "view"))
    summary = view == View.SUMMARY
    has_costs = summary & (frame == Summary.MEAN)
    require(channel < shape.channels + has_costs * shape.templates, "a split reads no channel")
    require(frame < np.where(summary, len(Summary), shape.frames), "a split reads no frame")


def _check_cascade(image: "Image") -> None:
    shapes = table(image, Table.SHAPES)
    sizes = {Table.APERTURE: 1, Table.CONTRAST: 1, Table.DETAILS: len(shapes)}
    for which, count in (*sizes.items(), (Table.GOALS, image.outline.outputs)):
        require(len(table(image, which)) == count, f"{which.name} has the wrong size")
    window, groups = aperture(image), image.words(Section.GROUPS)
    require(
        2 < min(window.width, window.height) <= max(window.width, window.height) <= MAX_WINDOW
        and window.area == (window.width - 2) * (window.height - 2)
        and window.last_stage == image.outline.outputs - 1
        and len(shapes)
        and window.tilted == pick(Shape, "tilted", shapes).max(),
        "its window is impossible",
    )
    require(fit_within(shapes, window.width, window.height), "a feature leaves the window")
    counts = pick(Group, "count", groups)
    in_turn = pick(Group, "first", groups) == np.cumsum(counts) - counts
    require(in_turn & (counts > 0), "its stages are empty or out of order")
    require(image.words(Section.CEILINGS) >> STAGE_BITS == 0, "a stage's ceiling is too high")
    for number, lane in enumerate(image.lanes):
        columns = pick(Split, "column", lane[is_split(lane)])
        require((columns < len(shapes)) & (columns % LANES == number), "a split has no feature")
    _check_goals(image, pick(Group, "first", groups), counts)


def _check_goals(image: "Image", firsts: Any, counts: Any) -> None:
    """A detector passes a window at a stage's goal, so the ceiling must then be out of reach."""
    nodes, kinds = image.nodes, pick(Split, "kind", image.nodes)
    columns = pick(Split, "column", nodes) * is_split(nodes)
    folded = pick(Detail, "loss", table(image, Table.DETAILS))[columns]
    leaves = pick(Leaf, "value", nodes) * ((kinds == Kind.PLAIN) & ~is_jump(nodes))
    # What each side of a word loses or gains. No walk can then lose more than its tree's most,
    # less what it has gained.
    stakes = [leaves + folded * (kinds == Kind.FORK), folded * np.isin(kinds, _FOLDING)]
    trees = Paths(image).longest(stakes, at_ends=stakes)[: counts.sum()]
    stages, goals = np.add.reduceat(trees, firsts), table(image, Table.GOALS)
    require((stages | goals) >> STAGE_BITS == 0, "a stage's losses or its goal are too high")
    require(stages - goals < image.words(Section.CEILINGS), "a stage's goal is too low")


def _check_about(image: "Image") -> None:
    about = image.about
    require(isinstance(about, dict), "its description is not an object")
    kinds = ("cascade",) if is_cascade(image) else ("gestures", "classifier", "regressor")
    require(about.get("kind") in kinds, "its kind is unknown")
    require("labels" in about or about["kind"] in ("regressor", "cascade"), "it has no labels")
    fault = fault_in(about, image.header.outputs)
    require(fault is None, f"{fault!r} in its description makes no sense")
