"""With one walker, the RTL reads the very words that the golden model reads, in the same order."""

import pytest
from forests import STYLES, image_of, random_codes, random_forest

from woodlot.device.traversal import expected_traversal
from woodlot_hw.sim.bench import BenchError
from woodlot_hw.sim.traversal import CONFIG, check_traversal


def case(seed, style, on_chip):
    forest = random_forest(seed, style=style, outputs=1 + seed % 5, trees=5 * seed, depth=4)
    image = image_of(forest)
    resident = image.directory_words + on_chip
    return expected_traversal(image, random_codes(seed, 2, forest.inputs), resident)


def test_random_forests_on_chip_in_flash_and_in_both():
    placements = (CONFIG.lane_words // 2, 0, 6)
    check_traversal(
        [case(seed, style, placements[seed % 3]) for style in STYLES for seed in range(7)]
    )


def test_the_bench_notices_one_word_out_of_order():
    wrong = case(2, "hard", 100)
    wrong["samples"][-1]["words"].reverse()
    with pytest.raises(BenchError):
        check_traversal([wrong])
