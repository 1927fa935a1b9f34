"""Leave out a column that is the label under another name, such as ``activity_code``.

A model that learns from one scores perfectly until it meets recordings that have no label.
"""

from dataclasses import replace

import numpy as np

from ..errors import DataError
from ..names import numbered
from .dataset import Dataset


def without_label_codes(data: Dataset) -> Dataset:
    """Drop the channels that hold one value for each label, and another for every other label."""
    if data.y is None:
        return data
    _, firsts, labels = np.unique(data.y, return_index=True, return_inverse=True)
    if not 2 <= len(firsts) <= len(data) / 2:
        return data
    codes = np.array([np.asarray(data.X[n])[0] for n in firsts])
    is_code = np.diff(np.sort(codes, axis=0), axis=0).all(axis=0)
    for recording, label in zip(data.X, labels, strict=True):
        is_code &= (np.asarray(recording) == codes[label]).all(axis=0)
        if not is_code.any():
            return data
    if is_code.all():
        return data
    names = np.array(data.channels or numbered(data.width))
    found = ", ".join(names[is_code])
    if data.channels is None:
        raise DataError(f"{found} only repeats the label; pass --ignore with its number")
    data = data.select(names[~is_code].tolist())
    return replace(data, notes=[*data.notes, f"{found} only repeats the label"])
