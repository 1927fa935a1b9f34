"""The exported core against cocotbext-axi's models of AXI4-Stream."""

import logging
import random

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource
from forests import STYLES, image_of, plain_scores, random_codes, random_forest

from woodlot.export import load_words

NO_LABEL = 2**64 - 1
INPUTS = 6
TIMEOUT = {"timeout_time": 2, "timeout_unit": "ms"}


class Ports:
    def __init__(self, dut, stall):
        self.dut = dut

        def attach(kind, prefix):
            logging.getLogger(f"cocotb.top.{prefix}").setLevel(logging.WARNING)
            bus = AxiStreamBus.from_prefix(dut, prefix)
            port = kind(bus, dut.aclk, dut.aresetn, reset_active_level=False, byte_lanes=1)
            if stall:
                chance = random.Random(prefix)
                port.set_pause_generator(iter(lambda: chance.random() < stall, None))
            return port

        self.model = attach(AxiStreamSource, "s_axis_model")
        self.samples = attach(AxiStreamSource, "s_axis_sample")
        self.answers = attach(AxiStreamSink, "m_axis_answer")

    async def reset(self):
        self.dut.aresetn.value = 0
        await ClockCycles(self.dut.aclk, 2)
        self.dut.aresetn.value = 1

    async def load(self, words):
        """Send a model, and say whether the core accepts it."""
        await self.model.send(words.tolist())
        await self.model.wait()
        await ClockCycles(self.dut.aclk, 100)
        return bool(self.dut.loaded.value)

    def send(self, rows):
        for row in rows:
            self.samples.send_nowait(row.tolist())

    async def receive(self, count):
        return [list((await self.answers.recv()).tdata) for _ in range(count)]


async def start(dut, stall=0.0):
    dut.want_scores.value = dut.aresetn.value = 0
    Clock(dut.aclk, 10, "ns", impl="gpi").start(start_high=False)
    ports = Ports(dut, stall)
    await ports.reset()
    return ports


def case(seed, samples=8, **shape):
    """A model's load, some samples, and their packets with scores."""
    forest = random_forest(seed, **{"inputs": INPUTS, "depth": 3} | shape)
    codes = random_codes(seed, samples, forest.inputs)
    packets = [[int(row.argmax()), *row.tolist()] for row in plain_scores(forest, codes)]
    return load_words(image_of(forest)), codes, packets


def labels(packets):
    return [packet[:1] for packet in packets]


@cocotb.test(**TIMEOUT)
@cocotb.parametrize(stall=[0.0, 0.6])
async def one_model_after_another_gives_its_labels_and_scores(dut, stall):
    ports = await start(dut, stall)
    for seed, style in enumerate(STYLES):
        words, codes, packets = case(seed, style=style, inputs=(1, INPUTS, 40)[seed])
        assert await ports.load(words)
        for want_scores in (0, 1):
            dut.want_scores.value = want_scores
            ports.send(codes)
            assert await ports.receive(len(codes)) == (packets if want_scores else labels(packets))


@cocotb.test(**TIMEOUT)
async def a_sample_of_the_wrong_length_has_no_label_and_disturbs_no_other(dut):
    ports = await start(dut, 0.2)
    words, codes, packets = case(3, samples=12, style="boosted")
    await ports.load(words)
    lengths = [INPUTS, 1, INPUTS, 5, 7, INPUTS, 200, INPUTS, 12, 1, INPUTS, INPUTS]
    ports.send(np.resize(row, length) for row, length in zip(codes, lengths, strict=True))
    assert await ports.receive(len(codes)) == [
        label if length == INPUTS else [NO_LABEL]
        for label, length in zip(labels(packets), lengths, strict=True)
    ]


@cocotb.test(**TIMEOUT)
async def samples_wait_while_the_model_is_absent_too_large_or_cut_short(dut):
    ports = await start(dut)
    words, codes, packets = case(4)
    ports.send(codes)
    for bad in (
        words[:-1],
        words[1:],
        case(5, inputs=65)[0],
        case(5, outputs=17)[0],
        case(5, trees=1, depth=8, stop=0, style="boosted")[0],
    ):
        assert not await ports.load(bad)
        assert ports.answers.empty()
    await ports.load(words)
    assert await ports.receive(len(codes)) == labels(packets)


@cocotb.test(**TIMEOUT)
async def samples_taken_before_a_new_model_or_option_are_answered_as_before(dut):
    ports = await start(dut)
    old_words, codes, old = case(6, samples=3, style="boosted")
    new_words, new_codes, new = case(7, style="soft")
    await ports.load(old_words)
    ports.answers.pause = True
    ports.send(codes)
    await ports.samples.wait()
    dut.want_scores.value = 1
    await ports.model.send(new_words.tolist())
    await ClockCycles(dut.aclk, 5)
    ports.send(new_codes)
    await ClockCycles(dut.aclk, 300)
    ports.answers.pause = False
    assert await ports.receive(len(old) + len(new)) == labels(old) + new


@cocotb.test(**TIMEOUT)
async def a_reset_in_mid_sample_leaves_nothing_behind(dut):
    ports = await start(dut)
    words, codes, packets = case(8, style="soft")
    await ports.load(words)
    ports.send(codes[:3])
    await ClockCycles(dut.aclk, 2 * INPUTS + 3)
    ports.samples.clear()
    await ports.reset()
    assert not dut.loaded.value
    await ports.load(words)
    ports.send(codes)
    assert await ports.receive(len(codes)) == labels(packets)
