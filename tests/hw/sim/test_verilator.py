import shutil

import pytest

from woodlot_hw.errors import ToolError
from woodlot_hw.sim.verilator import find_verilator
from woodlot_hw.tools import run_tool


def test_its_compiler_runs_in_its_environment(tmp_path):
    verilator = find_verilator()
    (tmp_path / "three.cpp").write_text('#include <cstdio>\nint main() { printf("%d", 1 + 2); }')
    command = [*verilator.compiler, "three.cpp", "-o", "three"]
    run_tool("compile", command, folder=tmp_path, environment=verilator.environment)
    assert run_tool("run", [tmp_path / "three"]) == "3"


def test_a_cache_that_make_could_not_read_is_refused_before_the_download(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    monkeypatch.setenv("WOODLOT_CACHE", str(tmp_path / "my cache"))
    with pytest.raises(ToolError, match="set WOODLOT_CACHE"):
        find_verilator.__wrapped__()
