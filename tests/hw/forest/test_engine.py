"""The whole engine, with many trees and samples in flight, against the plain full vote."""

import functools
from dataclasses import replace

import numpy as np
import pytest
from forests import STYLES, image_of, plain_scores, random_codes, random_forest
from hypothesis import given, settings
from hypothesis import strategies as st
from imported import CLASSIFIERS, FAMILIES, REGRESSORS, TAKE_NAN, table

import woodlot
from woodlot.device.estimate import estimate
from woodlot.device.interpreter import Interpreter
from woodlot.device.translator import Translator
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.ports import LANE_SHIFT, Schedule
from woodlot_hw.format.image import Group, Section
from woodlot_hw.format.nodes import ADDRESS_BITS, Jump, Kind, Leaf
from woodlot_hw.format.records import join, pack
from woodlot_hw.sim.engine import EngineSimulator

CONFIG = EngineConfig(walkers=4, lane_words=256, columns=64, aligners=0)


@functools.cache
def simulator():
    return EngineSimulator(CONFIG, "-O0")


def loaded(image, resident=CONFIG.lane_words):
    simulator().load(image.table_words(resident), image.section(Section.NODES))
    return functools.partial(simulator().run, resident=resident)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("outputs", "trees", "inputs", "on_chip"),
    [
        (1, 3, 1, 200),
        (2, 0, 2, 200),
        (2, 150, 16, 200),
        (5, 40, 17, 12),
        (17, 30, 3, 0),
        (64, 200, 64, 100),
    ],
)
def test_overlapping_samples_get_the_full_votes_answers(style, outputs, trees, inputs, on_chip):
    forest = random_forest(trees, style=style, outputs=outputs, trees=trees, inputs=inputs, depth=4)
    image, codes = image_of(forest), random_codes(trees, 12, inputs)
    scores, run = plain_scores(forest, codes), loaded(image, image.directory_words + on_chip)
    for schedule in Schedule:
        for stall in (0, 60):
            result = run(codes, schedule=schedule, overlap=True, stall_percent=stall)
            assert np.array_equal(result.labels, scores.argmax(1))
            assert not result.faults.any()
    result = run(codes, schedule=Schedule.ALL, outputs=outputs, overlap=True, stall_percent=30)
    assert np.array_equal(result.scores, scores)


def test_the_meter_agrees_with_the_harness_clock():
    forest = random_forest(0, trees=30)
    result = loaded(image_of(forest))(random_codes(0, 1, forest.inputs), schedule=Schedule.ALL)
    (readings,) = result.readings
    assert readings["total_cycles"] == result.answered_at[0]
    assert readings["cycles"] == result.answered_at[0] - (forest.inputs - 1)
    assert (readings["trees"], readings["flash_bytes"]) == (30, 0)


@pytest.mark.parametrize("style", STYLES)
def test_trees_are_dealt_while_a_long_sample_arrives_but_wait_for_its_last_value(style):
    alone = random_forest(0, style=style, trees=20, inputs=1)
    forest, codes = replace(alone, inputs=40, columns=alone.columns + 39), random_codes(0, 8, 40)
    short = loaded(image_of(alone))(codes[:, -1:], schedule=Schedule.ALL)
    long = loaded(image_of(forest))(codes, schedule=Schedule.ALL, outputs=3)
    assert np.array_equal(long.scores, plain_scores(forest, codes))
    assert np.all(long.readings["cycles"] < short.readings["cycles"] - 5)
    assert np.array_equal(long.readings["visits"], short.readings["visits"])


def test_a_root_out_of_the_image_is_a_fault_even_before_the_sample_is_in():
    config = replace(CONFIG, walkers=1, flash=False)
    engine, forest = EngineSimulator(config, "-O0"), random_forest(0, trees=1, inputs=64)
    astray = join(Jump, kind=Kind.PLAIN, is_jump=1, offset=config.lane_words, reach=1)
    engine.load([*image_of(forest).table_words(100), (Section.NODES, 0, astray)], b"")
    assert engine.run(random_codes(0, 2, 64), schedule=Schedule.ALL, resident=100).faults.all()


def test_a_link_out_of_the_image_is_a_fault_and_the_next_model_runs():
    forest = random_forest(0, trees=5)
    image, codes = image_of(forest), random_codes(0, 3, forest.inputs)
    astray = join(Jump, kind=Kind.PLAIN, is_jump=1, offset=(1 << ADDRESS_BITS) - 1, reach=1)
    simulator().load([*image.table_words(100), (Section.NODES, 0, astray)], b"")
    assert simulator().run(codes, schedule=Schedule.ALL, resident=100).faults.all()
    result = loaded(image)(codes, schedule=Schedule.ALL, outputs=3)
    assert np.array_equal(result.scores, plain_scores(forest, codes))
    assert not result.faults.any()


def test_the_word_after_the_last_is_out_of_the_image():
    forest = random_forest(0, trees=16)
    image, codes = image_of(forest), random_codes(0, 1, forest.inputs)
    flash = image.section(Section.NODES) + pack(Leaf, kind=Kind.PLAIN)
    for beyond in (False, True):
        offset = len(image.lanes[-1]) - 2 + beyond
        jump = join(Jump, kind=Kind.PLAIN, is_jump=1, offset=offset)
        link = Section.NODES, 15 << LANE_SHIFT, jump
        simulator().load([*image.table_words(1), link], flash)
        assert simulator().run(codes, schedule=Schedule.ALL, resident=1).faults[0] == beyond


@pytest.mark.parametrize("seed", range(6))
def test_random_bits_in_place_of_nodes_cannot_hang_it(seed):
    rng = np.random.default_rng(seed)
    forest = random_forest(seed, style=STYLES[seed % 3], trees=20)
    image = image_of(forest)
    words = [
        (section, index, int(rng.integers(1 << 40)) if section == Section.NODES else word)
        for section, index, word in image.table_words(8)
    ]
    simulator().load(words, rng.bytes(len(image.section(Section.NODES))))
    for schedule in Schedule:
        codes = random_codes(seed, 4, forest.inputs)
        result = simulator().run(codes, schedule=schedule, serial=seed % 2, resident=8)
        assert np.all(result.labels < 3)


@pytest.mark.parametrize("seed", range(6))
def test_random_bounds_and_groups_cannot_hang_it(seed):
    rng = np.random.default_rng(seed)
    forest = random_forest(seed, style=STYLES[seed % 3], trees=20, inputs=16)
    image = image_of(forest)
    damage = []
    for output in range(3):
        group = join(Group, first=rng.choice([0, 5, 0xFFF0]), count=rng.integers(40))
        damage.append((Section.GROUPS, output, group))
        for section in (Section.BIASES, Section.CEILINGS):
            damage.append((section, output, rng.integers(1 << rng.choice([3, 40]))))
    simulator().load([*image.table_words(8), *damage], image.section(Section.NODES))
    for schedule in Schedule:
        for serial in (False, True):
            codes = random_codes(seed, 4, forest.inputs)
            result = simulator().run(
                codes, schedule=schedule, serial=serial, overlap=True, resident=8
            )
            assert np.all(result.labels < 3)


@pytest.mark.parametrize("seed", range(18))
def test_no_sample_takes_longer_than_the_stated_worst_case(seed):
    rng = np.random.default_rng(seed)
    forest = random_forest(
        seed,
        style=STYLES[seed % 3],
        outputs=rng.choice([1, 2, 9, 64]),
        trees=rng.choice([1, 7, 70]),
        depth=rng.choice([0, 3, 8]),
        # Full trees leave the bound the least slack.
        stop=rng.choice([0, 0, 0.3]),
    )
    image, codes = image_of(forest), random_codes(seed, 4, forest.inputs)
    for placement, resident in (("auto", CONFIG.lane_words), ("flash", image.directory_words)):
        run, worst = loaded(image, resident), estimate(image, CONFIG, placement).worst
        for schedule in Schedule:
            result = run(codes, schedule=schedule, serial=placement == "flash")
            assert result.readings["cycles"].max() <= worst


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=8)
@given(
    seed=st.integers(0, 2**16),
    classes=st.sampled_from([None, 2, 3, 9]),
    depth=st.sampled_from([1, 4, 12]),
    on_chip=st.sampled_from([0, 10, 200]),
    serial=st.booleans(),
)
def test_any_librarys_model_runs_as_on_the_golden_model(
    family, seed, classes, depth, on_chip, serial
):
    X, y = table(rows=90, classes=classes or 90, seed=seed)
    X[::7, 0] = np.nan if family in TAKE_NAN else 0
    model = (CLASSIFIERS if classes else REGRESSORS)[family](max_depth=depth, random_state=seed)
    image = woodlot.compile(model.fit(X, y))
    codes, resident = Translator(image).codes(X[:4]), image.directory_words + on_chip
    run, scores = loaded(image, resident), Interpreter(image, resident).scores(codes)
    full = run(codes, schedule=Schedule.ALL, outputs=scores.shape[1], serial=serial, overlap=True)
    assert np.array_equal(full.scores, scores)
    bounded = run(codes, schedule=Schedule.BEST_FIRST, serial=serial, overlap=True)
    assert np.array_equal(bounded.labels, scores.argmax(1))
