import runpy
from pathlib import Path

from sklearn.datasets import load_iris

EXAMPLE = Path(__file__).parents[2] / "examples/core_in_amaranth.py"


def test_the_sorter_names_the_species_of_each_flower(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    iris = load_iris()
    named = [line.split()[-1] for line in capsys.readouterr().out.splitlines()]
    assert named == list(iris.target_names[iris.target[::30]])
