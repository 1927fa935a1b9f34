"""One self-contained page about a trained gesture model: no scripts, and nothing to fetch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from woodlot_hw.boards import BOARDS

from ..device.estimate import estimate
from ..image import Image
from ..image.capacity import shortfalls, words_on_chip
from ..learn import GestureForest
from ..learn.evaluation import Evaluation
from ..learn.importance import channel_importances
from .curves import HEIGHT, WIDTH, template_plots

_SHOWN_CHANNELS = 16
_TEMPLATES = Environment(
    loader=PackageLoader(__name__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"percent": "{:.1%}".format, "count": "{:,}".format}


def render_report(
    title: str,
    model: GestureForest,
    image: Image,
    evaluation: Evaluation,
    X: Any,
    y: Any,
    notes: Sequence[str] = (),
) -> bytes:
    """The page, in UTF-8. ``X`` and ``y`` supply the examples drawn beside the templates."""
    names = model.channel_names_ or [f"channel {n}" for n in range(model.n_features_in_)]
    shares = channel_importances(model)
    ranking = np.argsort(-shares, kind="stable")
    page = _TEMPLATES.get_template("page.html").render(
        title=title,
        notes=notes,
        evaluation=evaluation,
        confusion=evaluation.confusion.tolist(),
        image=image,
        size=len(bytes(image)),
        boards=[_on_board(image, name) for name in BOARDS],
        channels=[(names[n], shares[n]) for n in ranking[:_SHOWN_CHANNELS]],
        other_channels=shares[ranking[_SHOWN_CHANNELS:]].tolist(),
        cost_share=max(1 - shares.sum(), 0),
        plots=template_plots(model, X, np.asarray(y)),
        view_box=f"0 0 {WIDTH} {HEIGHT}",
    )
    # A label taken from a file's name may hold bytes that are no text.
    return page.encode(errors="replace")


def _on_board(image: Image, name: str) -> dict[str, Any]:
    config = BOARDS[name].config
    if reasons := shortfalls(image, config.engine, BOARDS[name].model_bytes):
        return {"name": name, "reasons": reasons}
    return {
        "name": name,
        "reasons": [],
        "megahertz": config.clock_hz / 1e6,
        "on_chip": words_on_chip(image, config.engine) / len(image.nodes),
        "cycles": estimate(image, config.engine),
    }
