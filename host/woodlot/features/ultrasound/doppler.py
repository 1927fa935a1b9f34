"""From the ADCs' words to range-Doppler maps, and to the health of each frame."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.records import join
from woodlot_hw.format.ultrasound import (
    ADC_BITS,
    FACTOR_SHIFT,
    GATES,
    GUARD_BITS,
    HOP,
    PULSE_SAMPLES,
    PULSES,
    RECEIVERS,
    TICKS_PER_CYCLE,
    TWIDDLES,
    WINDOW,
    EchoHealth,
)

_FULL_SCALE = (1 << ADC_BITS) - 1
_STAGES = (PULSES - 1).bit_length()
_HALF = PULSES // 2
_BIT_REVERSED = np.array([int(f"{n:0{_STAGES}b}"[::-1], 2) for n in range(PULSES)])
_WINDOW, _TWIDDLES = np.array(WINDOW), np.array(TWIDDLES)


def demodulate(words: NDArray[np.uint16]) -> NDArray[np.int16]:
    """(pulses, PULSE_SAMPLES, RECEIVERS) words to I and Q: (pulses, RECEIVERS, GATES, 2)."""
    samples = (words & _FULL_SCALE).astype(np.int16).reshape(-1, GATES, TICKS_PER_CYCLE, RECEIVERS)
    s0, s1, s2, s3 = samples.transpose(2, 0, 3, 1)
    return np.stack([s1 - s3, s0 - s2], axis=-1)


def range_doppler_maps(phasors: NDArray[np.int16]) -> NDArray[np.uint16]:
    """(pulses, ..., 2) of I and Q to (frames, ..., PULSES) magnitudes, from fastest away.

    I and Q are within +-4095. A tone of amplitude A in the middle of a bin comes out as 8 A.
    """
    series = np.moveaxis(phasors.reshape(len(phasors), -1, 2), 0, 1)
    maps = _transform(np.ascontiguousarray(series, np.int16))
    return maps.reshape(len(maps), *phasors.shape[1:-1], PULSES)


def health(words: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """The bits of each frame's ``EchoHealth``."""
    absent, lively, clipping = _by_hop(np.ascontiguousarray(words))
    flags = join(EchoHealth, absent=absent, stuck=~lively, clipping=clipping)
    return (flags[:-1] | flags[1:]).astype(np.uint16)


@njit(cache=True, nogil=True)
def _by_hop(words: NDArray[np.uint16]) -> NDArray[np.int64]:
    """For each hop, the bits of the receivers that are absent, that have I or Q, and that clip."""
    found = np.zeros((3, len(words) // HOP), np.int64)
    for hop in range(found.shape[1]):
        for receiver in range(RECEIVERS):
            absent = lively = clipping = False
            for pulse in range(hop * HOP, (hop + 1) * HOP):
                for tick in range(PULSE_SAMPLES):
                    word = words[pulse, tick, receiver]
                    sample = word & _FULL_SCALE
                    absent |= word != sample
                    # I and Q are differences of samples two ticks apart.
                    lively |= sample != words[pulse, tick ^ 2, receiver] & _FULL_SCALE
                    clipping |= sample in (0, _FULL_SCALE)
            for kind, flag in enumerate((absent, lively, clipping)):
                found[kind, hop] |= flag << receiver
    return found


@njit(cache=True, nogil=True)
def _transform(series: NDArray[np.int16]) -> NDArray[np.uint16]:
    frames = max(0, (series.shape[1] - PULSES) // HOP + 1)
    maps = np.empty((frames, len(series), PULSES), np.uint16)
    words, paired = np.empty((PULSES, 2), np.int64), np.empty((PULSES, 2), np.int64)
    for frame in range(frames):
        for gate in range(len(series)):
            for part in range(2):
                pulses = series[gate, frame * HOP : frame * HOP + PULSES, part]
                clutter = pulses.sum() >> _STAGES - GUARD_BITS
                for index in range(PULSES):
                    pulse = _BIT_REVERSED[index]
                    moving = (np.int64(pulses[pulse]) << GUARD_BITS) - clutter
                    words[index, part] = moving * _WINDOW[pulse] >> FACTOR_SHIFT

            for stage in range(_STAGES):
                for k in range(_HALF):
                    angle = k & -(_HALF >> stage)
                    a, b = words[2 * k + 1, 0], words[2 * k + 1, 1]
                    c, d = _TWIDDLES[angle, 0], _TWIDDLES[angle, 1]
                    turned = (a * c - b * d >> FACTOR_SHIFT, a * d + b * c >> FACTOR_SHIFT)
                    for part in range(2):
                        paired[k, part] = words[2 * k, part] + turned[part] >> 1
                        paired[k + _HALF, part] = words[2 * k, part] - turned[part] >> 1
                words, paired = paired, words

            for k in range(PULSES):
                a, b = abs(words[k, 0]), abs(words[k, 1])
                maps[frame, gate, k ^ _HALF] = max(a, b) + (min(a, b) >> 2) + (min(a, b) >> 3)
    return maps
