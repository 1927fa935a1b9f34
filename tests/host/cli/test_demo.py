import json

from woodlot.cli import main


def test_the_demo_recognises_unseen_people_on_the_simulated_soc(capsys):
    assert main(["demo", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["mismatches"] == 0
    # An unaligned forest of the same size, and MiniRocket, both get 88%.
    assert figures["accuracy"] > 0.88
    assert figures["mean_cycles"] < 1000
    assert figures["mean_trees_from_flash"] < figures["trees"] / 2
