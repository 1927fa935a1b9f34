"""``woodlot compile``: make an image of a model that was trained elsewhere."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from woodlot_hw.format.image import Section

from .. import compiler
from ..compiler.files import is_pickle, unpickle
from ..compiler.imported.check import Agreement, compare, load_natively
from ..device import connect
from ..errors import ModelError
from ..features.ranks import Ranks
from ..features.rows import with_categories
from ..image import Image
from ..image.about import BOUNDS, bounds_in_words
from .output import add_json_option, check_outputs, report
from .reading import add_data_options
from .samples import read_samples


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="MODEL_FILE",
        type=Path,
        help="XGBoost's JSON or UBJSON, LightGBM's text, OpenCV's cascade XML, or a pickle",
    )
    parser.add_argument(
        "-o", "--output", type=Path, help="the image to write (default: MODEL_FILE, ending .wlot)"
    )
    parser.add_argument(
        "--allow-pickle",
        action="store_true",
        help="load a pickle or joblib file, which runs any code in it: only for files you trust",
    )
    parser.add_argument(
        "--allow-loose-bound",
        action="store_true",
        help="take a model whose values cannot be held to 1e-5 of their range",
    )
    add_data_options(
        parser,
        flag="--check",
        help="compare the image with the source model on the rows of this table",
    )
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    path = model = arguments.model
    output = arguments.output or path.parent / f"{path.stem}.wlot"
    check_outputs([output], [path, arguments.data])
    if is_pickle(path):
        model = unpickle(path, allow_pickle=arguments.allow_pickle)
    image = compiler.compile(model, allow_loose_bound=arguments.allow_loose_bound)

    figures: dict[str, Any] = {
        "image": str(output),
        "source": image.about["source"],
        "trees": image.trees,
        "decision_nodes": image.decision_nodes,
        "bytes": len(bytes(image)),
        **{key: image.about[key] for key in BOUNDS if key in image.about},
    }
    lines = {
        "image": f"{output} ({figures['bytes']:,} bytes)",
        "source": figures["source"],
        "trees": f"{image.trees:,}, with {image.decision_nodes:,} decision nodes",
    }
    if image.about.get("error_bound"):
        lines["error"] = bounds_in_words(image.about)
    if arguments.data is not None:
        agreement = _check(arguments, model, image)
        figures["check"], lines["check"] = asdict(agreement), _verdict(agreement, image)
        if not agreement.holds:
            raise ModelError(f"the check failed, so nothing was written. {lines['check']}")
    image.save(output)
    report(arguments, figures, lines)


def _check(arguments: argparse.Namespace, model: Any, image: Image) -> Agreement:
    if image.about["kind"] == "cascade":
        raise ModelError("--check takes rows of a table, and a cascade searches photographs")
    if not image.section(Section.RANKS):
        source = image.about["source"]
        raise ModelError(f"--check is for models from other libraries, not for a {source}")
    rows, _ = read_samples(arguments, image)
    if isinstance(model, Path):
        model = load_natively(model, image.about["source"])
    conventions = Ranks.from_bytes(image.section(Section.RANKS)).conventions
    with connect("golden") as device:
        device.load(image)
        return compare(model, device, with_categories(rows, conventions))


def _verdict(agreement: Agreement, image: Image) -> str:
    words = f"{agreement.rows:,} rows: "
    if image.about["kind"] != "regressor":
        words += f"{agreement.differing_labels:,} labels differ"
        words += f" ({agreement.near_ties:,} in near ties), " if agreement.near_ties else ", "
    return (
        f"{words}{agreement.rows_beyond_bound:,} beyond the bound; "
        f"the largest error is {agreement.largest_error:.2g}"
    )
