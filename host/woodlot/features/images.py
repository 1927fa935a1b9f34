"""Lay small images out as the rows that a deep forest reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import DataError


def flat_images(X: Any, shape: Sequence[int] | None = None) -> Any:
    """Images, of ``shape`` if that is given, as a row each. Anything else is returned as it is."""
    is_listed = isinstance(X, list | tuple) and len(X) > 0 and getattr(X[0], "ndim", 0) == 2
    if not is_listed and getattr(X, "ndim", 0) != 3:
        return X
    if is_listed and len({np.shape(image) for image in X}) > 1:
        raise DataError("the images are not all of the same size")
    count, height, width = (images := np.asarray(X)).shape
    if shape is not None and tuple(shape) != (height, width):
        raise DataError(f"images of {height} x {width} need input_shape=({height}, {width})")
    return images.reshape(count, height * width)
