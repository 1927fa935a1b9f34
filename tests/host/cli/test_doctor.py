import json
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest
from host.cli.mock_board import attach
from serial.tools.list_ports_common import ListPortInfo

from woodlot.cli import main
from woodlot.device import diagnosis, serial
from woodlot.device.identity import Identity
from woodlot.errors import DeviceError
from woodlot_hw.boards import yowasp
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.format.flash import FlashSettings, FlashStatus, ReadMode

HEALTHY = Identity(
    engine=EngineConfig(),
    clock_hz=100_000_000,
    flash_id=0x012018,
    flash_settings=FlashSettings.const({"mode": ReadMode.CONTINUOUS}).as_bits(),
    model_room=12 << 20,
    model_status=0,
    model_checksum=0xC0FFEE,
    model_length=1000,
)


@pytest.fixture
def desk(monkeypatch, tmp_path):
    """One board plugged in. Tests change its ``ports``, ``identity`` and what is ``forbidden``."""

    def bridge(number):
        (path := tmp_path / f"ttyUSB{number}").touch()
        port = ListPortInfo(str(path))
        port.vid, port.pid, port.serial_number = 0x0403, 0x6010, str(number)
        port.usb_device_path = tmp_path
        return port

    def open_device(port):
        if desk.identity is None:
            raise DeviceError(f"{port} does not answer")
        return nullcontext(SimpleNamespace(identify=lambda: desk.identity))

    def access(path, mode):
        return not any(word in path for word in desk.forbidden)

    desk = SimpleNamespace(ports=[bridge(0)], bridge=bridge, identity=HEALTHY, forbidden=[])
    (tmp_path / "busnum").write_text("1\n")
    (tmp_path / "devnum").write_text("7\n")
    for module in (diagnosis, serial):
        monkeypatch.setattr(module, "comports", lambda: desk.ports)
    monkeypatch.setattr(diagnosis, "SerialDevice", open_device)
    monkeypatch.setattr(diagnosis, "os", SimpleNamespace(access=access, R_OK=4, W_OK=2))
    desk.board = attach(monkeypatch, tmp_path / "board")
    return desk


@pytest.fixture
def doctor(capsys):
    def run(*arguments):
        status = main(["doctor", *arguments, "--json"])
        result = json.loads(capsys.readouterr().out)
        assert result["healthy"] == (status == 0)
        assert all(each["remedy"] for each in result["findings"] if each["state"] != "ok")
        return status, {each.pop("check"): each for each in result["findings"]}

    return run


def test_a_working_board_is_described_and_not_restarted(desk, doctor):
    status, found = doctor("nexys4")
    assert status == 0
    assert found["flash"]["detail"] == "chip 012018, 12,582,912 bytes for a model, continuous reads"
    assert "00c0ffee" in found["model"]["detail"]
    assert not (desk.board / "log").read_text()


@pytest.mark.parametrize(("count", "remedy"), [(0, "switch the board on"), (2, "--port")])
def test_no_board_and_two_boards_each_get_their_remedy(count, remedy, desk, doctor):
    desk.ports = [desk.bridge(number) for number in range(count)]
    status, found = doctor()
    assert status == 1 and remedy in found["cable"]["remedy"]


@pytest.mark.parametrize(
    ("path", "check", "remedy"),
    [("ttyUSB0", "serial port", "dialout"), ("/dev/bus/usb/001/007", "USB device", "udev")],
)
def test_a_missing_permission_gets_its_remedy(path, check, remedy, desk, doctor):
    desk.forbidden = [path]
    status, found = doctor()
    assert status == 1 and remedy in found[check]["remedy"]


def test_a_silent_board_has_its_flash_checked_over_jtag(desk, doctor):
    desk.identity = None
    status, found = doctor("nexys4")
    assert status == 1 and "woodlot flash nexys4" in found["firmware"]["remedy"]
    assert "16 MiB" in found["flash"]["detail"]
    assert "--write-flash" not in (desk.board / "log").read_text()
    assert "not the LFE5U-85F" in doctor("ulx3s")[1]["flash"]["detail"]


@pytest.mark.parametrize(
    ("change", "check", "state"),
    [
        ({"model_status": FlashStatus.BLANK}, "model", "note"),
        ({"model_status": FlashStatus.DAMAGED}, "model", "problem"),
        ({"model_status": FlashStatus.ABSENT, "model_room": 0}, "flash", "problem"),
        ({"flash_settings": 0}, "flash", "note"),
    ],
)
def test_what_the_firmware_reports_is_passed_on(change, check, state, desk, doctor):
    desk.identity = replace(HEALTHY, **change)
    assert doctor()[1][check]["state"] == state


def test_missing_tools_are_problems_only_for_a_board_that_needs_them(desk, doctor, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(yowasp, "find_spec", lambda name: None)
    assert doctor()[0] == 0
    status, found = doctor("ulx3s")
    assert status == 1 and "Xilinx tools" not in found
    assert "[fpga]" in found["YoWASP"]["remedy"]
    assert "apt install" in found["openFPGALoader"]["remedy"]
