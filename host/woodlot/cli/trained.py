"""What ``woodlot train`` says of the image that it made, whatever the kind of model."""

from pathlib import Path
from typing import Any

from woodlot_hw.boards import BOARDS

from ..device.estimate import estimate
from ..image import Image
from .output import cycles_and_time

BOARD = "nexys4"


def image_figures(image: Image) -> dict[str, Any]:
    """Its size and its speed."""
    return {
        "bytes": len(bytes(image)),
        "trees": image.trees,
        "decision_nodes": image.decision_nodes,
        "estimated_cycles": estimate(image, BOARDS[BOARD].config.engine).expected,
    }


def image_lines(path: Path, figures: dict[str, Any]) -> dict[str, str]:
    """Those figures in words."""
    latency = cycles_and_time(figures["estimated_cycles"], BOARDS[BOARD].config.clock_hz)
    return {
        "image": f"{path}: {figures['bytes']:,} bytes, {figures['trees']:,} trees, "
        f"{figures['decision_nodes']:,} decision nodes",
        "latency": f"{latency} on the {BOARD}, estimated",
    }
