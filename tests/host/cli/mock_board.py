"""A board behind a stand-in for openFPGALoader."""

import sys
from pathlib import Path

from programs import pretend

from woodlot_hw.boards.board import Family
from woodlot_hw.boards.build import platform_for

ARTIX7_100T, ECP5_85F = "0x13631093", "0x41113043"


def attach(monkeypatch, folder, *faults, idcode=ARTIX7_100T, flash_bytes=1 << 24):
    script = Path(__file__).with_name("openfpgaloader.py")
    pretend(monkeypatch, folder, openFPGALoader=f'exec "{sys.executable}" -S "{script}" "$@"')
    monkeypatch.setenv("MOCK_BOARD", str(folder))
    (folder / "faults").write_text(" ".join(faults))
    (folder / "idcode").write_text(idcode)
    (folder / "log").write_text("")
    with (folder / "flash").open("wb") as flash:
        flash.truncate(flash_bytes)
    return folder


def xilinx_bitstream(design):
    """A .bit file with the header that Vivado and xc7frames2bit write."""
    header = bytes.fromhex("00090ff00ff00ff00ff0000001")
    for key, text in zip("abcd", (design, "7a100tcsg324", "2025/01/01", "00:00:00"), strict=True):
        header += key.encode() + (len(text) + 1).to_bytes(2) + text.encode() + b"\0"
    return header + b"e" + (400).to_bytes(4) + bytes.fromhex("aa995566") * 100


def empty_bitstream(board):
    """A file that `woodlot flash` takes for ``board``'s bitstream, with no design inside."""
    if board.fpga.family == Family.ECP5:
        return b"\xc2\x80\0\0" + platform_for(board).usercode.to_bytes(4) + b"\x5e\0\0\0"
    return xilinx_bitstream(board.design_name)
