"""Grow the binary forest of one class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.gestures import MAX_TEMPLATES, GestureColumn, View
from woodlot_hw.format.records import pick

from ..features.views import Aligned, column_values
from .cuts import Rows, Sample
from .growing import Growth, Tree, grow, table_votes
from .trees import Trees, join_trees

#: The share of the recordings that a tree trains on.
_SAMPLED = 0.6
#: A gate is a small tree whose vote counts several times.
_GATE_VOTES = 3
_GATE_LEAVES = 48
#: A centred value would let the rest of the recording into a gate's moment.
_GATE_VIEWS = (View.MEAN, View.CHANGE)


@dataclass(frozen=True, eq=False, kw_only=True)
class Planting:
    """What all the classes' forests have in common."""

    #: The packed ``GestureColumn`` values that trees may ask about.
    columns: NDArray[np.uint16]
    trees: int
    #: Further trees that each see one moment of the recording. An ordinary tree settles for the
    #: moment that best tells the known gestures apart; gates make a movement match throughout.
    gates: int
    #: The rows that gates train on.
    gate_rows: NDArray[np.bool_]
    growth: Growth
    #: The power of the class's rarity by which its members are weighted.
    balance: float
    #: How much likelier a recording is drawn if all the trees so far got it wrong.
    boost: float

    def grow_forest(
        self, aligned: Aligned, is_member: NDArray[np.bool_], group: int, rng: np.random.Generator
    ) -> Trees:
        """The trees of class ``group``, which see the recordings aligned to its template."""
        table = column_values(aligned, group % MAX_TEMPLATES, self.columns)
        sides = [np.flatnonzero(side).astype(np.uint32) for side in (is_member, ~is_member)]
        weight = (len(sides[1]) / len(sides[0])) ** self.balance
        mistakes = np.zeros(len(is_member))
        parts = []
        for grown in range(self.trees):
            odds = 1 + self.boost * mistakes / (grown + 2)
            members, others = (self._draw(rows, odds[rows], rng) for rows in sides)
            tree = grow(table, Sample(members, others, weight), self.growth, rng)
            parts.append(_as_trees(tree, self.columns, group, votes=1))
            if self.boost:
                mistakes += table_votes(tree, table) != is_member

        views, frames = (pick(GestureColumn, name, self.columns) for name in ("view", "frame"))
        growth = self.growth._replace(max_leaves=min(self.growth.max_leaves, _GATE_LEAVES))
        sides = [rows[self.gate_rows[rows]] for rows in sides]
        for gate in range(self.gates):
            moment = (2 * gate + 1) * aligned.codes.shape[1] // (2 * self.gates)
            seen = np.isin(views, _GATE_VIEWS) & (frames == moment)
            growth = growth._replace(candidates=min(self.growth.candidates, int(seen.sum())))
            members, others = (self._draw(rows, np.ones(len(rows)), rng) for rows in sides)
            tree = grow(table[seen], Sample(members, others, weight), growth, rng)
            parts.append(_as_trees(tree, self.columns[seen], group, _GATE_VOTES))
        return join_trees(parts)

    def _draw(self, rows: Rows, odds: NDArray[np.float64], rng: np.random.Generator) -> Rows:
        """A tree's sample: the classic bootstrap, or one row from each of equal slices of odds."""
        if self.growth.exhaustive:
            marks = np.sort(rng.random(len(rows)))
        else:
            count = int(np.ceil(_SAMPLED * len(rows)))
            marks = (np.arange(count) + rng.random(count)) / count
        ends = np.cumsum(odds)
        return rows[np.searchsorted(ends, marks * ends[-1])]


def _as_trees(tree: Tree, columns: NDArray[np.uint16], group: int, votes: int) -> Trees:
    return Trees(
        roots=np.zeros(1, np.int32),
        classes=np.full(1, group, np.int32),
        columns=columns[tree.places],
        thresholds=tree.thresholds,
        children=tree.children,
        votes=tree.votes * votes,
    )
