"""``woodlot info``."""

import subprocess
import sys

import released


def test_it_loads_none_of_the_slow_libraries():
    script = "import sys, woodlot.cli; woodlot.cli.main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "info", released.path("imported")]
    printed = subprocess.check_output(command, text=True)
    assert "fits, all on chip" in printed
    assert {"numba", "pandas", "scipy", "sklearn", "treelite"}.isdisjoint(printed.split())
