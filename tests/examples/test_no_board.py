import runpy
from pathlib import Path

from programs import wait_patiently

EXAMPLE = Path(__file__).parents[2] / "examples/no_board.py"


def test_what_was_recorded_and_trained_is_recognised_live(capsys, monkeypatch):
    wait_patiently(monkeypatch)
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    output = capsys.readouterr().out
    assert "12 from the accelerometer at 12.5 Hz" in output
    assert [line.split()[0] for line in output.splitlines()[-6:]] == ["ABD", "ER", "ROW"] * 2
