"""``woodlot detect``: find faces, or whatever else a cascade knows, in a photograph."""

import argparse
import io
import math
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Picture
from PIL import ImageDraw

from .. import compiler
from ..data.photos import read_photo
from ..errors import Error, ModelError
from ..features.haar.pyramid import Search
from ..files import write_whole
from ..image import Image
from ..image.cascades import is_cascade
from .devices import add_device_options, open_device
from .output import add_json_option, check_outputs, cycles_and_time, report

_GREEN = (0, 255, 0)
#: A box's outline is one pixel thick for each so many of the photograph's longer side.
_PIXELS_A_STROKE = 300
_DRAWN_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


def size(text: str) -> tuple[int, int]:
    """The type of an option such as ``30x40``, or ``30`` for a square."""
    width, _, height = text.lower().partition("x")
    return int(width), int(height or width)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="M.wlot", type=Path, help="a cascade, or OpenCV's XML")
    parser.add_argument("photo", metavar="PHOTO", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="draw the boxes into this PNG or JPEG")
    parser.add_argument(
        "--scale-factor",
        type=float,
        default=Search.scale_factor,
        help="the ratio of one size searched to the next (default: %(default)s)",
    )
    parser.add_argument(
        "--min-neighbors",
        type=int,
        default=Search.min_neighbors,
        help="a box takes more hits than this; 0 gives every hit (default: %(default)s)",
    )
    for name, which in (("--min-size", "smallest"), ("--max-size", "largest")):
        summary = f"the {which} box, in the photograph's pixels"
        parser.add_argument(name, type=size, metavar="WxH", help=summary)
    add_device_options(parser, "golden", placement=False)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    path, output = arguments.image, arguments.output
    image = compiler.compile(path) if path.suffix.lower() == ".xml" else Image.load(path)
    if not is_cascade(image):
        raise ModelError(f"{path} is not a cascade: predict with it by woodlot run")
    options = {name: getattr(arguments, name) for name in Search.__dataclass_fields__}
    Search(**options)  # Refuses bad options before any device is started.
    photo = read_photo(arguments.photo)
    if output and output.suffix.lower() not in _DRAWN_FORMATS:
        raise Error(f"cannot draw into {output}: name a .png or a .jpg")
    check_outputs([output], [arguments.photo, path])
    with open_device(arguments, image) as device:
        found = device.detect(photo, **options)
    if output:
        write_whole(output, _drawn(photo, found.boxes, _DRAWN_FORMATS[output.suffix.lower()]))

    if found.frame != photo.size:
        print("The photograph was searched at {} x {}.".format(*found.frame), file=sys.stderr)
    figures = {
        "boxes": found.boxes.tolist(),
        "neighbors": found.neighbors.tolist(),
        "hits": len(found.hits),
        "frame": found.frame,
        "cycles": None if math.isnan(found.cycles) else int(found.cycles),
    }
    lines = {"boxes": f"{len(found.boxes):,}, from {len(found.hits):,} hits"}
    for number, (box, hits) in enumerate(zip(found.boxes, found.neighbors, strict=True), 1):
        lines[f"box {number}"] = "x {}, y {}, width {}, height {}; hits {}".format(*box, hits)
    if figures["cycles"]:
        lines["time"] = cycles_and_time(found.cycles)
    report(arguments, figures, lines)


def _drawn(photo: Picture.Image, boxes: NDArray[np.int64], file_format: str) -> bytes:
    picture, file = photo.convert("RGB"), io.BytesIO()
    picture.info.clear()  # A colour profile may be for pixels of another kind.
    pen, stroke = ImageDraw.Draw(picture), math.ceil(max(picture.size) / _PIXELS_A_STROKE)
    for x, y, width, height in boxes.tolist():
        pen.rectangle((x, y, x + width - 1, y + height - 1), outline=_GREEN, width=stroke)
    # Each format reads its own option. A large PNG takes seconds at the usual level.
    picture.save(file, file_format, compress_level=1, quality=90)
    return file.getvalue()
