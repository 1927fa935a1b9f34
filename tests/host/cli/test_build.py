import json

import pytest

from woodlot.cli import build, main
from woodlot_hw.boards.board import Utilisation
from woodlot_hw.boards.platform import Outcome

USED = Utilisation(luts=31_700, flip_flops=9, block_rams=13.5, dsps=0)


def both_reports(monkeypatch, capsys, board, outcome):
    monkeypatch.setattr(build, "build", lambda board, folder, **options: outcome(folder))
    assert main(["build", board]) == 0
    text = capsys.readouterr().out
    assert main(["build", board, "--json"]) == 0
    return text, json.loads(capsys.readouterr().out)


def test_a_build_without_tools_says_that_no_bitstream_was_made(monkeypatch, capsys):
    outcome = Outcome(toolchain="none", utilisation=USED, logic_path_ns=4.5)
    text, figures = both_reports(monkeypatch, capsys, "nexys4", lambda folder: outcome)
    assert "none was made" in text and "sh build/nexys4/build.sh" in text
    assert "31,700 of 63,400 (50%)" in text and "13.5 of 135 (10%)" in text
    assert (figures["bitstream"], figures["fmax_mhz"], figures["luts"]) == (None, None, 31_700)


def test_a_routed_build_gives_its_bitstream_and_clock(monkeypatch, capsys):
    def routed(folder):
        return Outcome(toolchain="open", utilisation=USED, bitstream=folder / "a.bit", fmax_mhz=70)

    text, figures = both_reports(monkeypatch, capsys, "ulx3s", routed)
    assert "woodlot flash ulx3s" in text
    assert (figures["bitstream"], figures["fmax_mhz"]) == ("build/ulx3s/a.bit", 70)


def test_an_unknown_board_lists_the_known_ones(capsys):
    with pytest.raises(SystemExit):
        main(["build", "nexys5"])
    assert "nexys4ddr" in capsys.readouterr().err
