"""The things that run an image: the golden model, the simulated SoC and a board."""

import os
from typing import Any

from .base import Device, Report

__all__ = ["Device", "Report", "connect"]


def connect(target: str | os.PathLike[str] = "golden", **options: Any) -> Device:
    """Open ``"golden"``, ``"sim"``, or the board at a serial port or URL (``"auto"`` finds it)."""
    # Each kind of device imports libraries that the others have no use for.
    if target == "golden":
        from .golden import GoldenDevice

        return GoldenDevice(**options)
    if target == "sim":
        from .sim import SimDevice

        return SimDevice(**options)
    from .serial import SerialDevice

    return SerialDevice(os.fspath(target), **options)
