"""The serial client, against ``woodlot serve``."""

import itertools
import os
import time
from types import SimpleNamespace

import numpy as np
import pytest
from programs import served
from serial.tools.list_ports_common import ListPortInfo
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier

import woodlot
from woodlot.cli import main
from woodlot.device import serial

X, y = load_wine(return_X_y=True)


@pytest.fixture(scope="module")
def estimator():
    return RandomForestClassifier(8, random_state=0).fit(X, y)


def test_a_model_loaded_over_a_terminal_is_still_there_over_a_socket(estimator, tmp_path):
    flash = tmp_path / "flash.bin"
    with served("--flash", flash) as port:
        with woodlot.connect(port) as device:
            assert "blank" in device.identify().trouble
            device.load(woodlot.compile(estimator))
            np.testing.assert_array_equal(device.predict(X), estimator.predict(X))
        with woodlot.connect(port) as device:
            np.testing.assert_allclose(device.predict_proba(X), estimator.predict_proba(X), 0, 1e-5)
    with served("--flash", flash, "--port", "0") as port:
        assert port.startswith("socket://127.0.0.1:")
        for _ in range(2):
            with woodlot.connect(port) as device:
                np.testing.assert_array_equal(device.run(X[::9]).predictions, y[::9])
    assert list(tmp_path.iterdir()) == [flash]


def test_the_client_carries_on_when_an_unplugged_board_comes_back(estimator, tmp_path):
    flash, cable = tmp_path / "flash.bin", tmp_path / "ttyUSB"
    with served("--flash", flash) as port:
        cable.symlink_to(port)
        device = woodlot.connect(cable)
        device.load(woodlot.compile(estimator))
    with served("--flash", flash) as port, device:
        cable.unlink()
        cable.symlink_to(port)
        np.testing.assert_array_equal(device.predict(X), estimator.predict(X))


def test_a_board_that_stays_unplugged_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(serial, "UNPLUGGED_SECONDS", 0.2)
    cable = tmp_path / "ttyUSB"
    with served("--flash", tmp_path / "flash.bin") as port:
        cable.symlink_to(port)
        device = woodlot.connect(cable)
    cable.unlink()
    with pytest.raises(woodlot.DeviceError, match="unplugged"):
        device.identify()


def test_a_port_with_nothing_behind_it_is_reported(monkeypatch):
    monkeypatch.setattr(serial, "SILENCE_SECONDS", 0.01)
    ours, theirs = os.openpty()
    with pytest.raises(woodlot.DeviceError, match="does not answer"):
        woodlot.connect(os.ttyname(theirs))
    os.close(ours)
    os.close(theirs)


def test_a_port_that_is_not_there_is_reported(tmp_path):
    with pytest.raises(woodlot.DeviceError, match="cannot open"):
        woodlot.connect(tmp_path / "missing")


def test_serve_leaves_alone_a_file_that_is_not_a_flash(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["serve", "--flash", str(tmp_path / "notes")]) == 1
    assert "not a flash file" in capsys.readouterr().err
    assert (tmp_path / "notes").read_text() == "mine"


def test_two_boards_do_not_share_a_flash(tmp_path, capsys):
    with served("--flash", tmp_path / "flash.bin"):
        assert main(["serve", "--flash", str(tmp_path / "flash.bin")]) == 1
    assert "another simulated board" in capsys.readouterr().err


def test_a_reply_that_came_while_the_client_slept_is_not_silence(monkeypatch):
    wire = serial.SerialWire("loop://", 1_000_000)
    wire.send(b"reply")
    clock = itertools.count(time.monotonic(), 60)
    monkeypatch.setattr(serial, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    assert b"".join(wire.listen()) == b"reply"


def usb(device, pid, number, location, vid=0x0403):
    port = ListPortInfo(device, skip_link_detection=True)
    port.vid, port.pid, port.serial_number, port.location = vid, pid, number, location
    return port


NEXYS = [
    usb("/dev/ttyUSB10", 0x6010, "21", "1-2:1.1"),
    usb("/dev/ttyUSB9", 0x6010, "21", "1-2:1.0"),
]
ULX3S = usb("/dev/ttyUSB0", 0x6015, "K0", "1-3")
MODEM = usb("/dev/ttyACM0", 0x6010, "7", "1-4", vid=0x1234)


@pytest.mark.parametrize(
    ("ports", "expected"),
    [
        ([*NEXYS, MODEM], "/dev/ttyUSB10"),
        ([ULX3S], "/dev/ttyUSB0"),
        ([usb("COM4", 0x6010, "21B", None), usb("COM5", 0x6010, "21A", None)], "COM4"),
    ],
)
def test_the_uart_of_the_one_board_is_found(monkeypatch, ports, expected):
    monkeypatch.setattr(serial, "comports", lambda: ports)
    assert serial.find_port() == expected


@pytest.mark.parametrize(("ports", "reason"), [([MODEM], "no board"), ([*NEXYS, ULX3S], "several")])
def test_no_port_is_guessed(monkeypatch, ports, reason):
    monkeypatch.setattr(serial, "comports", lambda: ports)
    with pytest.raises(woodlot.DeviceError, match=reason):
        serial.find_port()
