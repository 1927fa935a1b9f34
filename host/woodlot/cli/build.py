"""``woodlot build``: make a board's bitstream, or a folder that makes it elsewhere."""

import argparse
from dataclasses import asdict
from pathlib import Path

from woodlot_hw.boards import BOARDS, Board
from woodlot_hw.boards.build import build, build_folder
from woodlot_hw.boards.platform import Outcome

from .output import add_json_option, report

_RESOURCES = {
    "luts": "LUTs",
    "flip_flops": "flip-flops",
    "block_rams": "block RAMs",
    "dsps": "DSPs",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("board", choices=BOARDS, metavar="BOARD", help=", ".join(BOARDS))
    parser.add_argument(
        "--vision", action="store_true", help="run Haar cascades, in place of forests and sensors"
    )
    parser.add_argument(
        "--toolchain",
        choices=("vivado", "open", "none"),
        help="none stops after synthesis (default: the first of these that is installed)",
    )
    parser.add_argument(
        "--seed", type=int, default=1, help="try another placement in the open flow (default: 1)"
    )
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    board = BOARDS[arguments.board]
    if arguments.vision:
        board = board.with_vision()
    folder = build_folder(board)
    outcome = build(board, folder, toolchain=arguments.toolchain, seed=arguments.seed)
    figures = {
        "board": board.name,
        "folder": str(folder),
        "toolchain": outcome.toolchain,
        "bitstream": outcome.bitstream and str(outcome.bitstream),
        "clock_mhz": board.config.clock_hz / 1e6,
        "fmax_mhz": outcome.fmax_mhz,
        "logic_path_ns": outcome.logic_path_ns,
        **asdict(outcome.utilisation),
    }
    report(arguments, figures, _describe(board, folder, outcome))


def _describe(board: Board, folder: Path, outcome: Outcome) -> dict[str, str]:
    engine, clock_mhz = board.config.engine, board.config.clock_hz / 1e6
    lines = {
        "board": f"{board.title}, at {clock_mhz:g} MHz",
        "engine": f"{engine.walkers} walkers, {engine.node_words:,} node words on chip",
    }
    for resource, title in _RESOURCES.items():
        used, there = (
            getattr(each, resource) for each in (outcome.utilisation, board.fpga.capacity)
        )
        lines[title] = f"{used:,g} of {there:,} ({used / there:.0%})"
    if outcome.logic_path_ns is not None:
        lines["longest path"] = f"{outcome.logic_path_ns:.2f} ns of logic alone, before routing"
    if outcome.bitstream is None:
        lines["bitstream"] = "none was made: the design was synthesised, but not placed or routed"
        tools = "Vivado or nextpnr-xilinx" if outcome.logic_path_ns else "nextpnr-ecp5"
        lines["next"] = f"on any machine with {tools}: sh {folder.as_posix()}/build.sh"
    else:
        lines["routed clock"] = f"up to {outcome.fmax_mhz:.1f} MHz"
        lines["bitstream"] = str(outcome.bitstream)
        lines["next"] = f"woodlot flash {board.as_typed} MODEL.wlot"
    return lines
