"""``woodlot info``: what an image holds, where it fits and how fast it will be."""

import argparse
from dataclasses import asdict
from typing import Any

from woodlot_hw.boards import BOARDS, Board
from woodlot_hw.haar.preset import DETECTOR

from ..device.estimate import estimate
from ..image import Image
from ..image.about import BOUNDS, bounds_in_words
from ..image.capacity import shortfalls, words_on_chip
from ..image.cascades import aperture, is_cascade
from ..stream import listening_of
from .output import add_json_option, cycles_and_time, report

_MOST_NAMES = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="M.wlot")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    image = Image.load(arguments.image)
    about, size = image.about, len(bytes(image))
    if is_cascade(image):
        return _report_cascade(arguments, image)
    boards = {name: _on_board(image, board) for name, board in BOARDS.items()}
    figures = {
        **_contents(image),
        **{key: about.get(key) for key in ("labels", "features")},
        **{key: about[key] for key in BOUNDS if key in about},
        "inputs": image.header.inputs,
        "boards": boards,
    }
    lines = {"model": f"{about.get('source', about['kind'])}, checksum {figures['checksum']}"}
    if about.get("labels"):
        lines["labels"] = _some(about["labels"])
    if about.get("features"):
        lines["channels" if image.outline.aligned else "features"] = _some(about["features"])
    if listening := listening_of(image):
        figures["listens_to"] = asdict(listening) | {"sensor": listening.sensor.name.lower()}
        lines["listens to"] = str(listening)
    lines["inputs"] = f"{image.header.inputs:,} codes a sample"
    lines["trees"] = f"{image.trees:,}, with {image.decision_nodes:,} decision nodes"
    lines["size"] = f"{size:,} bytes"
    if image.decision_nodes:
        lines["size"] += f", {size / image.decision_nodes:.2f} a decision node"
    if about.get("error_bound"):
        lines["error"] = bounds_in_words(about)
    for name, board in boards.items():
        lines[name] = _in_words(board, BOARDS[name].config.clock_hz)
    lines["cycles"] = "run from the last input to the answer; 'expected' has every tree walked"
    report(arguments, figures, lines)


def _contents(image: Image) -> dict[str, Any]:
    return {
        "checksum": f"{image.checksum:08x}",
        "format_version": image.header.version,
        **{key: image.about.get(key) for key in ("kind", "source")},
        "bytes": len(bytes(image)),
        "trees": image.trees,
        "decision_nodes": image.decision_nodes,
        "node_words": len(image.nodes),
    }


def _report_cascade(arguments: argparse.Namespace, image: Image) -> None:
    window, size = aperture(image), len(bytes(image))
    reasons = shortfalls(image, DETECTOR, BOARDS["nexys4"].model_bytes)
    on_chip = words_on_chip(image, DETECTOR) / len(image.nodes)
    figures = {
        **_contents(image),
        "window": [window.width, window.height],
        "stages": image.outline.outputs,
        "tilted": bool(window.tilted),
        "boards": {"nexys4-vision": {"fits": not reasons, "reasons": reasons, "on_chip": on_chip}},
    }
    share = "all" if on_chip == 1 else f"{min(on_chip, 0.99):.0%}"
    fit = "does not fit: " + "; ".join(reasons) if reasons else f"fits, {share} on chip"
    lines = {
        "model": f"{figures['source']}, checksum {figures['checksum']}",
        "features": "upright and tilted" if window.tilted else "upright",
        "trees": f"{image.trees:,}, with {image.decision_nodes:,} decision nodes",
        "size": f"{size:,} bytes",
        "nexys4 --vision": fit,
        "cycles": "depend on the photograph: woodlot detect --on sim counts them",
    }
    report(arguments, figures, lines)


def _on_board(image: Image, board: Board) -> dict[str, Any]:
    engine = board.config.engine
    if reasons := shortfalls(image, engine, board.model_bytes):
        return {"fits": False, "reasons": reasons}
    return {
        "fits": True,
        "on_chip": words_on_chip(image, engine) / max(len(image.nodes), 1),
        "cycles": asdict(estimate(image, engine)),
        "cycles_from_flash": asdict(estimate(image, engine, "flash")),
    }


def _in_words(board: dict[str, Any], clock_hz: int) -> str:
    if not board["fits"]:
        return "does not fit: " + "; ".join(board["reasons"])
    share = "all" if board["on_chip"] == 1 else f"{min(board['on_chip'], 0.99):.0%}"
    expected, worst = (cycles_and_time(count, clock_hz) for count in board["cycles"].values())
    return f"fits, {share} on chip; expected {expected}, at worst {worst}"


def _some(names: list[Any]) -> str:
    more = ", ..." if len(names) > _MOST_NAMES else ""
    return f"{len(names)}: {', '.join(map(str, names[:_MOST_NAMES]))}{more}"
