"""The things that run an image: the golden model, the simulated SoC and a board."""

import os
from typing import Any

from ..errors import DeviceError
from ..keywords import checks_keywords
from .base import Device, Report

__all__ = ["Device", "Report", "connect"]


def connect(target: str | os.PathLike[str] = "golden", **options: Any) -> Device:
    """Open ``"golden"``, ``"sim"``, or the board at a serial port or URL (``"auto"`` finds it)."""
    if not isinstance(target, str | os.PathLike):
        raise DeviceError(f"connect takes 'golden', 'sim', or a serial port or URL, not {target!r}")
    # Each kind of device imports libraries that the others have no use for.
    if target == "golden":
        from .golden import GoldenDevice

        return checks_keywords(GoldenDevice)(**options)
    if target == "sim":
        from .sim import SimDevice

        return checks_keywords(SimDevice)(**options)
    from .serial import SerialDevice

    return checks_keywords(SerialDevice)(os.fspath(target), **options)
