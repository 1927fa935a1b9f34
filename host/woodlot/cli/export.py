"""``woodlot export``: the core as Verilog, with a model's load, its C and a testbench."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.forest.config import MAX_LANE_WORDS, EngineConfig
from woodlot_hw.format.nodes import LANES
from woodlot_hw.progress import progress

from ..device.translator import Translator
from ..errors import Error, ModelError
from ..export import bundle, smallest_core
from ..export.folder import write_export
from ..export.stimulus import made_up_codes
from ..image import Image
from ..image.capacity import check_engine_suffices
from .output import add_json_option, report
from .reading import add_data_options
from .samples import read_samples

_MAX_SAMPLES = 100_000
#: By field of ``EngineConfig``.
_SIZES = {
    "walkers": ("--walkers", "trees advanced in the same cycle"),
    "lane_words": ("--lane-words", f"node memory, in words for each of the {LANES} lanes"),
    "columns": ("--max-inputs", "room for input codes"),
    "outputs": ("--max-outputs", "room for classes or values"),
    "aligners": ("--aligners", "gesture templates aligned at once; 0 leaves alignment out"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "image", nargs="?", type=Path, metavar="M.wlot", help="default: write only the core"
    )
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("build/core"), help="default: build/core"
    )
    sizes = parser.add_argument_group("size, in powers of two")
    sizes.add_argument(
        "--smallest", action="store_true", help="just hold the model, but for sizes that are given"
    )
    for name, (flag, meaning) in _SIZES.items():
        usual = getattr(EngineConfig(), name)
        sizes.add_argument(flag, dest=name, type=int, metavar="N", help=f"{meaning} ({usual})")
    parser.add_argument(
        "--samples", type=int, default=32, metavar="N", help="samples in the testbench (32)"
    )
    add_data_options(parser, "--data", "where the testbench's samples come from (made up)")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.image is None and (arguments.smallest or arguments.data):
        raise Error("--smallest and --data need a model")
    if not 1 <= arguments.samples <= _MAX_SAMPLES:
        raise Error(f"--samples must be from 1 to {_MAX_SAMPLES:,}")
    image = Image.load(arguments.image) if arguments.image else None
    if image:
        check_engine_suffices(image, "an exported core")
    config = smallest_core(image) if image and arguments.smallest else EngineConfig(flash=False)
    given = {name: getattr(arguments, name) for name in _SIZES}
    config = replace(config, **{name: size for name, size in given.items() if size is not None})

    try:
        with progress("Writing the core"):
            files = bundle(config, image, _codes(image, arguments) if image else None)
    except ModelError as error:
        if image and max(map(len, image.lanes)) <= MAX_LANE_WORDS:
            raise ModelError(f"{error}. Add --smallest to size the core to the model") from None
        raise
    # A core alone goes with whatever model is there.
    write_export(arguments.output, files, keep_others=image is None)

    figures = {"folder": str(arguments.output), "files": list(files), **asdict(config)}
    lines = {
        "folder": str(arguments.output),
        "files": " ".join(files),
        "core": " ".join(f"{flag} {getattr(config, name)}" for name, (flag, _) in _SIZES.items()),
    }
    report(arguments, figures, lines)


def _codes(image: Image, arguments: argparse.Namespace) -> NDArray[np.uint16]:
    if arguments.data is None:
        return made_up_codes(image, arguments.samples)
    codes = Translator(image).codes(read_samples(arguments, image)[0])
    # Spread over the data, which is often sorted by class.
    return codes[:: max(1, len(codes) // arguments.samples)][: arguments.samples]
