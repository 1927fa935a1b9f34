"""What the blocks of the detector say to one another.

A level is searched in upright *strips*, ``STRIP`` pixels wide, that overlap by a window. All rows
of all strips form one raster, whose latest ``RING`` entries of integral image are kept. Each row of
windows in a strip takes one of ``SLOTS`` slots, in turn, for as long as it is being searched.
"""

from amaranth.lib import data, wiring
from amaranth.lib.wiring import Out

from ..format.cascades import MAX_FEATURES, NORM_FRACTION_BITS

COLUMN_BITS = 6
STRIP = 1 << COLUMN_BITS
RING_BITS = 12
RING = 1 << RING_BITS
SLOT_BITS = 4
SLOTS = 1 << SLOT_BITS
#: Integrals are kept modulo two to this power, which ``MAX_RECTANGLE`` white pixels stay below.
SUM_BITS = 18
#: The entries in a word of the ring.
ABREAST = 4
#: A norm has as many whole bits as the largest window needs.
NORM_BITS = 18 + NORM_FRACTION_BITS
TREE_BITS = MAX_FEATURES.bit_length()
#: Losses and gains are counted modulo two to this power.
TOTAL_BITS = 32


class Pixel(data.Struct):
    """Frames come row by row. ``first`` marks the top left pixel."""

    brightness: 8
    first: 1


#: A pixel in any cycle. Nothing is ever refused: what is not being captured is dropped.
PixelStream = wiring.Signature({"valid": Out(1), "payload": Out(Pixel)})


class Stroke(data.Struct):
    """A pixel on its way into the frame."""

    valid: 1
    x: 10
    y: 9
    brightness: 8


class Spot(data.Struct):
    """A place in the raster."""

    valid: 1
    column: COLUMN_BITS
    row: RING_BITS - COLUMN_BITS
    #: The strip begins with this row.
    is_top: 1
    #: The strip has as many rows above this one as a window has inside its border.
    is_deep: 1
    #: This is the bottom row of the windows in ``slot``.
    completes: 1
    slot: SLOT_BITS


class Notice(data.Struct):
    """Something has become true of a slot."""

    valid: 1
    slot: SLOT_BITS


class Row(data.Struct):
    """A slot's windows."""

    level: 8
    #: Where the first is in its level, and where its top left corner is in the ring.
    x: 10
    y: 9
    corner: RING_BITS
    #: Windows begin in this many columns.
    columns: COLUMN_BITS
    step: 2
    has_left: 1
    has_right: 1


class Store(data.Struct):
    """A word of the ring. ``completes`` says that it is the last that ``slot`` waits for."""

    address: range(RING // ABREAST)
    entries: ABREAST * SUM_BITS
    completes: 1
    slot: SLOT_BITS


class Norm(data.Struct):
    """The norm of a slot's window that begins in ``column``; zero if it is flat."""

    valid: 1
    slot: SLOT_BITS
    column: COLUMN_BITS
    norm: NORM_BITS


class View(data.Struct):
    """The window at which a slot's trees look."""

    corner: RING_BITS
    norm: NORM_BITS


class Burst(data.Struct):
    """A run of trees to walk for a slot."""

    slot: SLOT_BITS
    first: TREE_BITS
    count: TREE_BITS
