"""``Section.RANKS``: how the features of a row become codes.

A feature's *edges* are its thresholds, sorted, each moved so that every test reads
``value <= edge``. A value's *rank* is the number of edges below it. The section holds, in order:

- one :class:`RanksHeader`;
- a :class:`RankTable` for each feature that some tree tests, in the order of the features;
- every table's edges for float32 input, as float32;
- if ``has_doubles``, every table's edges for float64 input, as float64;
- UTF-8 JSON, for the host alone: how the model's library reads data frames and sparse matrices.
"""

from amaranth.lib import data

from .nodes import MISSING

#: The edges that one column tells apart. Column k of a feature is its rank less k times this,
#: clipped to between zero and this. A feature has as many columns as it needs, and at least one.
COLUMN_EDGES = MISSING - 1
#: ``RankTable.missing_rank`` of a feature with no such rank.
NO_RANK = 0xFFFF_FFFF


class RanksHeader(data.Struct):
    """The first bytes of the section."""

    #: Values in a row, used or not.
    features: 32
    #: Of all tables together.
    edges: 32
    tables: 16
    #: Codes per row.
    columns: 16
    #: Without float64 edges, all input is first rounded to float32.
    has_doubles: 16
    #: The model's library has no answer for a row with NaN.
    refuses_missing: 16


class RankTable(data.Struct):
    """One feature. Its edges and its columns follow those of the table before."""

    feature: 32
    edges: 32
    #: Values of this rank count as missing, as NaN always does.
    missing_rank: 32
    #: The edges are pairs that each enclose one category, and every even rank counts as missing.
    paired: 32
