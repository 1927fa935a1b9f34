from programs import run_testbench
from sklearn.datasets import load_iris
from sklearn.ensemble import GradientBoostingClassifier

import woodlot
from woodlot.cli import main
from woodlot_hw.boards import yowasp
from woodlot_hw.core.axi import AxiCore
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.sim.bench import run_bench


def test_the_core_keeps_to_axi_stream_and_answers_exactly():
    config = EngineConfig(walkers=2, lane_words=64, columns=64, outputs=16, aligners=0)
    run_bench(AxiCore(config), "hw.core.bench_core")


def test_the_synthesised_gates_agree_with_the_golden_model(tmp_path):
    model = GradientBoostingClassifier(n_estimators=3, random_state=0)
    woodlot.compile(model.fit(*load_iris(return_X_y=True))).save(tmp_path / "m.wlot")
    main(["export", f"{tmp_path}/m.wlot", "--smallest", "--samples", "6", "-o", str(tmp_path)])

    # Yosys's model of block RAM has no behaviour.
    script = """read_verilog woodlot_core.v; write_file cells.v +/xilinx/cells_sim.v
        synth_xilinx -family xc7 -flatten -nobram -noiopad -noclkbuf -top woodlot_core
        splitnets; opt_clean -purge; write_verilog -noattr gates.v"""
    yowasp.run("synthesise", "yosys", "-q", "-p", script, folder=tmp_path)
    assert "CARRY4" in (tmp_path / "gates.v").read_text()
    assert "PASS: 6 samples" in run_testbench(tmp_path, "gates.v", "cells.v")
