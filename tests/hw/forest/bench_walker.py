"""One walker, fed by a feature source written here, against a plain walk of the same trees."""

import random
from collections import deque
from dataclasses import replace

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles, RisingEdge
from forests import STYLES, image_of, plain_scores, random_codes, random_forest

from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.messages import Credit, Order, Start
from woodlot_hw.forest.ports import TableWord
from woodlot_hw.format.nodes import MISSING, PlainColumn
from woodlot_hw.format.records import join, pick
from woodlot_hw.sim import streams

CONFIG = EngineConfig(walkers=1, lane_words=256, aligners=0, flash=False)
SOURCE_LATENCY = 4


async def answer_queries(dut, samples):
    # An answer written after an edge is seen at the next, which makes up the last cycle.
    answers = deque([0] * (SOURCE_LATENCY - 1))
    while True:
        await RisingEdge(dut.clk)
        column, sample = int(dut.query__column.value), samples[int(dut.query__slot.value)]
        code = sample[pick(PlainColumn, "index", column) % len(sample)]
        left = code <= int(dut.query__threshold.value)
        answers.append(pick(PlainColumn, "missing_left", column) if code == MISSING else int(left))
        dut.query__left.value = answers.popleft()


async def load(dut, image):
    for section, index, word in image.table_words(CONFIG.lane_words):
        await streams.send(dut, "load", [join(TableWord, section=section, index=index)])
        dut.load_word.value = word
    dut.resident.value, dut.unit.value = CONFIG.lane_words, 1 << image.outline.unit_shift
    await ClockCycles(dut.clk, 2)


async def walk(dut, trees, outputs, chance):
    """Start each (slot, tree) at a random moment. Returns scores, cycles and words read."""
    scores, waiting, under_way = np.zeros((4, outputs), np.int64), list(trees), 0
    cycles = reads = 0
    while waiting or under_way:
        dut.start.value = 0
        if waiting and under_way < 32 and chance.random() < 0.9:
            slot, tree = waiting.pop()
            dut.start.value = join(Start, order=join(Order, valid=1, slot=slot), tree=tree)
            under_way += 1
        await RisingEdge(dut.clk)
        credit = int(dut.credit.value)
        if pick(Credit, "adds", credit):
            slot, output, value = (pick(Credit, f, credit) for f in ("slot", "output", "value"))
            scores[slot, output] += value
        under_way -= int(dut.leaves.value)
        cycles, reads = cycles + 1, reads + int(dut.reads.value)
        assert not dut.fault.value and cycles < 10_000
    dut.start.value = 0
    return scores, cycles, reads


@cocotb.test()
@cocotb.parametrize(style=STYLES, seed=range(3))
async def interleaved_walks_credit_the_leaves_of_a_plain_walk(dut, style, seed):
    forest = random_forest(seed, style=style, outputs=4, trees=40, depth=4)
    forest = replace(forest, biases=np.zeros(4, np.int64))
    samples = random_codes(seed, 4, forest.inputs)
    await streams.start(dut)
    cocotb.start_soon(answer_queries(dut, samples))
    await load(dut, image_of(forest))
    chance, trees = random.Random(seed), [(slot, t) for slot in range(4) for t in range(40)]
    chance.shuffle(trees)

    dut.live.value = 0b1111
    scores, cycles, reads = await walk(dut, trees, 4, chance)
    assert np.array_equal(scores, plain_scores(forest, samples))
    assert cycles - reads < 80, "the ring should read a word in every cycle until it drains"

    dut.live.value = 0b0101
    scores, _, _ = await walk(dut, trees, 4, chance)
    assert np.array_equal(scores, plain_scores(forest, samples) * [[1], [0], [1], [0]])
