"""Learn what the aligner is loaded with: the guides, and a template of each class."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from woodlot_hw.format.gestures import (
    GUIDE_BITS,
    GUIDES,
    MAX_TEMPLATES,
    MIDDLE,
    WEIGHT_SHIFT,
    Alignment,
)
from woodlot_hw.format.records import position

from ..features.alignment import Aligner, guide_values, warp

_MAX_PENALTY = position(Alignment, "penalty")[1]
_MAX_WEIGHT = np.iinfo(np.int16).max
#: The widest guide's standard deviation, in the steps of its eight bits.
_GUIDE_DEVIATION = 36
_AVERAGING_ROUNDS = 3
_RECORDINGS_PER_CLASS = 256
#: Noise added to every standardised channel, so that few recordings cannot mislead the mixes.
_SHRINKAGE = 0.3


def fit_aligner(
    codes: NDArray[np.uint16],
    classes: NDArray[np.intp],
    zeros: NDArray[np.uint16],
    *,
    channels: Sequence[int],
    band: int,
    warp_penalty: float,
    rng: np.random.Generator,
) -> Aligner:
    """Learn guides and templates. The guides are ``channels``, or if that is empty, mixes of all.

    ``warp_penalty`` is in units of a frame's usual distance from its class's mean curve.
    """
    examples = [
        codes[rng.permutation(np.flatnonzero(classes == k))[:_RECORDINGS_PER_CLASS]]
        for k in range(classes.max() + 1)
    ]
    frames = np.concatenate(examples).reshape(-1, codes.shape[2])
    centre, deviation = frames.mean(axis=0), np.maximum(frames.std(axis=0), 1)
    standard = [(example - centre) / deviation for example in examples]
    mixes = np.eye(len(centre))[:, channels] if channels else _discriminants(standard)
    weights, offsets = _fixed_point(mixes / deviation[:, None], frames)
    guides = [guide_values(example, weights, offsets) for example in examples]
    distance = np.mean([abs(g - g.mean(axis=0)).sum(axis=2).mean() for g in guides])
    penalty = min(round(warp_penalty * distance), _MAX_PENALTY)
    # Past the hardware's number of templates, classes share them.
    sharers = [guides[k::MAX_TEMPLATES] for k in range(min(len(guides), MAX_TEMPLATES))]
    templates = np.stack([_template(np.concatenate(g), band, penalty) for g in sharers])
    return Aligner(weights, offsets, templates, zeros, band, penalty)


def aligned_guides(
    guides: NDArray[np.uint8], template: NDArray[np.uint8], band: int, penalty: int
) -> NDArray[np.float64]:
    """The mean of (recordings, frames, guides) values over each of the template's frames."""
    spans = warp(guides, template[None], band, penalty)[0][:, 0]
    first, end = spans[..., 0], spans[..., 1] + 1
    sums = np.pad(guides.cumsum(axis=1, dtype=np.int32), ((0, 0), (1, 0), (0, 0)))
    rows = np.arange(len(guides))[:, None]
    return (sums[rows, end] - sums[rows, first]) / (end - first)[..., None]


def _discriminants(examples: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    """The mixes of channels in which the classes' mean curves move most against their noise."""
    channels = examples[0].shape[2]
    curves = np.concatenate([example.mean(axis=0) for example in examples])
    noise = np.concatenate([e - e.mean(axis=0) for e in examples]).reshape(-1, channels)
    between = curves.T @ curves / len(curves)
    within = noise.T @ noise / len(noise) + _SHRINKAGE * np.eye(channels)
    ratios, mixes = eigh(between, within)
    ratios, mixes = np.maximum(ratios[::-1][:GUIDES], 0), mixes[:, ::-1][:, :GUIDES]
    return mixes * np.sqrt(ratios / (1 + ratios))


def _fixed_point(
    mixes: NDArray[np.float64], frames: NDArray[np.uint16]
) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """Weights and offsets that spread the guides over eight bits and keep their proportions."""
    widest = (frames @ mixes).std(axis=0).max() or 1.0
    weights = mixes * (_GUIDE_DEVIATION << WEIGHT_SHIFT) / widest
    weights = np.rint(weights / max(1, abs(weights).max() / _MAX_WEIGHT))
    means = (frames.mean(axis=0) - MIDDLE) @ weights / (1 << WEIGHT_SHIFT)
    offsets = np.clip(np.rint((1 << GUIDE_BITS - 1) - means), -_MAX_WEIGHT, _MAX_WEIGHT)
    return weights.astype(np.int16), offsets.astype(np.int16)


def _template(guides: NDArray[np.uint8], band: int, penalty: int) -> NDArray[np.uint8]:
    """Average a class's guides, then again and again after aligning them to that average."""
    template = np.rint(guides.mean(axis=0)).astype(np.uint8)
    for _ in range(_AVERAGING_ROUNDS):
        aligned = aligned_guides(guides, template, band, penalty)
        template = np.rint(aligned.mean(axis=0)).astype(np.uint8)
    return template
