"""Outside programs for the tests: real ones from conda-forge, and stand-ins written in Python."""

import os
import subprocess
import sys
from contextlib import contextmanager

from woodlot.cli import record
from woodlot.device import link
from woodlot_hw.cache import cached
from woodlot_hw.tools import run_tool

_PACKAGES = ("iverilog>=12", "tk")


def real(name):
    """The path of ``tclsh``, ``iverilog`` or ``vvp``, which are installed on first use."""

    def install(prefix):
        command = [sys.executable, "-m", "woodlot_hw.sim.conda", prefix, *_PACKAGES]
        run_tool("install Icarus Verilog and Tcl", command)

    return cached("test-programs", _PACKAGES, install) / "bin" / name


def pretend(monkeypatch, folder, **scripts):
    """Put shell scripts, by program name, on the path ahead of any real programs."""
    folder.mkdir(exist_ok=True)
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def run_testbench(folder, *sources):
    """What an exported testbench prints under Icarus. Raises ``ToolError`` if it fails."""
    command = [real("iverilog"), "-g2012", "-s", "testbench", "-o", "testbench", "testbench.v"]
    run_tool("compile the testbench", [*command, *sources], folder=folder)
    return run_tool("pass the testbench", [real("vvp"), "-n", "testbench"], folder=folder)


@contextmanager
def served(*options):
    """The port of a `woodlot serve` that runs as long as the block does."""
    command = [sys.executable, "-m", "woodlot", "serve", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def wait_patiently(monkeypatch):
    """On a busy machine a served board may stand still for longer than a real one ever does."""
    monkeypatch.setattr(link, "ATTEMPTS", 1000)
    monkeypatch.setattr(record, "_SILENT_WAITS", 1000)
