import json
import shlex
from pathlib import Path

import pytest
from forests import image_of, random_forest
from host.cli.mock_board import ECP5_85F, attach, xilinx_bitstream

from woodlot.cli import main
from woodlot.compiler.packer import pack
from woodlot_hw.format.image import Section

IMAGE = image_of(random_forest(0))
BITSTREAM = xilinx_bitstream("woodlot_nexys4;UserID=0XFFFFFFFF;COMPRESS=TRUE")


def padded_image(size):
    about = {"kind": "classifier", "labels": [0, 1, 2]}
    return pack(random_forest(0), about=about, sections={Section.RANKS: bytes(size)})


@pytest.fixture(autouse=True)
def built(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("build/nexys4").mkdir(parents=True)
    Path("build/nexys4/woodlot_nexys4.bit").write_bytes(BITSTREAM)
    IMAGE.save("my model.wlot")


def writes(board):
    return [line for line in (board / "log").read_text().splitlines() if "--write-flash" in line]


@pytest.mark.parametrize("state", ["", "continuous", "unlisted"])
def test_the_bitstream_and_the_model_land_in_their_places(state, monkeypatch, tmp_path, capsys):
    board = attach(monkeypatch, tmp_path / "board", state)
    assert main(["flash", "nexys4", "my model.wlot", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verified"]
    flash = (board / "flash").read_bytes()
    assert flash.startswith(BITSTREAM)
    assert flash[0x400000:].startswith(bytes(IMAGE))


@pytest.mark.parametrize(
    ("arguments", "file"), [([], ".bit"), (["my model.wlot", "--model-only"], ".wlot")]
)
def test_either_can_be_written_alone_and_the_board_restarts(arguments, file, monkeypatch, tmp_path):
    board = attach(monkeypatch, tmp_path / "board")
    assert main(["flash", "nexys4", *arguments]) == 0
    (write,) = writes(board)
    assert write.endswith(file) and "--skip-reset" not in write


def test_a_dry_run_prints_the_very_commands_and_runs_none(monkeypatch, tmp_path, capsys):
    board = attach(monkeypatch, tmp_path / "board")
    assert main(["flash", "nexys4", "my model.wlot", "--dry-run"]) == 0
    printed = [shlex.split(line) for line in capsys.readouterr().out.splitlines()]
    assert not (board / "log").read_text()
    assert printed[0][-1] == str(tmp_path / "my model.wlot")
    main(["flash", "nexys4", "my model.wlot"])
    assert [" ".join(command[1:]) for command in printed] == writes(board)


def test_a_dry_run_works_before_anything_is_built(capsys):
    assert main(["flash", "ulx3s", "--dry-run"]) == 0
    printed = capsys.readouterr()
    assert "--board ulx3s" in printed.out and "woodlot build ulx3s" in printed.err


def test_a_bitstream_from_the_open_flow_is_accepted():
    Path("open.bit").write_bytes(xilinx_bitstream("woodlot_nexys4.frames;Generator=xc7frames2bit"))
    assert main(["flash", "nexys4", "--bitstream", "open.bit", "--dry-run"]) == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (xilinx_bitstream("woodlot_nexys4ddr;UserID=0"), "not made by `woodlot build nexys4`"),
        (b"", "not made by"),
        (BITSTREAM[:-1], "truncated"),
        (BITSTREAM + bytes(1 << 22), "run into the model area"),
        (None, "run `woodlot build nexys4`"),
    ],
    ids=["other board", "empty", "truncated", "too long", "absent"],
)
def test_a_wrong_bitstream_never_reaches_the_board(content, message, monkeypatch, tmp_path, capsys):
    board = attach(monkeypatch, tmp_path / "board")
    if content is not None:
        Path("other.bit").write_bytes(content)
    assert main(["flash", "nexys4", "my model.wlot", "--bitstream", "other.bit"]) == 1
    assert message in capsys.readouterr().err
    assert not (board / "log").read_text()


@pytest.mark.parametrize(
    ("name", "size", "chip", "room"),
    [
        ("nexys4", 12 << 20, {}, "12,582,912"),
        ("ulx3s", 2 << 20, {"idcode": ECP5_85F, "flash_bytes": 4 << 20}, "1,572,864"),
    ],
)
def test_a_model_too_large_for_the_fitted_flash_is_refused(
    name, size, chip, room, monkeypatch, tmp_path, capsys
):
    board = attach(monkeypatch, tmp_path / "board", **chip)
    padded_image(size).save("large.wlot")
    assert main(["flash", name, "large.wlot", "--model-only"]) == 1
    assert f"bytes of flash and the device has {room}" in capsys.readouterr().err
    assert not writes(board)


def test_another_fpga_on_the_cable_is_left_alone(monkeypatch, tmp_path, capsys):
    board = attach(monkeypatch, tmp_path / "board", idcode="0x362d093")
    assert main(["flash", "nexys4"]) == 1
    assert "not the xc7a100t" in capsys.readouterr().err
    assert not writes(board)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("worn", "Verification failed at"),
        ("protected", "add --unprotect"),
        ("unplugged", "switch the board on"),
        ("forbidden", "99-openfpgaloader.rules"),
    ],
)
def test_a_failure_is_reported_even_if_the_programmer_exits_with_success(
    fault, message, monkeypatch, tmp_path, capsys
):
    attach(monkeypatch, tmp_path / "board", fault)
    assert main(["flash", "nexys4", "my model.wlot"]) == 1
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out


def test_protection_is_lifted_only_on_request(monkeypatch, tmp_path):
    attach(monkeypatch, tmp_path / "board", "protected")
    assert main(["flash", "nexys4", "my model.wlot", "--unprotect"]) == 0


def test_a_missing_programmer_is_named_with_how_to_install_it(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["flash", "nexys4"]) == 1
    assert "apt install openfpgaloader" in capsys.readouterr().err
