"""From range-Doppler maps to features."""

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.ultrasound import (
    COARSE_LEVEL_BITS,
    FEATURE_TERMS,
    FLOOR,
    FRACTION_BITS,
    GATES,
    LEVEL_BITS,
    NEAREST_HALF_GATES,
    PULSES,
    THRESHOLD_SHIFT,
    Measure,
)

FEATURE_NAMES = tuple(
    (
        f"{receiver.name}_{measure.name}"
        if other is None
        else f"{receiver.name}_less_{other.name}_{measure.name}"
    ).lower()
    for measure, receiver, other in FEATURE_TERMS
)
#: The features that say how much is moving: each receiver's level, which is zero at rest.
MOVEMENT = tuple(
    index
    for index, (measure, _, other) in enumerate(FEATURE_TERMS)
    if measure is Measure.LEVEL and other is None
)

_SPEEDS = np.arange(PULSES) - PULSES // 2
_TOWARDS, _AWAY = np.maximum(_SPEEDS, 0), np.maximum(-_SPEEDS, 0)
_RANGES = NEAREST_HALF_GATES + 2 * np.arange(GATES) << FRACTION_BITS - 1


def logarithm(values: NDArray[np.integer], fraction_bits: int) -> NDArray[np.int64]:
    """Mitchell's base-two logarithm: the top bit's place, then the next bits. Zero gives zero."""
    wide = np.maximum(values, 1).astype(np.int64)
    exponent = np.frexp(wide)[1] - 1
    return (exponent - 1 << fraction_bits) + (wide << fraction_bits >> exponent)


def measure_maps(maps: NDArray[np.uint16]) -> NDArray[np.int16]:
    """(..., GATES, PULSES) magnitudes to (..., len(Measure)) measures."""
    threshold = FLOOR + (maps.sum(axis=(-2, -1), dtype=np.int32, keepdims=True) >> THRESHOLD_SHIFT)
    weights = np.maximum(maps - threshold, 0)
    by_speed, by_gate = weights.sum(axis=-2, dtype=np.int64), weights.sum(axis=-1, dtype=np.int64)
    total = by_gate.sum(axis=-1)
    divisor = np.maximum(total, 1)
    towards, away = ((by_speed @ side << FRACTION_BITS) // divisor for side in (_TOWARDS, _AWAY))
    peak = weights.reshape(*total.shape, GATES * PULSES).argmax(axis=-1)
    found = {
        Measure.LEVEL: logarithm(total, LEVEL_BITS),
        Measure.LEVEL_TOWARDS: logarithm(by_speed @ (_SPEEDS > 0), LEVEL_BITS),
        Measure.LEVEL_AWAY: logarithm(by_speed @ (_SPEEDS < 0), LEVEL_BITS),
        Measure.MEAN_SPEED_TOWARDS: towards,
        Measure.MEAN_SPEED_AWAY: away,
        Measure.MEAN_SPEED: towards - away,
        Measure.LARGEST_SPEED_TOWARDS: ((by_speed > 0) * _TOWARDS).max(axis=-1) << FRACTION_BITS,
        Measure.LARGEST_SPEED_AWAY: ((by_speed > 0) * _AWAY).max(axis=-1) << FRACTION_BITS,
        Measure.PEAK_SPEED: _SPEEDS[peak % PULSES] << FRACTION_BITS,
        Measure.MEAN_RANGE: by_gate @ _RANGES // divisor,
        Measure.SMALLEST_RANGE: _RANGES[(by_gate > 0).argmax(axis=-1)],
        Measure.LARGEST_RANGE: ((by_gate > 0) * _RANGES).max(axis=-1),
        Measure.AREA: np.count_nonzero(weights, axis=(-2, -1)),
    }
    return np.stack([found[name] * (total > 0) for name in Measure], axis=-1).astype(np.int16)


def frame_features(maps: NDArray[np.uint16]) -> NDArray[np.int16]:
    """(frames, RECEIVERS, GATES, PULSES) magnitudes to (frames, FEATURES) features."""
    measures = measure_maps(maps)
    columns = [
        measures[:, receiver, measure] - (0 if other is None else measures[:, other, measure])
        for measure, receiver, other in FEATURE_TERMS
    ]
    return np.stack(columns, axis=1)


def coarse_maps(maps: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """(frames, RECEIVERS, GATES, PULSES) magnitudes to (frames, GATES, COARSE_SPEEDS) levels."""
    greater = np.maximum(maps[:, -1, :, 0::2], maps[:, -1, :, 1::2])
    return logarithm(greater, COARSE_LEVEL_BITS).astype(np.uint8)
