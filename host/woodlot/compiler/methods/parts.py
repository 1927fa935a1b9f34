"""The parts that the images of several methods have."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.ranks import NO_RANK
from woodlot_hw.format.store import AREA_LIMIT, DEFAULT_AREA_START

from ...errors import ModelError
from ...features.ranks import TABLE, Ranks
from ...features.rows import Conventions


def describe(model: Any, **more: Any) -> dict[str, Any]:
    """The ``about`` of an estimator."""
    names = getattr(model, "feature_names_in_", None)
    about = {
        "kind": "regressor",
        "source": type(model).__name__,
        "features": None if names is None else names.tolist(),
    }
    if hasattr(model, "classes_"):
        labels = model.classes_.tolist()
        if not all(isinstance(label, str | int | float) for label in labels):
            raise ModelError(f"labels must be numbers, text or booleans, not {labels[0]!r}")
        about.update(kind="classifier", labels=labels, label_type=model.classes_.dtype.str)
    return about | more


def ranks_among(edges: Sequence[NDArray[np.float32]]) -> Ranks:
    """The input stage that ranks each feature among its own sorted edges."""
    tables = np.zeros(len(edges), TABLE)
    tables["feature"], tables["edges"] = np.arange(len(edges)), list(map(len, edges))
    tables["missing_rank"] = NO_RANK
    return Ranks(
        features=len(edges),
        tables=tables,
        singles=np.concatenate(edges),
        doubles=None,
        refuses_missing=True,
        conventions=Conventions(),
    )


def check_flash(model: Any, least_bytes: int) -> None:
    """Refuse, before the long work of packing, a model that no device's flash can hold."""
    if least_bytes > AREA_LIMIT:
        room = AREA_LIMIT - DEFAULT_AREA_START
        raise ModelError(
            f"this {type(model).__name__} takes over {least_bytes:,} bytes, and the flash has room"
            f" for {room:,}: fit it with max_bytes={room} (--max-bytes)"
        )
