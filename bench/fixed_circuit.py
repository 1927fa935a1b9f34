"""Compare with conifer, which turns a model into a circuit. Needs GHDL and the bench extra.

    python bench/fixed_circuit.py DATA_FOLDER

The boosted workload goes through conifer's VHDL back end at its default precision. GHDL simulates
it and translates it for Yosys, which synthesises it for the Artix-7.
"""

import json
import re
import subprocess
import time
from pathlib import Path

import conifer
import numpy as np
import workloads

import woodlot
from woodlot_hw.boards import BOARDS, yowasp
from woodlot_hw.boards.reports import synthesised_utilisation

ROWS = 500
#: The clock period of conifer's test bench.
PERIOD_NS = 5
BITS_PER_BYTE = 10


class FixedPoint:
    """``ap_fixed<18,8>``, which truncates. conifer's own converter needs Xilinx's C++ headers."""

    width, integer_bits, fractional_bits = 18, 8, 10

    def __init__(self, precision: str) -> None:
        assert precision == "ap_fixed<18,8>"

    def to_int(self, value: float) -> int:
        return int(np.floor(value * 2**self.fractional_bits))

    def from_int(self, code: int) -> float:
        return code / 2**self.fractional_bits


def latency(folder: Path) -> int:
    """The bench ends one edge after the last answer; it offers its first row at the first edge."""
    (ended,) = re.findall(r"finished @(\d+)ps", (folder / "ghdl.log").read_text())
    return int(int(ended) / 1000 / PERIOD_NS) - ROWS - 1


def synthesise(folder: Path) -> int:
    """The circuit's LUTs."""
    command = ["ghdl", "--synth", "--std=08", "--work=BDT", "--out=verilog", "BDTTop"]
    verilog = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    # conifer pads odd adder stages with inputs that only an initial value holds at zero.
    (folder / "top.v").write_text(re.sub(r"(\d+)'bZ+", r"\1'b0", verilog))
    script = (
        "read_verilog top.v; synth_xilinx -family xc7 -flatten -abc9 -top BDTTop;"
        " tee -o cells.json stat -json"
    )
    yowasp.run("synthesise conifer's circuit", "yosys", "-qq", "-p", script, folder=folder)
    return synthesised_utilisation(folder).luts


def main() -> None:
    model, image, X, _ = workloads.boosted(workloads.data_folder(__doc__))
    folder, board = workloads.OUTPUT / "conifer", BOARDS["nexys4"]
    conifer.backends.vhdl.writer.FixedPointConverter = FixedPoint
    config = conifer.backends.vhdl.auto_config() | {"OutputDir": str(folder)}
    circuit = conifer.converters.convert_from_sklearn(model, config)
    circuit.compile()
    labels = circuit.decision_function(X[:ROWS]).ravel() > 0

    started = time.perf_counter()
    luts = synthesise(folder)
    synthesis_seconds, started = time.perf_counter() - started, time.perf_counter()
    woodlot.compile(model)
    figures = {
        "latency_cycles": latency(folder),
        "differing": int(np.sum(labels != model.predict(X[:ROWS]))),
        "luts": luts,
        "decision_nodes": image.decision_nodes,
        "decision_nodes_if_it_filled_the_chip": image.decision_nodes
        * board.fpga.capacity.luts
        // luts,
        "synthesis_seconds": synthesis_seconds,
        "woodlot_compile_seconds": time.perf_counter() - started,
        "woodlot_line_seconds": len(bytes(image)) * BITS_PER_BYTE / board.config.baud,
    }
    text = json.dumps(figures, indent=2)
    (workloads.OUTPUT / "fixed_circuit.json").write_text(text)
    print(text)


if __name__ == "__main__":
    main()
