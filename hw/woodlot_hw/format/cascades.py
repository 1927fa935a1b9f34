"""Haar cascades: their tables in an image, and the jobs that make a detector search a frame.

Stage k is group k and output k. A leaf holds a *loss*: how far it lies below its tree's best leaf.
A window fails stage k once its losses there reach entry k of ``Section.CEILINGS``. Losses only add
up, so that can be certain before the stage ends. So can passing: a walk that ends on the near side
of a ``Kind.FORK`` *gains* the loss of the far side, and entry k of ``Table.GOALS`` is gain enough.

A lane's directory is walked like any other word, and a tree of one word stands in it whole.
``Split.column`` indexes ``Table.SHAPES`` and ``Table.DETAILS``; modulo ``LANES`` it is the lane.
"""

import enum

from amaranth.lib import data

from .image import Section

MAX_WINDOW = 64
MAX_FEATURES = 1 << 14
FRAME_WIDTH = 640
FRAME_HEIGHT = 480

#: A window's *norm* is its inner area times its standard deviation, with this many fraction bits.
NORM_FRACTION_BITS = 12
#: A split goes left if its feature is at most its threshold times the norm. Most thresholds are
#: tiny, so the point floats: there are this many fraction bits, and ``Detail.exponent`` more.
THRESHOLD_FRACTION_BITS = 18
EXPONENT_BITS = 4
#: The fraction bits of a threshold times a norm, if the exponent is zero.
LEAST_SHIFT = THRESHOLD_FRACTION_BITS + NORM_FRACTION_BITS
#: A threshold's bits are the signed ``Split.threshold``, and below it these of :class:`Detail`.
FINE_BITS = 8
LOSS_BITS = 24
#: The losses of a stage add up to less than two to this power.
STAGE_BITS = 30
#: The fraction bits of a place in the frame, and how many of them weigh its four pixels.
PLACE_FRACTION_BITS = 30
BLEND_BITS = 8

#: What the hardware takes: the pixels of a rectangle, and the rows of a window.
MAX_RECTANGLE = 1028
MAX_HEIGHT = 32
MAX_TILTED_HEIGHT = 30
#: What the firmware takes in one request.
MAX_LEVELS = 128
MAX_HITS = 768


class Table(enum.IntEnum):
    """A cascade has no alignment, so its tables take those sections."""

    #: One :class:`Aperture`.
    APERTURE = Section.ALIGNMENT
    #: One word: the least squared norm, without fraction bits, of a window that is not flat.
    CONTRAST = Section.RECIPROCAL
    #: Per column, a :class:`Shape`.
    SHAPES = Section.ZEROS
    #: Per column, a :class:`Detail`.
    DETAILS = Section.WEIGHTS
    #: Per stage, the gain with which its ceiling is out of reach.
    GOALS = Section.OFFSETS


class Aperture(data.Struct):
    """The window that slides."""

    width: 7
    height: 7
    #: Its pixels, less a border of one.
    area: 12
    #: Whether any shape is.
    tilted: 1
    last_stage: 6


class Cut(enum.IntEnum):
    """Along one axis, which of a shape's cells its inner rectangle covers."""

    #: The only one.
    WHOLE = 0
    #: The second of two.
    HALF = 1
    #: The second of three.
    THIRD = 2
    #: The second and third of four.
    MIDDLE = 3


#: In cells, by cut: where the shape starts and ends, and where its inner rectangle does.
CUTS = {
    Cut.WHOLE: (0, 1, 0, 1),
    Cut.HALF: (0, 2, 1, 2),
    Cut.THIRD: (0, 3, 1, 2),
    Cut.MIDDLE: (0, 4, 1, 3),
}


class Shape(data.Struct):
    """A feature: ``weight`` times the sum of the inner rectangle, less the sum of all cells.

    The corner of the first cell is at (x, y). If ``tilted``, across runs down and to the right, and
    down runs down and to the left. If ``checkered``, the first cell counts as inner too.
    """

    x: 6
    y: 6
    cell_width: 7
    cell_height: 7
    across: Cut
    down: Cut
    weight: 4
    checkered: 1
    tilted: 1


class Detail(data.Struct):
    """What a split's own word has no room for."""

    fine: FINE_BITS
    exponent: EXPONENT_BITS
    #: What its folded vote is worth.
    loss: LOSS_BITS


class Task(enum.IntEnum):
    """What a :class:`Job` asks."""

    #: Store ``rows`` rows of ``columns`` pixels from row ``first_row``. They follow, two a value.
    FILL = 1
    #: Likewise, but they are the next frame of the pixel stream.
    CAPTURE = 2
    #: Search one level of the pyramid.
    SEARCH = 3
    #: Say when every hit has been given.
    FINISH = 4


class Job(data.Struct):
    """An order to the detector, which takes it sixteen bits at a time."""

    task: 16
    level: 16
    #: In a search, the level's ``columns`` places across that a window fits, and the ``rows`` down
    #: that are tried. Windows are ``step`` apart, 1 or 2.
    columns: 16
    rows: 16
    step: 16
    first_row: 16
    #: The float32 by which firmware turns a window into a box.
    scale: 32
    #: The level's first pixel as a place in the frame, and the distance to the next.
    x_start: 64
    x_pitch: 64
    y_start: 64
    y_pitch: 64


class Hit(data.Struct):
    """A window that passed every stage, in its level's pixels."""

    x: 10
    y: 14
    level: 8


class Ending(enum.IntFlag):
    """What a detector gives in place of a hit's high word, once it has given them all."""

    DONE = 1
    #: A walk left the image: it is damaged, and the hits mean nothing.
    FAULT = 2


class Box(data.Struct):
    """A group of hits, in the frame's pixels. It may overhang the frame."""

    x: 16
    y: 16
    width: 16
    height: 16
    hits: 16
