"""Draw each class's template, with some of its recordings before and after alignment."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.gestures import MAX_TEMPLATES

from ..features.alignment import guide_values
from ..learn import GestureForest
from ..learn.guides import aligned_guides

WIDTH, HEIGHT = 200, 90

_EXAMPLES = 12
_GUIDES = 2
_MARGIN = 3


class Plot(NamedTuple):
    """Curves, each as the ``points`` of an SVG polyline."""

    caption: str
    template: str
    examples: list[str]


def template_plots(model: GestureForest, X: Any, y: NDArray[Any]) -> list[tuple[Any, list[Plot]]]:
    """Per label, two plots for each of the first guides, on the same scale."""
    aligner, rows = model.aligner_, []
    for k, label in enumerate(model.classes_.tolist()):
        members = np.flatnonzero(y == label)
        chosen = [X[n] for n in members[:: -(-len(members) // _EXAMPLES)]]
        codes = model.scaling_.encode(chosen, model.channel_names_)
        recorded = guide_values(codes, aligner.weights, aligner.offsets)
        template = aligner.templates[k % MAX_TEMPLATES]
        aligned = aligned_guides(recorded, template, aligner.band, aligner.penalty)
        plots = []
        for guide in range(min(_GUIDES, template.shape[1])):
            shown = np.append(recorded[..., guide], template[:, guide])
            ends = (int(shown.min()), int(shown.max()) + 1)
            plots += [
                Plot(
                    f"guide {guide + 1}, {state}",
                    _points(template[:, guide], ends),
                    [_points(curve, ends) for curve in curves[..., guide]],
                )
                for state, curves in (("as recorded", recorded), ("aligned", aligned))
            ]
        rows.append((label, plots))
    return rows


def _points(curve: NDArray[Any], ends: tuple[int, int]) -> str:
    xs = np.linspace(_MARGIN, WIDTH - _MARGIN, len(curve))
    ys = np.interp(curve, ends, (HEIGHT - _MARGIN, _MARGIN))
    return " ".join(f"{x:.0f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
