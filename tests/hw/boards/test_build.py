import json
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from filelock import FileLock
from hw.boards.stand_in import StandIn
from programs import pretend, real

from woodlot_hw.boards import BOARDS, artix7, yowasp
from woodlot_hw.boards.board import Utilisation
from woodlot_hw.boards.build import build, platform_for
from woodlot_hw.boards.reports import synthesised_utilisation
from woodlot_hw.errors import Error, ToolError
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.soc.top import Soc

NEXYS4, ULX3S = BOARDS["nexys4"], BOARDS["ulx3s"]


def at(board, megahertz):
    return replace(board, config=replace(board.config, clock_hz=megahertz * 1_000_000))


def run_checks(folder):
    """Run a folder's synthesis script as far as its checks."""
    script = folder / "synthesise.ys"
    head, check, _ = script.read_text().partition("check -assert")
    assert check
    script.write_text(head + check)
    yowasp.run("pass the checks", "yosys", "-q", script.name, folder=folder)


def test_without_xilinx_tools_the_design_is_synthesised_and_timed_but_not_routed(tmp_path):
    outcome = build(NEXYS4, tmp_path, soc=StandIn(adders=4), toolchain="none")
    assert (outcome.bitstream, outcome.fmax_mhz) == (None, None)
    assert not list(tmp_path.glob("*.bit"))
    assert outcome.utilisation.block_rams == 1

    # Plain `sta` would stop at the first carry chain.
    path = (tmp_path / "logic_path.txt").read_text()
    assert "FDRE.C->Q" in path and path.count("CARRY4") >= 4
    assert outcome.logic_path_ns > 3

    top = json.loads((tmp_path / "netlist.json").read_bytes())["modules"][NEXYS4.design_name]
    (startup,) = (cell for cell in top["cells"].values() if cell["type"] == "STARTUPE2")
    assert startup["connections"]["USRCCLKO"] == top["netnames"]["soc.flash__sck"]["bits"]
    assert startup["connections"]["USRCCLKTS"] == ["0"]


def test_lut_memory_and_shift_registers_count_as_luts(tmp_path):
    # The LUTs that each primitive takes are in Xilinx's UG474.
    cells = {"LUT6": 1, "INV": 10, "SRL16E": 100, "RAM64X1D": 1000, "RAM32M": 10_000, "MUXF7": 5}
    cells |= {"RAMB36E1": 2, "RAMB18E1": 1, "FDRE": 3, "FDSE": 4, "DSP48E1": 6}
    (tmp_path / "cells.json").write_text(json.dumps({"design": {"num_cells_by_type": cells}}))
    assert synthesised_utilisation(tmp_path) == Utilisation(
        luts=42_111, flip_flops=7, block_rams=2.5, dsps=6
    )


def test_the_soc_has_no_latches_and_no_logic_loops(tmp_path):
    engine = EngineConfig(walkers=1, lane_words=16, outputs=8, aligners=1)
    platform_for(ULX3S).write_folder(Soc(replace(ULX3S.config, engine=engine)), tmp_path)
    run_checks(tmp_path)


@pytest.mark.parametrize("board", [NEXYS4, ULX3S], ids=lambda board: board.name)
@pytest.mark.parametrize(
    ("fault", "complaint"),
    [("always @* if (a[0]) y = a[1];", "latch"), ("always @* y = a[0] ^ (y & a[1]);", "loop")],
)
def test_a_latch_or_a_logic_loop_stops_the_build(board, fault, complaint, tmp_path):
    source = f"module extra(input [1:0] a, output reg y); {fault} endmodule"
    platform_for(board).write_folder(StandIn(extra=source), tmp_path)
    with pytest.raises(ToolError, match=complaint):
        run_checks(tmp_path)


def test_the_ulx3s_gets_a_routed_bitstream_that_only_it_accepts(tmp_path):
    outcome = build(ULX3S, tmp_path, soc=StandIn())
    assert outcome.fmax_mhz >= 65
    log = (tmp_path / "nextpnr.log").read_text()
    assert "Derived frequency constraint of 65.0 MHz" in log
    assert re.search(r"USRMCLK: +1/", log)

    bitstream = outcome.bitstream.read_bytes()
    platform_for(ULX3S).check_bitstream(bitstream)
    with pytest.raises(Error, match="truncated"):
        platform_for(ULX3S).check_bitstream(bitstream[:-100])
    for other in NEXYS4, replace(ULX3S, name="other"):
        with pytest.raises(Error, match=f"not made by `woodlot build {other.name}`"):
            platform_for(other).check_bitstream(bitstream)


def test_a_ulx3s_build_that_misses_its_clock_fails_and_leaves_no_bitstream(tmp_path):
    with pytest.raises(ToolError, match=r"FAIL at 400\.00 MHz"):
        build(at(ULX3S, 400), tmp_path, soc=StandIn())
    assert not list(tmp_path.glob("*.bit"))


@pytest.mark.parametrize(("board", "megahertz"), [(ULX3S, 67), (NEXYS4, 50)])
def test_a_clock_that_the_board_cannot_make_is_refused(board, megahertz):
    with pytest.raises(Error, match=r"cannot make exactly|oscillator's frequency"):
        platform_for(at(board, megahertz)).make_clock(None, None, None)


@pytest.fixture
def vivado(monkeypatch, tmp_path):
    script = Path(__file__).with_name("vivado.tcl")
    pretend(monkeypatch, tmp_path / "bin", vivado=f'exec "{real("tclsh")}" "{script}" "$@"')
    monkeypatch.setenv("SETUP_SLACK", "2.0")
    monkeypatch.setenv("HOLD_SLACK", "0.05")


@pytest.mark.parametrize("name", ["nexys4", "nexys4ddr", "arty-a7-100"])
def test_the_tcl_and_constraints_run_and_name_only_what_the_design_has(name, vivado, tmp_path):
    outcome = build(BOARDS[name], tmp_path, soc=StandIn())
    assert (outcome.toolchain, outcome.fmax_mhz) == ("vivado", 125)
    assert outcome.bitstream.read_text() == "routed\n"
    assert outcome.utilisation == Utilisation(luts=321, flip_flops=87, block_rams=1.5, dsps=0)


@pytest.mark.parametrize("check", ["SETUP", "HOLD"])
def test_a_vivado_build_that_misses_its_clock_fails(check, vivado, monkeypatch, tmp_path):
    monkeypatch.setenv(f"{check}_SLACK", "-0.01")
    with pytest.raises(ToolError, match=f"misses its clock: {check.lower()}"):
        build(NEXYS4, tmp_path, soc=StandIn())
    assert not list(tmp_path.glob("*.bit"))


def test_a_folder_builds_elsewhere_with_one_command(vivado, tmp_path):
    (tmp_path / "here").mkdir()
    platform_for(NEXYS4).write_folder(StandIn(), tmp_path / "here")
    elsewhere = (tmp_path / "here").rename(tmp_path / "else where")
    subprocess.run(["sh", elsewhere / "build.sh"], check=True)
    assert (elsewhere / "woodlot_nexys4.bit").exists()


@pytest.mark.parametrize("meets_clock", [True, False])
def test_the_open_flow_runs_its_tools_in_order_with_the_clock(meets_clock, monkeypatch, tmp_path):
    cells = json.dumps({"design": {"num_cells_by_type": {"LUT4": 9}}})
    route = f"""echo "$@" >routed.fasm; echo "Max frequency for clock 'c': 104.5 MHz" >nextpnr.log
                test -f cells.json && exit {int(not meets_clock)}"""
    programs = {
        "yosys": f"echo '{cells}' >cells.json",
        "nextpnr-xilinx": route,
        "fasm2frames": "cat routed.fasm",
        "xc7frames2bit": 'cp "$6" "$8"',
    }
    pretend(monkeypatch, tmp_path / "bin", **programs)
    # Amaranth asks this yosys for its version, from whatever folder it is in.
    monkeypatch.chdir(tmp_path / "bin")
    monkeypatch.setenv("CHIPDB", str(tmp_path))
    (tmp_path / "xc7a100tcsg324.bin").touch()
    if meets_clock:
        outcome = build(NEXYS4, tmp_path, soc=StandIn(), toolchain="open")
        assert (outcome.fmax_mhz, outcome.utilisation.luts) == (104.5, 9)
        assert "--freq 100.0 " in outcome.bitstream.read_text()
    else:
        with pytest.raises(ToolError):
            build(NEXYS4, tmp_path, soc=StandIn(), toolchain="open")
        assert not list(tmp_path.glob("*.bit"))


@pytest.mark.parametrize(
    ("board", "toolchain", "message"),
    [
        (NEXYS4, "vivado", "needs vivado on the path"),
        (NEXYS4, "open", "nextpnr-xilinx"),
        (NEXYS4, None, "the fpga extra"),
        (ULX3S, None, "the fpga extra"),
        (ULX3S, "vivado", "a Lattice board"),
    ],
)
def test_a_missing_tool_is_named_before_any_work(board, toolchain, message, monkeypatch, tmp_path):
    monkeypatch.setattr(artix7.shutil, "which", lambda name: None)
    monkeypatch.setattr(yowasp, "find_spec", lambda name: None)
    with pytest.raises(ToolError, match=message):
        build(board, tmp_path / "build", toolchain=toolchain)
    assert not (tmp_path / "build").exists()


def test_a_second_build_in_one_folder_is_refused(tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(Error, match="another build"):
        build(ULX3S, tmp_path)
