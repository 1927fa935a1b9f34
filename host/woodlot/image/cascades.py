"""What the words of a cascade's image mean, and which detectors hold it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.format import cascades
from woodlot_hw.format.cascades import CUTS, Aperture, Cut, Shape, Table
from woodlot_hw.format.image import Needs, Section
from woodlot_hw.format.records import pick, unpack

if TYPE_CHECKING:
    from .container import Image


def is_cascade(image: "Image") -> bool:
    """Whether an image finds objects in frames, rather than labels samples."""
    return bool(image.header.needs & Needs.HAAR)


def aperture(image: "Image") -> Any:
    """The fields of a cascade's :class:`Aperture`."""
    return unpack(Aperture, image.section(Section(Table.APERTURE)))


def window_size(image: "Image") -> tuple[int, int]:
    """The width and the height of a cascade's window."""
    word = int.from_bytes(image.section(Section(Table.APERTURE)), "little")
    return pick(Aperture, "width", word), pick(Aperture, "height", word)


def table(image: "Image", which: Table) -> NDArray[np.int64]:
    """The words of one of a cascade's tables."""
    return image.words(Section(which))


def extents(shapes: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The width and the height of each shape, along its own axes."""
    cells = np.array([CUTS[cut][1] for cut in Cut])
    return (
        cells[pick(Shape, "across", shapes)] * pick(Shape, "cell_width", shapes),
        cells[pick(Shape, "down", shapes)] * pick(Shape, "cell_height", shapes),
    )


def pixels_in(shapes: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many pixels each shape covers."""
    wide, high = extents(shapes)
    return wide * high << pick(Shape, "tilted", shapes)


def fit_within(shapes: NDArray[np.int64], width: int, height: int) -> NDArray[np.bool_]:
    """Whether each shape lies inside a window."""
    x, y, tilted = (pick(Shape, name, shapes) for name in ("x", "y", "tilted"))
    wide, high = extents(shapes)
    return (tilted * high <= x) & (x + wide <= width) & (y + high + tilted * wide <= height)


def detector_needs(image: "Image", config: EngineConfig) -> list[tuple[str, int, int]]:
    """Of each thing that a detector has: its name, the cascade's need, and the room."""
    window, shapes = aperture(image), table(image, Table.SHAPES)
    rows = cascades.MAX_TILTED_HEIGHT if window.tilted else cascades.MAX_HEIGHT
    return [
        ("features", len(shapes), config.features),
        ("rows in a window", window.height, rows),
        ("pixels in a feature", int(pixels_in(shapes).max()), cascades.MAX_RECTANGLE),
    ]
