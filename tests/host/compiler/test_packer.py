"""The packed words, read back by the golden model, are the forest."""

from dataclasses import replace

import numpy as np
import pytest
from forests import STYLES, image_of, plain_scores, random_codes, random_forest

from woodlot import ModelError
from woodlot.compiler.forest import NO_CHILD
from woodlot.compiler.layout import HOT_WORDS
from woodlot.device.interpreter import Interpreter
from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.nodes import MAX_TREES


def full_vote(image, codes, resident=HOT_WORDS):
    golden = Interpreter(image, resident)
    outcome = golden.run(codes, Schedule.ALL)
    assert np.array_equal(golden.scores(codes), outcome.scores)
    return outcome


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(8))
def test_scores_equal_a_plain_walk(style, seed):
    forest = random_forest(seed, style=style, outputs=1 + seed, trees=seed * 5, depth=2 + seed)
    codes = random_codes(seed, 30, forest.inputs)
    assert np.array_equal(full_vote(image_of(forest), codes).scores, plain_scores(forest, codes))


@pytest.mark.parametrize("style", STYLES)
def test_lanes_too_long_for_the_chip_keep_their_scores(style):
    forest = random_forest(1, style=style, trees=2, depth=16, stop=0.02)
    image, codes = image_of(forest), random_codes(0, 300, forest.inputs)
    assert max(map(len, image.lanes)) > 2 * HOT_WORDS
    assert np.array_equal(full_vote(image, codes).scores, plain_scores(forest, codes))


@pytest.mark.parametrize("seed", range(6))
def test_every_leaf_of_a_tree_with_long_links_is_where_its_parent_says(seed):
    forest = random_forest(seed, style="boosted", trees=3, depth=11, stop=0.1, inputs=40)
    codes = random_codes(seed, 1500, forest.inputs)
    assert np.array_equal(full_vote(image_of(forest), codes).scores, plain_scores(forest, codes))


def test_a_model_that_nearly_fills_the_chip_is_spread_so_that_it_fits():
    image = image_of(random_forest(2, outputs=8, trees=400, depth=9, stop=0.14))
    assert 0.9 < len(image.nodes) / (16 * HOT_WORDS) < 0.99
    assert max(map(len, image.lanes)) <= HOT_WORDS


def test_the_hottest_nodes_come_first():
    image = image_of(random_forest(1, style="soft", trees=2, depth=16, stop=0.02))
    reads = {kept: words for kept, words, _ in image.about["profile"]["flash"]}
    assert max(map(len, image.lanes)) / 4 > HOT_WORDS
    assert reads[HOT_WORDS] < reads[0] / 4


def test_hard_votes_fold_into_their_parents():
    forest = random_forest(3, trees=40, depth=5, stop=0)
    image = image_of(forest)
    assert image.decision_nodes == np.sum(forest.children[:, 0] != NO_CHILD)
    # Unfolded, there would be a leaf for every split. Only twin votes of 1 leave one behind.
    assert len(image.nodes) < 1.2 * image.decision_nodes


def test_the_same_forest_gives_the_same_bytes():
    assert bytes(image_of(random_forest(5))) == bytes(image_of(random_forest(5)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"inputs": 4097}, "4,097 input columns; the limit is 4,096"),
        ({"biases": np.zeros(65, int)}, "65 classes or outputs; the limit is 64"),
        ({"roots": np.zeros(MAX_TREES + 1, np.int32)}, "32,769 trees; the limit is 32,768"),
        ({"biases": np.full(3, (1 << 40) - 1)}, "do not fit in 40 bits"),
    ],
)
def test_a_forest_over_a_limit_is_refused_by_name(change, message):
    with pytest.raises(ModelError, match=message):
        image_of(replace(random_forest(0), **change))


def test_a_trees_reach_is_rounded_up_to_cover_its_greatest_leaf():
    forest = random_forest(0, style="boosted", trees=40, depth=0)
    reaches = Interpreter(image_of(forest), 0).program.reaches
    assert np.all(np.sort(reaches)[-len(forest.term_values) :] >= np.sort(forest.term_values))
