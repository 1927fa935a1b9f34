"""Seeded aligners and recordings that favour ties, saturation and extreme codes."""

import numpy as np

from woodlot.features.alignment import Aligner
from woodlot.features.views import reciprocal
from woodlot_hw.format.gestures import (
    FEATURE_WORDS,
    GUIDES,
    MAX_CHANNELS,
    MAX_FRAMES,
    MAX_TEMPLATES,
    SUMMARY_ROWS,
    Alignment,
)
from woodlot_hw.format.image import Outline, Section
from woodlot_hw.format.records import join

#: Channels, frames, templates and band.
CORNERS = [
    (1, 2, 1, 0),
    (1, 2, 32, 1),
    (1, 32, 1, 31),
    (1, 9, 1, 1),
    (2, 32, 32, 31),
    (96, 2, 32, 0),
    (96, 19, 2, 2),
    (60, 32, 3, 5),
    (45, 19, 8, 4),
    (6, 19, 7, 4),
]


def random_shape(rng):
    frames = int(rng.integers(2, MAX_FRAMES + 1))
    room = min(MAX_CHANNELS, FEATURE_WORDS // (frames + SUMMARY_ROWS))
    channels = int(rng.integers(1, rng.choice([3, 12, room]) + 1))
    templates = int(rng.integers(1, rng.choice([4, 10, MAX_TEMPLATES]) + 1))
    return channels, frames, templates, int(rng.integers(rng.choice([4, frames, MAX_FRAMES])))


def random_aligner(rng, channels, frames, templates, band):
    scale = rng.choice([2, 256 // channels + 1, 1 << 15])
    guides = rng.integers(rng.choice([2, 256]), size=(templates, frames, GUIDES))
    # All guides at one end of their range, against the other end, give the highest costs.
    guides[0] = rng.choice([guides[0], np.full_like(guides[0], 255)])
    offsets = rng.choice([[0] * GUIDES, [128] * GUIDES, rng.integers(-(1 << 15), 1 << 15, GUIDES)])
    return Aligner(
        weights=rng.integers(-scale, scale, (channels, GUIDES)).astype(np.int16),
        offsets=offsets.astype(np.int16),
        templates=guides.astype(np.uint8),
        zeros=rng.choice([0, 0xFFFF, *rng.integers(1 << 16, size=4)], channels).astype(np.uint16),
        band=band,
        penalty=int(rng.choice([0, 0, 1, 30, 1023])),
    )


def random_recording(rng, frames, channels):
    size = frames, channels
    kinds = [
        rng.integers(1 << 16, size=size),
        rng.choice([0, 0xFFFF], size),
        rng.integers(1 << 15, (1 << 15) + 40, size),
        np.broadcast_to(rng.choice([0, 0xFFFF], channels), size),
    ]
    return kinds[rng.choice(4, p=[0.6, 0.2, 0.1, 0.1])].astype(np.uint16)


def table_words(aligner):
    """The (section, index, word) that load an aligner."""
    (templates, frames, _), channels = aligner.templates.shape, len(aligner.zeros)
    shape = {"channels": channels, "frames": frames, "templates": templates}
    padded = np.zeros((templates, MAX_FRAMES, GUIDES), np.uint8)
    padded[:, :frames] = aligner.templates
    sections = {
        Section.OUTLINE: [join(Outline, inputs=channels * frames, aligned=1)],
        Section.ALIGNMENT: [join(Alignment, **shape, band=aligner.band, penalty=aligner.penalty)],
        Section.RECIPROCAL: [reciprocal(frames)],
        Section.ZEROS: aligner.zeros,
        Section.WEIGHTS: aligner.weights.view("<u4").ravel(),
        Section.OFFSETS: aligner.offsets.view("<u2"),
        Section.TEMPLATES: padded.view("<u4").ravel(),
    }
    return [(s, i, int(word)) for s, words in sections.items() for i, word in enumerate(words)]
