"""``woodlot info``: what an image holds, where it fits and how fast it will be."""

import argparse
from dataclasses import asdict
from typing import Any

from woodlot_hw.boards import BOARDS, Board
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.format.image import Section
from woodlot_hw.haar.preset import DETECTOR

from ..device.estimate import estimate
from ..image import Image
from ..image.about import BOUNDS, bounds_in_words
from ..image.capacity import shortfalls, words_on_chip
from ..image.cascades import aperture, is_cascade
from .output import add_json_option, cycles_and_time, report

_MOST_NAMES = 12
#: Figures for ``--json``, and lines for people.
_Facts = tuple[dict[str, Any], dict[str, str]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="M.wlot")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    image = Image.load(arguments.image)
    about, size, checksum = image.about, len(bytes(image)), f"{image.checksum:08x}"
    figures = {
        "checksum": checksum,
        "format_version": image.header.version,
        **{key: about.get(key) for key in ("kind", "source")},
        "bytes": size,
        "trees": image.trees,
        "decision_nodes": image.decision_nodes,
        "node_words": len(image.nodes),
    }
    lines = {
        "model": f"{about.get('source', about['kind'])}, checksum {checksum}",
        "trees": f"{image.trees:,}, with {image.decision_nodes:,} decision nodes",
        "size": f"{size:,} bytes",
    }
    if image.decision_nodes:
        lines["size"] += f", {size / image.decision_nodes:.2f} a decision node"
    more_figures, more_lines = _cascade(image) if is_cascade(image) else _predictor(image)
    report(arguments, figures | more_figures, lines | more_lines)


def _predictor(image: Image) -> _Facts:
    about = image.about
    figures = {
        **{key: about.get(key) for key in ("labels", "features")},
        **{key: about[key] for key in BOUNDS if key in about},
        "inputs": image.header.inputs,
        "boards": {name: _on_board(image, board) for name, board in BOARDS.items()},
    }
    lines = {}
    if about.get("labels"):
        lines["labels"] = _some(about["labels"])
    if about.get("features"):
        lines["channels" if image.outline.aligned else "features"] = _some(about["features"])
    if image.section(Section.STREAM):
        from ..stream import listening_of  # This loads Numba, which takes longer than all the rest.

        if listening := listening_of(image):
            figures["listens_to"] = asdict(listening) | {"sensor": listening.sensor.name.lower()}
            lines["listens to"] = str(listening)
    lines["inputs"] = f"{image.header.inputs:,} codes a sample"
    if about.get("error_bound"):
        lines["error"] = bounds_in_words(about)
    for name, fit in figures["boards"].items():
        lines[name] = _fit_in_words(fit)
        if fit["fits"]:
            clock_hz = BOARDS[name].config.clock_hz
            expected, worst = (cycles_and_time(count, clock_hz) for count in fit["cycles"].values())
            lines[name] += f"; expected {expected}, at worst {worst}"
    lines["cycles"] = "run from the last input to the answer; 'expected' has every tree walked"
    return figures, lines


def _cascade(image: Image) -> _Facts:
    window, fit = aperture(image), _fit(image, DETECTOR, BOARDS["nexys4"].model_bytes)
    figures = {
        "window": [window.width, window.height],
        "stages": image.outline.outputs,
        "tilted": bool(window.tilted),
        "boards": {"nexys4-vision": fit},
    }
    lines = {
        "features": "upright and tilted" if window.tilted else "upright",
        "nexys4 --vision": _fit_in_words(fit),
        "cycles": "depend on the photograph: woodlot detect --on sim counts them",
    }
    return figures, lines


def _on_board(image: Image, board: Board) -> dict[str, Any]:
    engine = board.config.engine
    fit = _fit(image, engine, board.model_bytes)
    if fit["fits"]:
        fit["cycles"] = asdict(estimate(image, engine))
        fit["cycles_from_flash"] = asdict(estimate(image, engine, "flash"))
    return fit


def _fit(image: Image, engine: EngineConfig, flash_bytes: int) -> dict[str, Any]:
    reasons = shortfalls(image, engine, flash_bytes)
    on_chip = words_on_chip(image, engine) / max(len(image.nodes), 1)
    return {"fits": not reasons, "reasons": reasons, "on_chip": on_chip}


def _fit_in_words(fit: dict[str, Any]) -> str:
    if not fit["fits"]:
        return "does not fit: " + "; ".join(fit["reasons"])
    share = "all" if fit["on_chip"] == 1 else f"{min(fit['on_chip'], 0.99):.0%}"
    return f"fits, {share} on chip"


def _some(names: list[Any]) -> str:
    more = ", ..." if len(names) > _MOST_NAMES else ""
    return f"{len(names)}: {', '.join(map(str, names[:_MOST_NAMES]))}{more}"
