"""An aligner as the tables of an image, and back."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from woodlot_hw.format.gestures import GUIDES, MAX_FRAMES, Alignment
from woodlot_hw.format.image import Section
from woodlot_hw.format.records import join, pick

from .alignment import Aligner
from .views import reciprocal


def to_tables(aligner: Aligner) -> dict[Section, ArrayLike]:
    """The words of each table. Guides that the aligner does not use are zero throughout."""
    count, frames, guides = aligner.templates.shape
    spare = (0, GUIDES - guides)
    weights = np.pad(aligner.weights, ((0, 0), spare))
    templates = np.pad(aligner.templates, ((0, 0), (0, MAX_FRAMES - frames), spare))
    return {
        Section.ALIGNMENT: join(
            Alignment,
            channels=len(aligner.zeros),
            frames=frames,
            templates=count,
            band=int(aligner.band),
            penalty=int(aligner.penalty),
        ),
        Section.RECIPROCAL: reciprocal(frames),
        Section.ZEROS: aligner.zeros,
        Section.WEIGHTS: np.ascontiguousarray(weights, "<i2").view("<u4"),
        Section.OFFSETS: np.pad(aligner.offsets, spare).astype("<i2").view("<u2"),
        Section.TEMPLATES: np.ascontiguousarray(templates, np.uint8).view("<u4"),
    }


def from_tables(words: Callable[[Section], NDArray[np.int64]]) -> Aligner:
    """The aligner in an image, given the image's ``words`` method."""
    shape = int(words(Section.ALIGNMENT)[0])
    templates = words(Section.TEMPLATES).astype("<u4").view(np.uint8)
    frames = pick(Alignment, "frames", shape)
    return Aligner(
        weights=words(Section.WEIGHTS).astype("<u4").view("<i2").reshape(-1, GUIDES),
        offsets=words(Section.OFFSETS).astype("<u2").view("<i2"),
        templates=templates.reshape(-1, MAX_FRAMES, GUIDES)[:, :frames].copy(),
        zeros=words(Section.ZEROS).astype(np.uint16),
        band=pick(Alignment, "band", shape),
        penalty=pick(Alignment, "penalty", shape),
    )
