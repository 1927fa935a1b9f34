"""cocotb tests of the feature side against the host's functions. The engine has two walkers."""

import os
from collections import deque
from dataclasses import replace

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles, RisingEdge
from hw.align.cases import CORNERS, random_aligner, random_recording, random_shape, table_words

from woodlot.features.views import column_value, prepare
from woodlot_hw.align.features import source_latency
from woodlot_hw.align.timing import NOTICE, fill_cycles
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.ports import TableWord
from woodlot_hw.format.gestures import GestureColumn, Summary, View
from woodlot_hw.format.image import Outline, Section
from woodlot_hw.format.nodes import MISSING, PlainColumn
from woodlot_hw.format.records import join
from woodlot_hw.sim.streams import send, start

CONFIG = EngineConfig(
    aligners=int(os.environ["ALIGNERS"]), columns=int(os.environ["FEATURE_COLUMNS"])
)
LATENCY = source_latency(CONFIG)


async def load(dut, rng, words):
    assert dut.idle.value
    words = [join(TableWord, section=s, index=i, word=w) for s, i, w in words]
    noise = [
        join(TableWord, section=section, index=n, word=int(rng.integers(1 << 40)))
        for section in (Section.NODES, Section.BIASES)
        for n in range(4)
    ]
    await send(dut, "load", rng.permutation(np.array(words + noise, np.uint64)))


async def ask(dut, questions):
    """Ask about a (slot, group, column, value) in each cycle.

    One walker compares with the value and the other with one less, which pins it exactly.
    """
    edge, due = RisingEdge(dut.clk), deque([None] * LATENCY)
    ports = [
        [dut[f"queries__{n}__{name}"] for name in ("slot", "group", "column", "threshold", "left")]
        for n in range(2)
    ]
    for question in [*questions, *[None] * LATENCY]:
        expected = None
        if question:
            *asked, value = question
            thresholds = [min(max(value - n, 0), 0xFFFF) for n in range(2)]
            expected = question, [value <= threshold for threshold in thresholds]
            for port, threshold in zip(ports, thresholds, strict=True):
                for signal, number in zip(port, [*asked, threshold], strict=False):
                    signal.value = number
        due.append(expected)
        await edge
        if expected := due.popleft():
            assert [bool(port[-1].value) for port in ports] == expected[1], expected[0]


def gesture_questions(rng, aligner, codes):
    """Questions on every span and summary, in lists that each end with the one written last."""
    aligned = prepare(codes[None], aligner)
    (frames, channels), templates = codes.shape, len(aligner.templates)

    def question(group, view, frame, channel):
        column = int(join(GestureColumn, view=view, frame=frame, channel=channel))
        return 0, int(group), column, int(column_value(aligned, 0, group, column))

    def summaries(summary, places):
        return [question(rng.integers(64), View.SUMMARY, summary, place) for place in places]

    spans = [
        question(template, view, frame, rng.integers(channels))
        for template in range(templates)
        for frame in range(frames)
        for view in rng.permutation([View.CENTRED, View.CHANGE, View.MEAN])[:2]
    ]
    costs = summaries(Summary.MEAN, range(channels, channels + templates))
    return [spans, costs, *(summaries(summary, range(channels)) for summary in Summary)]


async def check_recording(dut, rng, aligner, *, stall, first):
    """Send a recording, and ask about it as early as allowed, starting with list ``first``."""
    (templates, frames, _), channels = aligner.templates.shape, len(aligner.zeros)
    codes = random_recording(rng, frames, channels)
    lists = gesture_questions(rng, aligner, codes)
    lists.insert(0, lists.pop(first))

    dut.open.value = 1
    await send(dut, "values", codes.ravel(), stall=stall, seed=frames, patience=1)
    assert dut.last.value
    limit = fill_cycles(CONFIG, channels, frames, templates, aligner.band)
    edge, cycles = RisingEdge(dut.clk), 0
    while not dut.filled.value:
        await edge
        cycles += 1
        assert cycles <= limit
        assert not dut.idle.value and not dut.values__ready.value
    assert stall or cycles == limit
    dut.open.value = 0
    for _ in range(NOTICE - 1):
        assert not dut.readable.value
        await edge
        assert not dut.filled.value
    assert dut.readable.value
    await ask(dut, [question for questions in lists for question in reversed(questions)])
    assert dut.idle.value


async def check_rows(dut, rng, inputs, slots):
    """Fill every slot with no gap between samples, then refill each while asking about another."""
    await load(dut, rng, [(Section.OUTLINE, 0, join(Outline, inputs=inputs))])
    edge, held = RisingEdge(dut.clk), {}

    async def fill(slot, stall):
        held[slot] = rng.choice([0, MISSING - 1, MISSING, *rng.integers(1 << 16, size=9)], inputs)
        dut.open.value, dut.slot.value = 1, slot
        await send(dut, "values", held[slot], stall=stall, seed=slot, patience=1)
        assert dut.last.value
        dut.open.value = 0

    def questions(slot):
        for index, code in reversed(list(enumerate(held[slot].tolist()))):
            missing_left = int(rng.integers(2))
            column = join(PlainColumn, index=index, missing_left=missing_left)
            yield slot, 0, column, -1 if missing_left and code == MISSING else code

    async def filled_follows_last():
        last = False
        while True:
            await edge
            assert bool(dut.filled.value) == last
            assert dut.readable.value == (dut.last if CONFIG.aligners else dut.filled).value
            last = bool(dut.last.value)

    watch = cocotb.start_soon(filled_follows_last())
    dut.values__valid.value = 1
    await ClockCycles(dut.clk, 3)
    assert dut.idle.value and not dut.values__ready.value
    for slot in range(slots):
        await fill(slot, stall=0)
    if not CONFIG.aligners:
        await edge
    await ask(dut, questions(slots - 1))
    for slot in range(1, slots):
        filling = cocotb.start_soon(fill(slot, stall=0.2))
        await ask(dut, questions(slot - 1))
        await filling
        await ClockCycles(dut.clk, NOTICE)
    watch.cancel()


async def begin(dut):
    dut.load__valid.value = dut.values__valid.value = dut.open.value = dut.slot.value = 0
    await start(dut)
    return np.random.default_rng(CONFIG.aligners)


@cocotb.test()
async def plain_columns(dut):
    rng = await begin(dut)
    for inputs, slots in (1, 4), (2, 4), (7, 4), (CONFIG.columns, 1):
        await check_rows(dut, rng, inputs, slots)
    for slots in 2, 4:
        await check_rows(dut, rng, CONFIG.columns // slots, slots)


@cocotb.test()
async def recordings(dut):
    rng = await begin(dut)
    farthest = random_aligner(rng, channels=1, frames=32, templates=1, band=31)
    farthest.weights[:], farthest.offsets[:], farthest.templates[:] = 0, 0, 255
    farthest = replace(farthest, penalty=1023)
    await load(dut, rng, table_words(farthest))
    await check_recording(dut, rng, farthest, stall=0, first=1)

    for shape in [*CORNERS, *(random_shape(rng) for _ in range(int(os.environ["SHAPES"])))]:
        dut._log.info("channels, frames, templates, band: %s", shape)
        aligner = random_aligner(rng, *shape)
        await load(dut, rng, table_words(aligner))
        for first, stall in enumerate([0, rng.choice([0, 0.7]), 0]):
            await check_recording(dut, rng, aligner, stall=stall, first=first)
        if rng.random() < 0.2:
            await check_rows(dut, rng, int(rng.integers(1, 20)), 4)
            dut.slot.value = 0
