"""Branch and bound in the golden model: less work, never another answer."""

from dataclasses import replace

import numpy as np
import pytest
from forests import STYLES, image_of, plain_scores, random_codes, random_forest

from woodlot.device.interpreter import Interpreter
from woodlot_hw.forest.ports import Schedule


@pytest.mark.parametrize("schedule", Schedule)
@pytest.mark.parametrize("style", STYLES)
def test_every_schedule_gives_the_label_of_the_full_vote(style, schedule):
    skipped = 0
    for seed in range(12):
        forest = random_forest(seed, style=style, outputs=2 + seed % 5, trees=3 * seed, depth=3)
        codes = random_codes(seed, 40, forest.inputs)
        outcome = Interpreter(image_of(forest), 0).run(codes, schedule)
        assert np.array_equal(outcome.scores.argmax(1), plain_scores(forest, codes).argmax(1))
        skipped += np.sum(len(forest.roots) - outcome.trees)
    assert (skipped == 0) == (schedule == Schedule.ALL)


@pytest.mark.parametrize(
    ("winner", "schedule", "trees"),
    [
        # The paper: nothing can be dropped before round 26, which ends at 26 x 8 trees.
        (0, Schedule.ROUNDS, 208),
        (7, Schedule.ROUNDS, 208),
        # Class 0 wins ties, so 50 votes settle it; class 7 needs each rival to miss once.
        (0, Schedule.BEST_FIRST, 50),
        (7, Schedule.BEST_FIRST, 57),
    ],
)
def test_a_unanimous_vote_takes_the_trees_worked_out_by_hand(winner, schedule, trees):
    leaves = random_forest(0, outputs=8, trees=400, depth=0)
    votes = leaves.groups == winner
    forest = replace(
        leaves,
        term_starts=np.cumsum([0, *votes]),
        term_outputs=np.full(50, winner, np.uint8),
        term_values=np.ones(50, np.int64),
    )
    outcome = Interpreter(image_of(forest), 0).run(random_codes(0, 1, forest.inputs), schedule)
    assert (outcome.scores.argmax(), outcome.trees[0]) == (winner, trees)
