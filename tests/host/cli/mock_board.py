"""A board behind a stand-in for openFPGALoader."""

import sys
from pathlib import Path

from programs import pretend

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
