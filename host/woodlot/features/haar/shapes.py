"""Haar features as ``Shape`` words, and as the weighted rectangles that OpenCV writes."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.cascades import CUTS, MAX_WINDOW, Cut, Shape
from woodlot_hw.format.records import join, pick, position

#: The outer rectangle's four, the inner one's four, and two more for a checkered shape.
CORNERS = 10
_CUTS = np.array([CUTS[cut] for cut in Cut])


class Rectangle(NamedTuple):
    """A tilted one hangs from its top corner, its width running down and to the right."""

    x: int
    y: int
    width: int
    height: int
    weight: float


def _kind(across: Cut, down: Cut, weight: int, *, checkered: int = 0, tilted: int = 0) -> int:
    return join(Shape, across=across, down=down, weight=weight, checkered=checkered, tilted=tilted)


_BARS = {"2": (Cut.HALF, 2), "3": (Cut.THIRD, 3), "4": (Cut.MIDDLE, 2)}
#: The 14 kinds of Lienhart and Maydt, each as a shape without a place or a size.
KINDS = {
    "checkers": _kind(Cut.HALF, Cut.HALF, 2, checkered=1),
    "centre": _kind(Cut.THIRD, Cut.THIRD, 9),
    **{
        f"{'tilted ' * tilted}{axis}{bars}": _kind(*cuts, weight, tilted=tilted)
        for tilted in (0, 1)
        for bars, (cut, weight) in _BARS.items()
        for axis, cuts in (("x", (cut, Cut.WHOLE)), ("y", (Cut.WHOLE, cut)))
    },
}


def corners(shapes: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The x and the y of each shape's ``CORNERS``, a rectangle's being in reading order."""
    x, y, width, height, tilted = (
        pick(Shape, name, shapes)[:, np.newaxis]
        for name in ("x", "y", "cell_width", "cell_height", "tilted")
    )
    # Along each axis: the start, the end, the inner start and the inner end.
    across = _CUTS[pick(Shape, "across", shapes)][:, [0, 1, 0, 1, 2, 3, 2, 3, 2, 0]] * width
    down = _CUTS[pick(Shape, "down", shapes)][:, [0, 0, 1, 1, 2, 2, 3, 3, 0, 2]] * height
    return x + across - tilted * down, y + down + tilted * across


def every_shape(kind: int, width: int, height: int) -> NDArray[np.int64]:
    """The shapes of one kind, at every place and size in a window."""
    across, down = (_CUTS[pick(Shape, name, kind), 1] for name in ("across", "down"))
    tilted, places = pick(Shape, "tilted", kind), []
    for cell_width, cell_height in product(range(1, width + 1), range(1, height + 1)):
        wide, high = across * cell_width, down * cell_height
        x, y = (
            np.arange(tilted * high, width - wide + 1),
            np.arange(height - high - tilted * wide + 1),
        )
        sized = kind | join(Shape, cell_width=cell_width, cell_height=cell_height)
        places.append((sized | join(Shape, x=x, y=y[:, np.newaxis])).ravel())
    return np.concatenate(places)


def to_rectangles(shape: int) -> list[Rectangle]:
    """The two or three rectangles of a shape."""
    x, y, width, height, across, down, weight, checkered, tilted = (
        pick(Shape, name, shape) for name in _FIELDS
    )
    (_, right, left, inner_right), (_, bottom, top, inner_bottom) = CUTS[across], CUTS[down]
    cells = [(0, 0, right, bottom, -1), (left, top, inner_right, inner_bottom, weight)]
    cells += [(0, 0, left, top, weight)] * checkered
    return [
        Rectangle(
            x + left * width - tilted * top * height,
            y + top * height + tilted * left * width,
            (right - left) * width,
            (bottom - top) * height,
            factor,
        )
        for left, top, right, bottom, factor in cells
    ]


def from_rectangles(rectangles: Sequence[Rectangle], tilted: bool) -> tuple[int, bool] | None:
    """The shape whose value these rectangles have, and whether negated. None if there is none."""
    left, top = rectangles[0][:2]
    found = _at_origin(tuple(Rectangle(r.x - left, r.y - top, *r[2:]) for r in rectangles), tilted)
    if not (found and 0 <= left < MAX_WINDOW and 0 <= top < MAX_WINDOW):
        return None
    return found[0] | join(Shape, x=left, y=top), found[1]


@lru_cache(4096)
def _at_origin(rectangles: tuple[Rectangle, ...], tilted: bool) -> tuple[int, bool] | None:
    """Most of a cascade's features differ from another only in their place."""
    outer, first, *_ = rectangles
    if outer.weight != -1 or first.weight not in range(1, position(Shape, "weight")[1] + 1):
        return None
    if min(outer.width, outer.height, first.width, first.height) < 1:
        return None
    across = _CUT_BY_RATIO.get(divmod(outer.width, first.width), ())
    down = _CUT_BY_RATIO.get(divmod(outer.height, first.height), ())
    for cuts in product(across, down):
        fields: dict[str, Any] = {
            "cell_width": outer.width // CUTS[cuts[0]][1],
            "cell_height": outer.height // CUTS[cuts[1]][1],
            "across": int(cuts[0]),
            "down": int(cuts[1]),
            "weight": int(first.weight),
            "checkered": int(len(rectangles) == 3),
            "tilted": int(tilted),
        }
        shape = join(Shape, **fields)
        whole, *inner = to_rectangles(shape)
        if whole != outer:
            continue
        if sorted(inner) == sorted(rectangles[1:]):
            return shape, False
        if first.weight == 2 and _other_half(whole, inner, tilted) == sorted(rectangles[1:]):
            return shape, True
    return None


def _other_half(whole: Rectangle, inner: list[Rectangle], tilted: bool) -> list[Rectangle]:
    """What ``inner`` leaves of ``whole``, if that is one half or two opposite quarters."""
    cell = inner[0]
    cells = {
        cell._replace(x=whole.x + across - tilted * down, y=whole.y + down + tilted * across)
        for across in range(0, whole.width, cell.width)
        for down in range(0, whole.height, cell.height)
    }
    is_half = len(cells) == 2 * len(inner) and cells >= set(inner)
    return sorted(cells - set(inner)) if is_half else []


_FIELDS = ("x", "y", "cell_width", "cell_height", "across", "down", "weight", "checkered", "tilted")
_CUT_BY_RATIO = {(1, 0): (Cut.WHOLE,), (2, 0): (Cut.HALF, Cut.MIDDLE), (3, 0): (Cut.THIRD,)}
