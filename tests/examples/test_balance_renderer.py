import re
import runpy
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/balance_renderer.py"


def test_predicted_cuts_halve_the_imbalance_of_equal_strips(capsys):
    runpy.run_path(str(EXAMPLE))["main"](frames=30)
    lines = capsys.readouterr().out.splitlines()[1:4]
    equal, _, predicted = (float(re.search(r"([\d.]+)%", line)[1]) for line in lines)
    assert predicted < equal / 2
