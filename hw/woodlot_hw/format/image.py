"""The flash image: a header, then sections. Everything is little-endian."""

import enum

from amaranth.lib import data

MAGIC = int.from_bytes(b"WLOT", "little")
VERSION = 1
#: The CRC-32 covers the image from this byte to its end.
CHECKED_FROM = 8
SECTION_SLOTS = 24
SECTION_ALIGNMENT = 4
#: Enough to name any section that is copied to the engine.
TABLE_BITS = 4


class Section(enum.IntEnum):
    """The parts of an image. Those up to ``NODES`` are tables of words, copied to the engine."""

    #: One :class:`Outline`.
    OUTLINE = 0
    #: Per output, its score before any tree.
    BIASES = 1
    #: Per output, its bias plus the reaches of all the trees that can add to it.
    CEILINGS = 2
    #: Per output, a :class:`Group`.
    GROUPS = 3
    #: The word of ``NODES`` at which each lane starts, and then the number of words.
    LANES = 4
    #: One :class:`~.gestures.Alignment`. This and the next five are empty without alignment.
    ALIGNMENT = 5
    #: One word: what to multiply a channel's sum by to get its mean.
    RECIPROCAL = 6
    #: Per channel, the code of a reading of zero, about which RMS is taken.
    ZEROS = 7
    #: Per channel, four :class:`~.gestures.WeightPair`.
    WEIGHTS = 8
    #: Per guide, a signed 16-bit number added to its weighted sum.
    OFFSETS = 9
    #: Per template and frame, two :class:`~.gestures.TemplateHalf`.
    TEMPLATES = 10
    #: The lanes, one after another.
    NODES = 11
    #: How the readings of a recording become codes.
    SCALING = 12
    #: How the features of a row become codes.
    RANKS = 13
    #: UTF-8 JSON, for the host alone: labels, names and how scores become predictions.
    ABOUT = 14
    #: What firmware does around the engine, as :mod:`.methods` lays out. Usually empty.
    METHOD = 15
    #: Which sensor the model listens to and how its stream is cut. Empty if it listens to none.
    STREAM = 16


class Needs(enum.IntFlag):
    """The front ends that an image needs, or that a device has."""

    ALIGNMENT = 1
    #: Firmware, to run ``Section.METHOD``. An engine on its own cannot.
    METHOD = 2
    HAAR = 16


class Extent(data.Struct):
    """Where a section lies, in bytes from the start of the image."""

    offset: 32
    length: 32


class Header(data.Struct):
    """The first bytes of an image. Its checksum also serves as the model's identity."""

    magic: 32
    checksum: 32
    length: 32
    version: 16
    needs: 16
    #: Codes per sample, and scores per answer. Only a method makes them differ from the outline's.
    inputs: 16
    outputs: 16
    trees: 32
    decision_nodes: 32
    sections: data.ArrayLayout(Extent, SECTION_SLOTS)


class Outline(data.Struct):
    """What the engine must know of a model as a whole."""

    inputs: 13
    outputs: 7
    #: All trees are in group 0 and may add to any output. Otherwise group k adds to output k.
    shared: 1
    #: Columns are :class:`~.gestures.GestureColumn`, not :class:`~.nodes.PlainColumn`.
    aligned: 1
    #: A *unit*, the worth of a folded vote and the step of a reach, is two to this power.
    unit_shift: 5


class Group(data.Struct):
    """A run of ``count`` trees, from tree ``first``."""

    first: 16
    count: 16
