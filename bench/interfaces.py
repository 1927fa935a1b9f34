"""Cycles an answer, back to back, through the SoC's firmware, as raw floats, and through the core.

python bench/interfaces.py DATA_FOLDER
"""

import os
from typing import Any

import cocotb
import numpy as np
import workloads
from cocotb.simtime import get_sim_time
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import woodlot
from woodlot.device.translator import Translator
from woodlot.export import load_words
from woodlot.features.ranks import Ranks
from woodlot_hw.core import Core
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.format.image import Section
from woodlot_hw.sim import streams
from woodlot_hw.sim.bench import run_bench

ROWS = 200
FLOAT_ROWS = 10
#: By data set, forests whose rank tables are too long, or too many, for the firmware's RAM.
MANY_EDGES = {
    "california_housing": RandomForestRegressor(12, random_state=0),
    "madelon": RandomForestClassifier(40, random_state=0),
}


def packet(values: Any, bits: int) -> list[int]:
    *body, last = map(int, values)
    return [*body, last | 1 << bits]


@cocotb.test()
async def samples_back_to_back(dut: Any) -> None:
    path = os.environ["JOB"]
    job = np.load(path)
    await streams.start(dut)
    await streams.send(dut, "model", packet(job["words"], 64))
    beats = [beat for codes in job["codes"] for beat in packet(codes, 16)]
    cocotb.start_soon(streams.send(dut, "samples", beats))
    await streams.receive(dut, "answers", 1)
    started = get_sim_time("ns")
    await streams.receive(dut, "answers", ROWS - 1)
    np.savez(path, interval=(get_sim_time("ns") - started) / streams.PERIOD_NS / (ROWS - 1))


def through_the_core(image: woodlot.Image, X: Any) -> float:
    path = (workloads.OUTPUT / "core.npz").resolve()
    np.savez(path, words=load_words(image), codes=Translator(image).codes(X))
    core = Core(EngineConfig(lane_words=2048, columns=256, aligners=0))
    run_bench(core, "interfaces", environment={"JOB": str(path)})
    return float(np.load(path)["interval"])


def as_floats(device: Any, X: Any) -> str:
    """The first row after a load also waits for the firmware to build its index."""
    cycles = []
    for rows in (X[:1], X[:FLOAT_ROWS]):
        started = device.board.cycles
        device.predict_float32(rows)
        cycles.append((device.board.cycles - started) / len(rows))
    return f"float32 {cycles[1]:,.0f} (first row {cycles[0]:,.0f})"


def main() -> None:
    folder = workloads.data_folder(__doc__)
    with woodlot.connect("sim") as device:
        for make in (workloads.boosted, workloads.digits):
            _, image, X, _ = make(folder)
            device.load(image)
            codes, floats = device.interval(X[:ROWS]), as_floats(device, X)
            core = through_the_core(image, X[:ROWS])
            print(f"{make.__name__}: codes {codes:.0f}, {floats}, core {core:.0f}")
        for name, forest in MANY_EDGES.items():
            data = np.load(folder / f"{name}.npz")
            X, y = data["X"], data["y"]
            device.load(image := woodlot.compile(forest.fit(X[FLOAT_ROWS:], y[FLOAT_ROWS:])))
            ranks = Ranks.from_bytes(image.section(Section.RANKS))
            codes, floats = device.interval(X[:FLOAT_ROWS]), as_floats(device, X)
            shape = f"{len(ranks.tables)} features, {len(ranks.singles):,} edges"
            print(f"{name}, {shape}: codes {codes:,.0f}, {floats}")


if __name__ == "__main__":
    main()
