"""Notice a plain table that was read as recordings, one for each run of a label."""

import numpy as np

from ..errors import DataError
from .dataset import Dataset
from .roles import named_role

PLAIN_TABLE_ADVICE = (
    "If each row is a sample of its own, train with --kind deep-forest, or fit a model in "
    "scikit-learn, XGBoost or LightGBM and give it to woodlot compile"
)


def refuse_plain_table(data: Dataset) -> None:
    """Raise if only the labels part the recordings, and they do not look like gestures.

    Either each label has just one, or a row says as good as nothing about the next.
    """
    assert data.y is not None and data.files is not None
    files, labels = data.files.tolist(), data.y.tolist()
    runs = list(zip(files, labels, strict=True))
    # Two files may be the training and the test rows of one table.
    in_one_table = data.label and len(set(files)) <= 2 and len(set(files)) < len(runs)
    if not in_one_table or any(map(tuple.__eq__, runs, runs[1:])):
        return
    has_order = any(named_role(name) in ("time", "frame", "recording") for name in data.aside)
    if len(set(labels)) == len(runs) or (not has_order and _is_rough(data)):
        raise DataError(
            f"{files[0]} looks like a plain table, not recordings of gestures: only changes of "
            f"{data.label} part it, into {len(runs)} pieces. {PLAIN_TABLE_ADVICE}. If it is a log "
            "of movements, pass --cut, --window N or --recording COLUMN"
        )


def _is_rough(data: Dataset) -> bool:
    """Whether neighbouring rows differ nearly as much as any two do, in most columns."""
    recordings = list(map(np.asarray, data.X))
    steps = sum((np.diff(one, axis=0) ** 2).sum(axis=0) for one in recordings)
    # What the squared steps would add up to if the rows were shuffled.
    shuffled = sum(2 * len(one) * one.var(axis=0) for one in recordings)
    return bool(np.mean(steps >= 0.7 * shuffled) > 0.5)
