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

    In a movement, each row is close to the one before. Less roughness is needed as proof when each
    label has just one recording, as in a sorted table.
    """
    assert data.y is not None and data.files is not None
    files, labels = data.files.tolist(), data.y.tolist()
    runs = list(zip(files, labels, strict=True))
    # Two files may be the training and the test rows of one table.
    in_one_table = data.label and len(set(files)) <= 2 and len(set(files)) < len(runs)
    if not in_one_table or any(map(tuple.__eq__, runs, runs[1:])):
        return
    has_order = any(named_role(name) in ("time", "frame", "recording") for name in data.aside)
    is_sorted, roughness = len(set(labels)) == len(runs), _roughness(data)
    if (is_sorted and roughness > 0.25) or (not has_order and roughness > 0.7):
        raise DataError(
            f"{files[0]} looks like a plain table, not recordings of gestures: only changes of "
            f"{data.label} part it, into {len(runs)} pieces. {PLAIN_TABLE_ADVICE}. If it is a log "
            "of movements, pass --cut, --window N or --recording COLUMN"
        )


def _roughness(data: Dataset) -> float:
    """Near 0 if some columns move smoothly, and near 1 if their rows could be in any order."""
    recordings = list(map(np.asarray, data.X))
    steps = sum((np.diff(one, axis=0) ** 2).sum(axis=0) for one in recordings)
    # What the squared steps would add up to if the rows were shuffled.
    shuffled = sum(2 * len(one) * one.var(axis=0) for one in recordings)
    varying = np.asarray(shuffled) > 0
    ratios = np.asarray(steps)[varying] / np.asarray(shuffled)[varying]
    return float(np.quantile(ratios, 0.25)) if len(ratios) else 0.0
