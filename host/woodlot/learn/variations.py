"""Make up recordings of a gesture as someone else might make it."""

import numpy as np
from numpy.typing import NDArray

from ..features.scaling import MAX_CODE

Codes = NDArray[np.uint16]
Curves = NDArray[np.float32]

#: A small class is topped up to ``ENOUGH`` recordings, and no class gains more than ``_MOST``.
ENOUGH = 120
_MOST = 500

#: How far a variation moves towards another recording of its class, at most.
_BLEND = 0.4
#: Standard deviations: of the level, against that between recordings; of the logarithms of the
#: whole movement's size and of a channel's; of the ends' and the middle's timing, as shares.
_LEVEL = 0.7
_SIZE, _CHANNEL_SIZE = 0.15, 0.1
_ENDS, _PACE = 0.04, 0.05
#: A mean further from zero than so many standard deviations is a baseline.
_BASELINE = 4


def with_variations(
    codes: Codes, classes: NDArray[np.intp], zeros: Codes, copies: float, rng: np.random.Generator
) -> tuple[Codes, NDArray[np.intp]]:
    """The recordings and their classes, followed by about ``copies`` variations of each."""
    if not copies:
        return codes, classes
    members = [np.flatnonzero(classes == k) for k in range(classes.max() + 1)]
    levels = codes.mean(axis=1, keepdims=True, dtype=np.float32)
    for rows in members:
        levels[rows] -= levels[rows].mean(axis=0)
    # A reading grows in proportion to itself, unless it only ever sits on a large baseline.
    centre, reach = codes.mean(axis=(0, 1)), _BASELINE * codes.std(axis=(0, 1), dtype=np.float32)
    origins = np.clip(zeros, centre - reach, centre + reach).astype(np.float32)
    counts = [max(min(round(copies * len(rows)), _MOST), ENOUGH - len(rows)) for rows in members]
    made = [
        _vary(codes[rows], count, levels, origins, rng)
        for rows, count in zip(members, counts, strict=True)
    ]
    made_classes = np.repeat(np.arange(len(members)), counts)
    return np.concatenate([codes, *made]), np.concatenate([classes, made_classes])


def _vary(
    codes: Codes, count: int, levels: Curves, origins: Curves, rng: np.random.Generator
) -> Codes:
    """Variations of one class. ``levels`` are how recordings' means differ from their class's."""

    def normal(deviation: float, channels: int = 1) -> Curves:
        return deviation * rng.standard_normal((count, 1, channels), np.float32)

    _, frames, channels = codes.shape
    curves = codes[np.resize(rng.permutation(len(codes)), count)].astype(np.float32)
    partners = codes[rng.integers(len(codes), size=count)]
    curves += _BLEND * rng.random((count, 1, 1), np.float32) * (partners - curves)
    curves += normal(_LEVEL) * levels[rng.integers(len(levels), size=count)]
    means = curves.mean(axis=1, keepdims=True)
    curves = means + (curves - means) * np.exp(normal(_SIZE) + normal(_CHANNEL_SIZE, channels))
    curves = origins + (curves - origins) * np.exp(normal(_CHANNEL_SIZE, channels))
    t = np.linspace(0, 1, frames)[:, None]
    times = t + normal(_ENDS) * (1 - t) + normal(_ENDS) * t
    times += normal(_PACE) * np.sin(np.pi * t) + normal(_PACE / 2) * np.sin(2 * np.pi * t)
    return np.clip(np.rint(_at(curves, times[..., 0])), 0, MAX_CODE).astype(np.uint16)


def _at(curves: Curves, times: NDArray[np.float64]) -> Curves:
    """The curves at (recordings, frames) times from 0 to 1, by linear interpolation."""
    last = curves.shape[1] - 1
    places = np.clip(times, 0, 1) * last
    before = np.minimum(places.astype(np.intp), last - 1)
    share = (places - before).astype(np.float32)[..., None]
    rows = np.arange(len(curves))[:, None]
    return curves[rows, before] * (1 - share) + curves[rows, before + 1] * share
