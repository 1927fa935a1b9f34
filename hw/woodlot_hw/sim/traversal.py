"""The cocotb bench of the traversal: a one-walker engine must read exactly the expected words."""

import json
import os
import random
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict

import cocotb
from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import Out
from cocotb.triggers import RisingEdge

from ..forest.config import EngineConfig
from ..forest.engine import Engine
from ..forest.ports import Answer, Options, Readings, Schedule, TableWord
from ..format.nodes import ADDRESS_BITS, LANES
from ..format.records import join, pick
from . import streams
from .bench import run_bench

CONFIG = EngineConfig(walkers=1, aligners=1)
_CASES = "WOODLOT_TRAVERSAL_CASES"
_STALL = 0.3
_PATIENCE = 1 << 26


class Sample(TypedDict):
    """A sample, and what the golden model does with it."""

    codes: list[int]
    schedule: int
    #: The lane and address of each word read.
    words: list[tuple[int, int]]
    label: int
    trees: int
    visits: int


class Case(TypedDict):
    """A model and its samples."""

    #: Section, index and word.
    load: list[tuple[int, int, int]]
    resident: int
    #: ``Section.NODES`` in hexadecimal.
    flash: str
    samples: list[Sample]


def check_traversal(cases: Sequence[Case], waves: Path | None = None) -> None:
    """Run the bench; it raises at the first difference."""
    with TemporaryDirectory(prefix="woodlot-") as folder:
        path = Path(folder, "cases.json")
        path.write_text(json.dumps(cases))
        run_bench(_Watched(), __name__, environment={_CASES: str(path)}, waves=waves)


class _Watched(wiring.Component):
    """An engine, with the word that its one walker is reading brought out."""

    def __init__(self) -> None:
        self._engine = Engine(CONFIG)
        watched = {"reads": Out(1), "lane": Out(range(LANES)), "address": Out(ADDRESS_BITS)}
        super().__init__({**self._engine.signature.members, **watched})
        for name in self._engine.signature.members:
            setattr(self, name, getattr(self._engine, name))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.engine = self._engine
        (walker,) = self._engine.walkers
        m.d.comb += [
            self.reads.eq(walker.reads),
            self.lane.eq(walker.walk.lane),
            self.address.eq(walker.walk.address),
        ]
        return m


async def _serve_flash(dut: Any, flash: bytes) -> None:
    """Answer bursts after delays that vary, which no correct engine depends on."""
    chance, edge, address = random.Random(0), RisingEdge(dut.clk), None
    offered = False
    while True:
        await edge
        if address is not None and offered and dut.flash__data__ready.value:
            address, offered = address + 1, False
        if dut.flash__stop.value:
            address, offered = None, False
        if dut.flash__start.value:
            address, offered = int(dut.flash__address.value), False
        if address is not None and not offered and chance.random() >= _STALL:
            dut.flash__data__payload.value = flash[address] if address < len(flash) else 0xFF
            offered = True
        dut.flash__data__valid.value = offered


async def _watch(dut: Any, words: list[list[int]]) -> None:
    edge = RisingEdge(dut.clk)
    while True:
        await edge
        if dut.reads.value:
            words.append([int(dut.lane.value), int(dut.address.value)])


async def _rest(dut: Any) -> None:
    await RisingEdge(dut.clk)
    while not dut.idle.value:
        await RisingEdge(dut.clk)


@cocotb.test()
async def the_engine_reads_the_golden_models_words_in_order(dut: Any) -> None:
    await streams.start(dut)
    words: list[list[int]] = []
    cocotb.start_soon(_watch(dut, words))
    for number, case in enumerate(json.loads(Path(os.environ[_CASES]).read_text())):
        load = (join(TableWord, section=s, index=i, word=w) for s, i, w in case["load"])
        await streams.send(dut, "load", load)
        flash = cocotb.start_soon(_serve_flash(dut, bytes.fromhex(case["flash"])))
        for seed, sample in enumerate(case["samples"]):
            await _rest(dut)
            words.clear()
            schedule = Schedule(sample["schedule"])
            dut.options.value = join(
                Options, schedule=schedule, serial=1, resident=case["resident"]
            )
            await streams.send(dut, "values", sample["codes"], stall=_STALL, seed=seed)
            (answer,) = await streams.receive(
                dut, "answers", 1, stall=_STALL, seed=seed, patience=_PATIENCE
            )
            where = f"model {number}, sample {seed}, {schedule.name}"
            assert words == sample["words"], f"{where}: the words differ"
            assert answer == join(Answer, label=sample["label"]), f"{where}: the answer differs"
            for name in ("trees", "visits"):
                counted = pick(Readings, name, int(dut.readings.value))
                assert counted == sample[name], f"{where}: {name} are miscounted"
        await _rest(dut)
        flash.cancel()
