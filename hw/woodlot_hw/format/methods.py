"""``Section.METHOD``: models that are more than one sum over trees.

Firmware runs a *method*: it takes a sample's ``Header.inputs`` codes and gives ``Header.outputs``
scores, of which the first of the highest is the label. On the way it may make *passes*, in each of
which the engine sums one :class:`~.image.Group` of trees over a row of ``Outline.inputs`` codes.
The section starts with a plan, whose docstring says what follows it. Nothing is padded.
"""

import enum

from amaranth import signed
from amaranth.lib import data

from .image import Group

#: The firmware's room for the row that it feeds to the engine, and for what it keeps beside it.
ROW_CODES = 3584

#: The table of *powers* has 16-bit entries: entry n is 65,535 times two to the power of -n/16.
POWERS = 258
#: Exponents have this many fraction bits. The lowest eight interpolate between two powers.
EXPONENT_BITS = 12

#: Forests in a scan and in a layer of a deep forest.
SCAN_FORESTS = 2
LAYER_FORESTS = 4
#: Probabilities are *shares* of two to this power. A pure leaf adds one whole.
SHARE_BITS = 16
#: Probabilities that later trees read are first rounded to *levels*, of which this is a whole.
LEVELS = 256
#: The greatest code that a deep forest's trees read.
TOP_CODE = 255

LIMBS = 9
#: A direction is three codes: each component times this, plus this. ``MISSING`` if not known.
LIMB_RADIUS = 255
SQUARES = 1024
BULGES = 2048
#: The bits of a squared chord below those that choose its bulge.
BULGE_SHIFT = 5
#: A sum of squared angles is shifted up by this before it meets its rate.
ANGLE_SHIFT = 8


class Method(enum.IntEnum):
    """The first field of every plan."""

    PATH_NODES = 1
    DEEP_FOREST = 2
    POSE_SVM = 3


class PathPlan(data.Struct):
    """Then a ``Group`` per pass; then per node a :class:`PathNode`, and a :class:`Span` a column.

    In a pass, the n-th tree adds the number of its leaf to output n.
    """

    method: 32
    #: A sample stops at the first node where this many codes lie outside their spans.
    k: 32
    passes: 32
    nodes: 32


class PathNode(data.Struct):
    """What a tree answers if a sample stops here. The score is the values' weighted mean."""

    #: Two ancestors, both of a lower number: the nearest, and one to bisect by. A root has itself.
    parent: 32
    leap: 32
    value: 32
    weight: 32


class Span(data.Struct):
    """The codes of a column that a node's training rows cover, both ends included."""

    low: 16
    high: 16


class DeepPlan(data.Struct):
    """Then the powers, each :class:`Scan` and each :class:`Layer`.

    A layer's row is the sample's codes, the scans' probabilities (by scan, position, forest and
    class) and what the layer before appends (by classifier and class). A scan's row is a window.
    """

    method: 32
    scans: 16
    layers: 16
    #: Each layer has a logistic regression, which comes after its forests.
    logistic: 16
    #: A layer appends its probabilities less those of all earlier layers.
    differences: 16


class Scan(data.Struct):
    """Then, for each position, which of the sample's codes fill the window: 16 bits each."""

    forests: data.ArrayLayout(Group, SCAN_FORESTS)
    positions: 16
    size: 16


class Layer(data.Struct):
    """With a regression, then per class a signed 32-bit bias and a signed 16-bit weight a column.

    The scores are the last layer's shares, summed with its ``weights``.
    """

    forests: data.ArrayLayout(Group, LAYER_FORESTS)
    weights: data.ArrayLayout(16, LAYER_FORESTS + 1)
    #: The columns that the regression reads, and the shift that turns its sums into exponents.
    columns: 16
    shift: 32


class PosePlan(data.Struct):
    """Then :class:`PoseTables`, and each :class:`Machine` of the chain with its vectors."""

    method: 32
    #: By the number of known limbs: times a sum of squared angles, over 2 ** 32, an exponent.
    rates: data.ArrayLayout(32, LIMBS + 1)


class PoseTables(data.Struct):
    """What the kernel is looked up in. A radian, squared, is a quarter of the radius squared."""

    #: By a difference of codes, wrapped: a quarter of its square. Three make a squared chord.
    squares: data.ArrayLayout(16, SQUARES)
    #: By a squared chord: half of what the squared angle exceeds it by.
    bulges: data.ArrayLayout(16, BULGES)
    powers: data.ArrayLayout(16, POWERS)


class Machine(data.Struct):
    """One SVM. Its score is its bias plus its coefficients times the kernel; above zero, it wins.

    It is followed by the ``vectors`` that no earlier machine needs. Each is its limbs' codes, and
    then a signed 16-bit coefficient for every machine but the last, which only has a bias.
    """

    bias: signed(64)
    vectors: 32
    output: 32
