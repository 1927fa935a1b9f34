"""What the parameters of a ``HaarCascade`` may be, and what follows from them."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.cascades import MAX_HEIGHT, MAX_RECTANGLE, MAX_TILTED_HEIGHT, Shape
from woodlot_hw.format.nodes import MAX_OUTPUTS
from woodlot_hw.format.records import pick

from ...errors import ModelError
from ...features.haar.shapes import KINDS, every_shape
from ...image.cascades import pixels_in
from ..checks import check_range

_RANGES: dict[str, tuple[type, float, float]] = {
    "n_stages": (Integral, 1, MAX_OUTPUTS),
    "min_hit_rate": (Real, 0.5, 1),
    "max_false_alarm": (Real, 0, 0.99),
    "final_false_alarm": (Real, 0, 1),
    "max_trees": (Integral, 1, 4096),
    "max_depth": (Integral, 1, 8),
    "n_features": (Integral, 1, 1 << 24),
    "n_negatives": (Integral, 2, 1 << 20),
    "n_jittered": (Integral, 0, 100),
    "random_state": (Integral, 0, (1 << 32) - 1),
}
_BOOSTS = ("gentle", "discrete")


def check_settings(settings: dict[str, Any]) -> None:
    """Raise ``ModelError`` for a parameter that is out of range."""
    for name, limits in _RANGES.items():
        check_range(name, settings[name], *limits)
    boost, kinds, window, jobs = (settings[name] for name in ("boost", "kinds", "window", "n_jobs"))
    if boost not in _BOOSTS:
        raise ModelError(f"boost must be one of {_BOOSTS}, not {boost!r}")
    if not set(kinds or ()) <= set(KINDS):
        raise ModelError(f"kinds must be among {tuple(KINDS)}, not {kinds!r}")
    sides = np.asarray((0, 0) if window is None else window)
    if sides.shape != (2,) or sides.dtype.kind != "i":
        raise ModelError(f"window must be a width and a height, not {window!r}")
    if not isinstance(jobs, Integral | None) or jobs == 0:
        raise ModelError(f"n_jobs must be a number of cores, or -1 for all of them, not {jobs!r}")


def stage_settings(settings: dict[str, Any]) -> list[Any]:
    """The plain values that decide what a stage becomes, rather than how many there are."""
    numbers = (name for name in _RANGES if name not in ("n_stages", "final_false_alarm"))
    return [settings["boost"], *(float(settings[name]) for name in numbers)]


def candidates(kinds: tuple[str, ...] | None, width: int, height: int) -> NDArray[np.int64]:
    """The shapes to draw from. One too large for the detector's sums is not among them."""
    wanted = [kind for name, kind in KINDS.items() if name in (kinds or KINDS)]
    shapes = np.concatenate([every_shape(kind, width, height) for kind in wanted])
    if not len(shapes):
        raise ModelError(f"no feature of these kinds fits in a window of {width} x {height}")
    return shapes[pixels_in(shapes) <= MAX_RECTANGLE]


def window_misfit(shapes: NDArray[np.int64], height: int) -> str | None:
    """Why a cascade of these shapes will not run on the detector, if its window is to blame."""
    rows = MAX_TILTED_HEIGHT if pick(Shape, "tilted", shapes).any() else MAX_HEIGHT
    if height <= rows:
        return None
    return (
        f"a window of {height} rows does not fit the board, whose detector takes {rows}:"
        " only OpenCV and the golden model will run this cascade"
    )
