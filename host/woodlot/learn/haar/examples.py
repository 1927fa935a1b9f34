"""Gather the positives and the backgrounds, in whatever form they were given."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import affine_transform

from woodlot_hw.format.cascades import MAX_TILTED_HEIGHT, MAX_WINDOW

from ...data.photos import find_photos, read_grey, read_vec, shrink
from ...errors import DataError
from ...features.haar.cascade import check_window

#: Unless a window is given, larger positives are scaled down to about this side.
_USUAL_SIDE = 24
#: The most that a copy is moved, in pixels; enlarged, as a share; and turned, in radians.
_JITTER = np.array([0.75, 0.75, 0.05, 0.07])


class Backgrounds(NamedTuple):
    """Photographs without the object."""

    #: Those of just the window's size.
    patches: NDArray[np.uint8]
    #: The others, as they were given: files are read again when needed, to spare memory.
    photos: list[Any]
    #: A hash of all their pixels.
    digest: str


def gather_backgrounds(given: Any, width: int, height: int) -> Backgrounds:
    """Read each background once, so that a bad one is refused before any training."""
    digest, patches, photos = hashlib.sha256(), [], []
    for photo in _listed(given):
        grey = read_grey(photo)
        digest.update(grey.data)
        if grey.shape == (height, width):
            patches.append(grey)
        else:
            photos.append(photo)
    stack = np.array(patches, np.uint8).reshape(-1, height, width)
    return Backgrounds(stack, photos, digest.hexdigest())


def _listed(photos: Any) -> list[Any]:
    """Each photograph of a folder, a list file, an array of them or a sequence, still unread."""
    if isinstance(photos, str | os.PathLike):
        return list(find_photos(photos))
    if not isinstance(photos, Iterable):
        raise DataError(f"expected photographs or their folder, not {type(photos).__name__}")
    return list(photos)


def to_patches(photos: Any, window: tuple[int, int] | None) -> NDArray[np.uint8]:
    """Photographs or a .vec file as (count, height, width) pixels, scaled to fill the window."""
    window = None if window is None else (int(window[0]), int(window[1]))
    if isinstance(photos, str | os.PathLike) and Path(photos).suffix.lower() == ".vec":
        photos, window = (patches := read_vec(photos, window)), patches.shape[:0:-1]
    photos = _listed(photos)
    if window is None:
        if not photos:
            raise DataError("there are no positives")
        height, width = np.median([read_grey(photo).shape for photo in photos[:100]], axis=0)
        side = (width * height) ** 0.5
        excess = max(side / _USUAL_SIDE, width / MAX_WINDOW, height / MAX_TILTED_HEIGHT, 1)
        window = round(width / excess), round(height / excess)
    check_window(*window)
    greys = map(read_grey, photos)
    fitted = [grey if grey.shape == window[::-1] else shrink(grey, *window) for grey in greys]
    return np.array(fitted, np.uint8).reshape(-1, *window[::-1])


def with_jitter(patches: NDArray[np.uint8], copies: int, seed: int) -> NDArray[np.uint8]:
    """The patches, then copies that are a little off, as a detector's nearest window will be."""
    random, centre = np.random.default_rng(seed), (np.array(patches.shape[1:]) - 1) / 2
    jittered = np.tile(patches, (1 + copies, 1, 1))
    for patch in jittered[len(patches) :]:
        *shift, growth, angle = random.uniform(-_JITTER, _JITTER)
        cosine, sine = np.cos(angle), np.sin(angle)
        matrix = (1 + growth) * np.array([[cosine, -sine], [sine, cosine]])
        offset = centre + shift - matrix @ centre
        patch[:] = affine_transform(patch, matrix, offset, order=1, mode="nearest")
    return jittered
