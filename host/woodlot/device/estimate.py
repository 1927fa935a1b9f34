"""How many cycles an image will take, worked out without running it."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.align.features import source_latency
from woodlot_hw.align.timing import fill_cycles
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.dealer import Dealer
from woodlot_hw.forest.walker import lap_cycles
from woodlot_hw.format.gestures import Alignment
from woodlot_hw.format.image import Group, Section
from woodlot_hw.format.nodes import LANES
from woodlot_hw.format.records import pick, unpack

from ..image import Image
from ..image.paths import Paths

#: A word from flash in quad mode, with the flash clock at a quarter of the system's.
_WORD_CYCLES = 40
#: What a jump adds to that: the address, and the walker's decision before it. Usually, and at most.
_JUMP_CYCLES, _SLOWEST_JUMP = 66, 76
#: Waking a flash that has left continuous mode, once a sample.
_WAKING = 48
#: From reading the ledgers to the root of a tree that they call for, less the pass itself.
_FEEDBACK = 24
#: From an order for a hand of trees to the judge's knowing that the walkers have it.
_DEALING = Dealer.LATENCY + 4
#: Dealing the first trees, which the input hides if it lasts as long; adding up after the last.
_OPENING, _CLOSING = 13, 10
#: The firmware's time to start a method's pass and end it, and to take each of its sums.
_PASS, _PASS_OUTPUT = 1500, 100
#: The CPU's times are measured, not derived, so a method's worst case has a tenth added.
_METHOD_MARGIN = 10


@dataclass(frozen=True)
class Estimate:
    """Cycles from the last input value to the answer."""

    #: The mean for samples like the training data, if every tree is walked. When only the label is
    #: wanted, trees are skipped: that saves little on chip, and most of the time from flash.
    expected: int
    #: No sample takes longer, under any schedule.
    worst: int


def estimate(image: Image, config: EngineConfig | None = None, placement: str = "auto") -> Estimate:
    """The cycles on an engine (by default the Nexys4's) with one sample in flight."""
    config = config or EngineConfig()
    once = _every_tree_once(image, config, placement)
    return _with_method(image, config, once) if image.has_method else once


def _with_method(image: Image, config: EngineConfig, once: Estimate) -> Estimate:
    """The firmware's time, and that of passes which walk some trees more than once."""
    from .methods import twin_of  # Only methods need Numba, which is slow to load.

    cost = twin_of(image, 0).cost()
    depth = int(_longest_walks(image, config.lane_words)[0].max(initial=0))
    descent = lap_cycles(source_latency(config)) * depth
    handover = _PASS + image.outline.inputs + _PASS_OUTPUT * image.outline.outputs
    walks = sum(map(len, cost.passes)) / max(image.trees, 1)
    most_walks = max(Counter(cost.passes).values(), default=0)
    expected = cost.expected + len(cost.passes) * (handover + descent // 2) + walks * once.expected
    worst = cost.worst + len(cost.passes) * (handover + 2 * descent) + most_walks * once.worst
    return Estimate(expected=round(expected), worst=worst + worst // _METHOD_MARGIN)


def _every_tree_once(image: Image, config: EngineConfig, placement: str) -> Estimate:
    serial = placement == "flash"
    resident = image.directory_words if serial else config.lane_words
    lap = lap_cycles(source_latency(config))
    feedback = _FEEDBACK + image.outline.outputs
    fill = 0
    if image.outline.aligned:
        shape = unpack(Alignment, image.section(Section.ALIGNMENT))
        fill = fill_cycles(config, shape.channels, shape.frames, shape.templates, shape.band)

    depths, flash_cycles = _longest_walks(image, resident)
    profile = image.about.get("profile", {})
    # The profile of the greatest depth that this engine reaches; more on chip is never slower.
    _, words, jumps = max(row for row in profile.get("flash", [[0, 0, 0]]) if row[0] <= resident)
    from_flash = words * _WORD_CYCLES + jumps * _JUMP_CYCLES if flash_cycles.any() else 0
    if serial:
        # The paper's rounds take a second pass at the end of each round.
        worst = 2 * feedback * (image.trees + 1) + lap * image.trees
        expected = from_flash + (feedback + lap) * image.trees
    else:
        hands = _hands(image, config.walkers)
        # While any walker's ring is full, some hand of trees gains a level almost every cycle.
        full = sum(int(depths[hand].max()) + 1 for hand in hands) * (lap + 1) // lap
        # While none is, a hand is dealt within one pass over the outputs. An earlier hand that is
        # still on its way can cut that pass short, but only once.
        outputs = image.outline.outputs
        hungry = len(hands) * (outputs + min(outputs, _DEALING))
        # After the last hand, each level takes a lap.
        worst = full + hungry + 2 * feedback + (lap + 1) * int(depths.max(initial=0) + 1)
        reads = np.reshape(profile.get("lane_reads", np.zeros(LANES)), (-1, config.walkers)).sum(0)
        tail = lap * (reads.sum() / max(image.trees, 1) + depths.max(initial=0)) / 2
        overhead = max(_OPENING - image.outline.inputs, 0) + _CLOSING + image.outline.outputs
        expected = overhead + max(reads.max() + lap + tail / 4, tail, from_flash)
    worst += int(flash_cycles.sum()) + _WAKING * bool(flash_cycles.any())
    return Estimate(expected=fill + min(round(expected), worst), worst=fill + worst)


def _hands(image: Image, walkers: int) -> list[slice]:
    """The runs of trees that are dealt to the walkers together."""
    groups = image.words(Section.GROUPS)
    firsts = pick(Group, "first", groups)
    return [
        slice(start, min(start + walkers, end))
        for first, end in zip(firsts, firsts + pick(Group, "count", groups), strict=True)
        for start in range(first, end, walkers)
    ]


def _longest_walks(image: Image, resident: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Per tree, the most laps that a walk makes on chip, and the most cycles it spends in flash."""
    paths = _paths(image)
    addresses = np.concatenate([np.arange(len(lane)) for lane in image.lanes])
    on_chip, lands_in_flash = addresses < resident, addresses + paths.steps >= resident
    # A burst reads on past one word, since that is quicker than a jump.
    reads_on = ~on_chip & (paths.steps <= 2)
    jumping = lands_in_flash * (_WORD_CYCLES + _SLOWEST_JUMP)
    cycles = np.where(reads_on, paths.steps * _WORD_CYCLES, jumping)
    return paths.longest(on_chip), paths.longest(cycles)


# ``woodlot info`` asks about one image for every board and placement.
_paths = lru_cache(maxsize=1)(Paths)
