import runpy
from pathlib import Path

from woodlot.cli import record
from woodlot.device import link

EXAMPLE = Path(__file__).parents[2] / "examples/no_board.py"


def test_what_was_recorded_and_trained_is_recognised_live(capsys, monkeypatch):
    # On a busy machine the served board may stand still for longer than a real one ever does.
    monkeypatch.setattr(link, "ATTEMPTS", 1000)
    monkeypatch.setattr(record, "_SILENT_WAITS", 1000)
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    output = capsys.readouterr().out
    assert "12 from the accelerometer at 12.5 Hz" in output
    assert [line.split()[0] for line in output.splitlines()[-6:]] == ["ABD", "ER", "ROW"] * 2
