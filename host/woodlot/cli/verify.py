"""``woodlot verify``: run the traversal bench on the user's own image."""

import argparse
from pathlib import Path

from woodlot_hw.sim.traversal import CONFIG, check_traversal

from ..device.base import PLACEMENTS
from ..device.measurement import some_of
from ..device.translator import Translator
from ..device.traversal import expected_traversal
from ..errors import ModelError
from ..image import Image
from ..image.capacity import check_engine_suffices, shortfalls
from .devices import PLACEMENT_HELP
from .output import add_json_option, check_outputs, positive, report
from .reading import add_data_options
from .samples import read_samples

_FLASH_BYTES = 1 << 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="M.wlot", help="the image")
    add_data_options(parser)
    parser.add_argument(
        "--samples",
        type=positive,
        default=3,
        metavar="N",
        help="how many to draw from DATA (default: 3)",
    )
    parser.add_argument("--placement", choices=PLACEMENTS, default="auto", help=PLACEMENT_HELP)
    parser.add_argument("--trace", type=Path, metavar="OUT.fst", help="write waveforms")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.trace], [arguments.image, *arguments.data])
    image = Image.load(arguments.image)
    check_engine_suffices(image, "verify")
    if reasons := shortfalls(image, CONFIG, _FLASH_BYTES):
        raise ModelError("; ".join(reasons))
    codes = Translator(image).codes(some_of(read_samples(arguments, image)[0], arguments.samples))
    resident = image.directory_words if arguments.placement == "flash" else CONFIG.lane_words
    case = expected_traversal(image, codes, resident)
    check_traversal([case], arguments.trace)
    words = sum(len(sample["words"]) for sample in case["samples"])
    verdict = f"the RTL read the golden model's {words:,} words in order, under every schedule"
    report(arguments, {"samples": len(codes), "words": words}, {f"{len(codes)} samples": verdict})
