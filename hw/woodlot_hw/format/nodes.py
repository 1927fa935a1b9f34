"""Node words: the 40-bit instructions of a tree, the same in flash and on chip.

Trees are dealt into ``LANES`` lanes: tree ``t`` lives in lane ``t % LANES``. A lane begins with a
directory, one :class:`Jump` per tree, so the entry of tree ``t`` is word ``t // LANES``.

Every link counts the words *skipped* after the current one. Addresses therefore only rise, and no
image, however damaged, can hold a loop.
"""

import enum

from amaranth.lib import data

WORD_BITS = 40
WORD_BYTES = 5
LANES = 16
ADDRESS_BITS = 22
CODE_BITS = 16
OUTPUT_BITS = 6
VALUE_BITS = 30
REACH_BITS = 15
LINK_BITS = 7
SCORE_BITS = 40
#: The reaches of a group's trees add up to less than two to this power.
TOTAL_REACH_BITS = 24

MAX_COLUMNS = 4096
MAX_OUTPUTS = 1 << OUTPUT_BITS
MAX_TREES = 32768
#: The code of a missing value in a plain column.
MISSING = (1 << CODE_BITS) - 1


class Kind(enum.IntEnum):
    """What a word is. The first three are a :class:`Split`."""

    #: The far child is ``link`` words on. The near child is the next word, or the one after it
    #: when ``link`` is zero.
    BRANCH = 0
    #: The far child is the :class:`Vote` in ``link``. The near child is the next word.
    STEM = 1
    #: The far child is the :class:`Vote` in ``link``. The near child is a leaf worth nothing.
    FORK = 2
    #: A :class:`Leaf` or a :class:`Jump`.
    PLAIN = 3


class Split(data.Struct):
    """Go left if the value of ``column`` is at most ``threshold``."""

    kind: Kind
    far_is_left: 1
    link: LINK_BITS
    threshold: CODE_BITS
    column: 14


class Vote(data.Struct):
    """A leaf folded into its parent: if it ``counts``, ``output`` gains one unit."""

    output: OUTPUT_BITS
    counts: 1


class Leaf(data.Struct):
    """Add ``value`` to ``output``. The tree ends here unless ``more`` leaf words follow."""

    kind: Kind
    is_jump: 1
    more: 1
    output: OUTPUT_BITS
    value: VALUE_BITS


class Jump(data.Struct):
    """Skip ``offset`` words.

    In a directory, ``reach`` is the most that the tree can add to one output, in units, rounded up
    and at least one.
    """

    kind: Kind
    is_jump: 1
    offset: ADDRESS_BITS
    reach: REACH_BITS


class PlainColumn(data.Struct):
    """``Split.column`` of a model without alignment: one of the sample's codes.

    ``MISSING`` is above every threshold, so it goes right unless ``missing_left`` is set.
    """

    index: 12
    spare: 1
    missing_left: 1
