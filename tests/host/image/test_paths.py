"""The longest way through a tree."""

from itertools import product

import numpy as np
import pytest
from forests import STYLES, image_of, random_forest

from woodlot.device.interpreter import Interpreter
from woodlot.image.paths import Paths
from woodlot_hw.forest.ports import Schedule


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(4))
def test_it_is_the_longest_that_any_sample_takes(style, seed):
    # With a column of its own for each split, some sample takes every way.
    columns = iter(range(7))
    forest = random_forest(
        seed, style=style, trees=1, depth=3, inputs=7, columns=lambda _: (next(columns), 0)
    )
    image = image_of(forest)
    golden, samples = Interpreter(image, 0), np.array(list(product([0, 1], repeat=7)), np.uint16)
    most_words = max(len(golden.trace(sample, Schedule.ALL)) for sample in samples)
    # A trace leaves out the directory entry, so it has a word for each step.
    assert Paths(image).longest(1).tolist() == [most_words]
