"""``woodlot flash``: write a bitstream and a model into a board's flash, and verify them."""

import argparse
import shlex
import sys
from pathlib import Path

from woodlot_hw.boards import BOARDS, Board, programmer
from woodlot_hw.boards.build import build_folder, platform_for
from woodlot_hw.format.store import install

from ..errors import Error, ModelError
from ..image import Image
from ..image.capacity import shortfalls
from .output import add_json_option, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("board", choices=BOARDS, metavar="BOARD", help=", ".join(BOARDS))
    parser.add_argument(
        "--vision", action="store_true", help="the vision preset, for Haar cascades"
    )
    parser.add_argument(
        "image", nargs="?", type=Path, metavar="M.wlot", help="default: keep the board's model"
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--bitstream", type=Path, metavar="FILE", help="default: the one in build/BOARD"
    )
    which.add_argument("--model-only", action="store_true", help="keep the board's bitstream")
    parser.add_argument(
        "--unprotect", action="store_true", help="lift the flash's write protection while writing"
    )
    parser.add_argument("--dry-run", action="store_true", help="only print the commands")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    board = BOARDS[arguments.board]
    if arguments.vision:
        board = board.with_vision()
    if arguments.model_only and arguments.image is None:
        raise Error("--model-only needs a model to write")
    image = Image.load(arguments.image) if arguments.image else None
    model = (arguments.image, _address(image, board, board.config.model_end)) if image else None
    bitstream = None if arguments.model_only else _bitstream(board, arguments)
    writes = programmer.plan_writes(board, bitstream, model, unprotect=arguments.unprotect)

    if arguments.dry_run and not arguments.json:
        print(*(shlex.join(write.command) for write in writes), sep="\n")
        return
    if not arguments.dry_run:
        programmer.check_fpga(board)
        if image:
            # Boards of one name come with flashes of several sizes, and addresses wrap around.
            _address(image, board, min(programmer.flash_size(board), board.config.model_end))
        for write in writes:
            programmer.perform(write)

    figures = {
        "board": board.name,
        "commands": [write.command for write in writes],
        "verified": not arguments.dry_run,
    }
    lines = {write.what: "written and verified" for write in writes}
    model_name = shlex.quote(str(arguments.image or "MODEL.wlot"))
    use = f"detect {model_name} PHOTO" if arguments.vision else f"run {model_name} DATA"
    report(arguments, figures, lines | {"next": f"woodlot {use} --on auto"})


def _address(image: Image, board: Board, flash_end: int) -> int:
    """Where the image goes, if the board can run it."""
    start = board.config.model_start
    if reasons := shortfalls(image, board.config.engine, max(0, flash_end - start)):
        raise ModelError(f"the model does not fit the {board.title}: {'; '.join(reasons)}")
    return install(bytes(image), start=start, end=flash_end)


def _bitstream(board: Board, arguments: argparse.Namespace) -> Path:
    platform = platform_for(board)
    path = arguments.bitstream or platform.bitstream_in(build_folder(board))
    if path.is_file():
        with path.open("rb") as file:
            try:
                platform.check_bitstream(file.read(board.config.model_start + 1))
            except Error as error:
                raise Error(f"{path}: {error}") from None
        return path
    absence = f"there is no {path}: run `woodlot build {board.as_typed}`, or give --bitstream"
    if not arguments.dry_run:
        raise Error(absence)
    print(f"woodlot: {absence}", file=sys.stderr)
    return path
