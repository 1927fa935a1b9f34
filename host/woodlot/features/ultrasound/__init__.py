"""The golden model of the ultrasonic front end: the gateware's very integers, stage by stage."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from woodlot_hw.format.ultrasound import (
    COARSE_SPEEDS,
    FEATURES,
    GATES,
    HOP,
    PULSE_SAMPLES,
    PULSES,
    RECEIVERS,
)

from ...errors import DataError
from .doppler import demodulate, health, range_doppler_maps
from .measures import FEATURE_NAMES, MOVEMENT, coarse_maps, frame_features
from .units import FRAME_RATE

__all__ = ["FEATURE_NAMES", "FRAME_RATE", "MOVEMENT", "Frames", "process"]

#: Frames worked on at once, which bounds the memory that a long stream takes.
_BATCH = 256


class Frames(NamedTuple):
    """What the front end gives for each frame."""

    #: (frames, FEATURES), named by ``FEATURE_NAMES``.
    features: NDArray[np.int16]
    #: The bits of an ``EchoHealth``; zero is good.
    health: NDArray[np.uint16]
    #: (frames, GATES, COARSE_SPEEDS).
    coarse_maps: NDArray[np.uint8]


def process(samples: ArrayLike) -> Frames:
    """Turn the ADCs' words, (pulses, PULSE_SAMPLES, RECEIVERS), into frames.

    Frame k is made of the ``PULSES`` pulses from ``k * HOP``, and depends on no others.
    """
    words = np.asarray(samples)
    if words.shape[1:] != (PULSE_SAMPLES, RECEIVERS) or words.dtype != np.uint16:
        raise DataError(
            f"echoes must be uint16 with the shape (pulses, {PULSE_SAMPLES}, {RECEIVERS}), "
            f"not {words.dtype} with {words.shape}"
        )
    count = max(0, (len(words) - PULSES) // HOP + 1)
    frames = Frames(
        np.empty((count, FEATURES), np.int16),
        np.empty(count, np.uint16),
        np.empty((count, GATES, COARSE_SPEEDS), np.uint8),
    )
    for first in range(0, count, _BATCH):
        batch = slice(first, first + _BATCH)
        part = words[first * HOP : (first + _BATCH - 1) * HOP + PULSES]
        maps = range_doppler_maps(demodulate(part))
        frames.features[batch] = frame_features(maps)
        frames.health[batch] = health(part)
        frames.coarse_maps[batch] = coarse_maps(maps)
    return frames
