"""The output by which a gesture model answers "none"."""

from woodlot_hw.format import records
from woodlot_hw.format.image import Group, Section
from woodlot_hw.format.stream import NO_OUTPUT

from .container import Image


def none_output(image: Image) -> int:
    """The output that rejects a movement: the last, if it has no trees."""
    groups = image.words(Section.GROUPS)
    return NO_OUTPUT if records.pick(Group, "count", groups[-1]) else len(groups) - 1
