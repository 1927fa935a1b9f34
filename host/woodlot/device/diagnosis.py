"""Check what stands between a user and a working board, and say how to mend it."""

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from serial.tools.list_ports import comports

from woodlot_hw.boards import BOARDS, Board, artix7, programmer, yowasp
from woodlot_hw.boards.board import Family
from woodlot_hw.format.flash import FlashSettings, FlashStatus, ReadMode

from ..errors import Error
from .identity import Identity
from .serial import SerialDevice, find_port

State = Literal["ok", "note", "problem"]

_PORT_REMEDY = "join the port's group (`sudo usermod -aG dialout $USER`), then log in again"


@dataclass(frozen=True)
class Finding:
    """The result of one check. A note is something missing that not everyone needs."""

    check: str
    state: State
    detail: str
    remedy: str | None = None


def diagnose(board: Board | None, port: str | None) -> Iterator[Finding]:
    """Check the tools for ``board``, or for all boards, then whatever is plugged in.

    Nothing is written. If the firmware is silent and ``board`` is given, its flash is asked over
    JTAG, which restarts the board.
    """
    yield from _tools(board)
    if port is None:
        try:
            port = find_port()
        except Error as error:
            remedy = "unplug all but one, or give --port" if _bridges() else programmer.CABLE_REMEDY
            yield Finding("cable", "problem", str(error), remedy)
            return
        yield Finding("cable", "ok", f"a board's USB bridge is at {port}")
    for finding in _permissions(port):
        yield finding
        if finding.check == "serial port" and finding.state == "problem":
            return
    try:
        with SerialDevice(port) as device:
            identity = device.identify()
    except Error as error:
        name = board.name if board else "BOARD"
        remedy = f"run `woodlot flash {name}`; on a Nexys or Arty, set the mode jumper to QSPI"
        yield Finding("firmware", "problem", str(error), remedy)
        if board and shutil.which(programmer.PROGRAM):
            yield _flash_by_jtag(board)
    else:
        yield from _running_board(identity)


def _tools(board: Board | None) -> Iterator[Finding]:
    families = {each.fpga.family for each in ([board] if board else BOARDS.values())}
    missing: State = "problem" if board else "note"
    found = [name for name in artix7.TOOLCHAINS if not artix7.missing_programs(name)]

    if yowasp.installed("yosys") and yowasp.installed("nextpnr-ecp5"):
        yield Finding("YoWASP", "ok", "Yosys and nextpnr-ecp5 are installed")
    else:
        state: State = missing if Family.ECP5 in families else "note"
        detail = "missing: it builds ECP5 bitstreams, and synthesises without Xilinx tools"
        yield Finding("YoWASP", state, detail, yowasp.INSTALL)

    if Family.ARTIX7 in families and found:
        yield Finding("Xilinx tools", "ok", f"the {found[0]} toolchain is on the path")
    elif Family.ARTIX7 in families:
        detail = "neither Vivado nor nextpnr-xilinx is on the path, so no Artix-7 bitstream is made"
        remedy = (
            "source Vivado's settings64.sh, install openXC7, or run build.sh on another machine"
        )
        yield Finding("Xilinx tools", "note", detail, remedy)

    if path := shutil.which(programmer.PROGRAM):
        yield Finding(programmer.PROGRAM, "ok", path)
    else:
        yield Finding(programmer.PROGRAM, missing, "not on the path", programmer.INSTALL)


def _bridges() -> list[Any]:
    known = {board.usb_id for board in BOARDS.values()}
    return [port for port in comports() if (port.vid, port.pid) in known]


def _permissions(port: str) -> Iterator[Finding]:
    if sys.platform != "linux" or not Path(port).exists():
        return
    if os.access(port, os.R_OK | os.W_OK):
        yield Finding("serial port", "ok", f"you may use {port}")
    else:
        yield Finding("serial port", "problem", f"you may not use {port}", _PORT_REMEDY)

    # openFPGALoader goes round the serial driver, to the USB device itself.
    for bridge in _bridges():
        if bridge.device == port:
            entry = Path(bridge.usb_device_path)
            bus, number = (int((entry / name).read_text()) for name in ("busnum", "devnum"))
            node = f"/dev/bus/usb/{bus:03}/{number:03}"
            if os.access(node, os.R_OK | os.W_OK):
                yield Finding("USB device", "ok", f"you may use {node}")
            else:
                detail = f"you may not use {node}, which `woodlot flash` needs"
                yield Finding("USB device", "problem", detail, programmer.USB_REMEDY)


def _flash_by_jtag(board: Board) -> Finding:
    try:
        programmer.check_fpga(board)
        size = programmer.flash_size(board)
    except Error as error:
        detail, _, remedy = str(error).partition("\nRemedy: ")
        return Finding("flash", "problem", detail, remedy or "switch the board off and on")
    detail = f"the {board.fpga.device} and its {size >> 20} MiB of flash answer over JTAG"
    if size <= board.config.model_start:
        return Finding("flash", "problem", f"{detail}, too little for a model", "fit a larger chip")
    return Finding("flash", "ok", detail)


def _running_board(identity: Identity) -> Iterator[Finding]:
    engine, megahertz = identity.engine, identity.clock_hz / 1e6
    yield Finding("firmware", "ok", f"{engine.walkers} walkers at {megahertz:g} MHz")
    if not identity.model_room:
        remedy = "switch the board off and on; if it stays so, the chip is faulty or too small"
        yield Finding("flash", "problem", identity.trouble or "no room for a model", remedy)
        return

    mode = ReadMode(FlashSettings.from_bits(identity.flash_settings).mode)
    detail = (
        f"chip {identity.flash_id:06x}, {identity.model_room:,} bytes for a model,"
        f" {mode.name.lower()} reads"
    )
    if mode == ReadMode.SINGLE and not identity.trouble:
        remedy = "none needed: answers are the same, but nodes that are not on chip are slower"
        yield Finding("flash", "note", detail, remedy)
    else:
        yield Finding("flash", "ok", detail)

    if identity.trouble:
        state: State = "note" if identity.model_status == FlashStatus.BLANK else "problem"
        yield Finding("model", state, identity.trouble, "woodlot run M.wlot DATA --on auto")
    else:
        detail = f"{identity.model_checksum:08x}, {identity.model_length:,} bytes, checksum correct"
        yield Finding("model", "ok", detail)
