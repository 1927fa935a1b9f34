"""What the three ADCs would see of point scatterers. All of it is simulated.

The transmitter is at the origin and faces up, along z. The user's right is +x, and away from the
user is +y. Lengths are in metres and amplitudes in steps of the ADC.
"""

import functools
import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.ultrasound import (
    ADC_BITS,
    BURST_TICKS,
    FIRST_GATE_TICK,
    GATE_TICKS,
    GATES,
    PULSE_SAMPLES,
    PULSE_TICKS,
    RECEIVERS,
    TICK_HZ,
    TICKS_PER_CYCLE,
)

from ..errors import DataError
from ..features.ultrasound.units import PULSE_RATE, SOUND_SPEED

#: In the order of ``Receiver``.
RECEIVER_PLACES = np.array([[-0.035, -0.035, 0.0], [0.035, -0.035, 0.0], [0.035, 0.035, 0.0]])
#: A scatterer of strength one, this far above the sensor, gives an echo of about one step.
USUAL_RANGE = 0.14
#: The amplifiers' noise, root mean square.
NOISE = 4.0

_BANDWIDTH_HZ = 2000.0
#: A transducer is 6 dB down at 40 degrees from its axis.
_BEAM_POWER = math.log(0.5) / math.log(math.cos(math.radians(40)))
#: Air takes 1.3 dB a metre at this frequency.
_ABSORPTION = 1.3 / 20 * math.log(10)
#: What a receiver hears straight from the transmitter.
_CROSSTALK = 800.0
#: Draughts and warmth make static echoes wander by this share, over about a second.
_WANDER = 0.01

_TICKS = np.add.outer(
    FIRST_GATE_TICK + GATE_TICKS * np.arange(GATES), range(TICKS_PER_CYCLE)
).ravel()
_TURN = math.tau / TICKS_PER_CYCLE
#: Echoes are followed for this many ticks of delay, in steps of a fraction of a tick.
_LONGEST_DELAY, _STEPS = 4 * PULSE_TICKS, 8
#: Pulses that are digitised at once: few enough to stay in the processor's cache.
_BATCH = 256


def echoes(paths: NDArray[np.float64], strengths: NDArray[np.complex128]) -> NDArray[np.float64]:
    """The signal (pulses, PULSE_SAMPLES, RECEIVERS) of scatterers at (pulses, scatterers, 3)."""
    if paths.shape[1:] != (len(strengths), 3) or not np.isfinite(paths).all():
        raise DataError(f"each of {len(strengths)} scatterers needs a place for each pulse")
    return _sum_echoes(np.ascontiguousarray(paths), strengths.astype(complex), _responses())


def room(rng: np.random.Generator) -> NDArray[np.float64]:
    """One pulse of static clutter: the crosstalk, and things that stand about."""
    things = rng.uniform([-0.25, -0.25, 0.05], [0.25, 0.25, 0.6], (1, 12, 3))
    clutter = echoes(things, 400 * (rng.normal(size=12) + 1j * rng.normal(size=12)))[0]
    for receiver, place in enumerate(RECEIVER_PLACES):
        delay = math.hypot(*place) / SOUND_SPEED * TICK_HZ
        amplitude = _CROSSTALK * rng.uniform(0.6, 1) * np.exp(1j * rng.uniform(0, math.tau))
        real, imaginary = _responses()[round(delay * _STEPS)]
        clutter[:, receiver] += amplitude.real * real - amplitude.imag * imaginary
    return clutter


def digitise(
    signal: NDArray[np.float64], clutter: NDArray[np.float64], rng: np.random.Generator
) -> NDArray[np.uint16]:
    """The ADCs' words for a signal among wandering clutter and noise."""
    seconds = np.arange(len(signal)) / PULSE_RATE
    wander = 1 + _WANDER * np.sin(rng.uniform(0.5, 2) * seconds + rng.uniform(0, math.tau))
    words = np.empty(signal.shape, np.uint16)
    for first in range(0, len(signal), _BATCH):
        batch = slice(first, first + _BATCH)
        volts = NOISE * rng.standard_normal(words[batch].shape, np.float32) + signal[batch]
        volts += wander[batch, None, None] * clutter + (1 << ADC_BITS - 1)
        words[batch] = np.rint(volts, out=volts).clip(0, (1 << ADC_BITS) - 1, out=volts)
    return words


@functools.cache
def _responses() -> NDArray[np.float64]:
    """For each delay, the real and imaginary samples of an echo, less the phase of that delay.

    The burst rings through two resonators, and what earlier bursts have left is added in.
    """
    ringing = TICK_HZ / (math.pi * _BANDWIDTH_HZ)

    def step_response(ticks: NDArray[np.float64]) -> NDArray[np.float64]:
        elapsed = np.maximum(ticks, 0) / ringing
        return 1 - (1 + elapsed) * np.exp(-elapsed)

    delays = np.arange(_LONGEST_DELAY * _STEPS) / _STEPS
    since_bursts = _TICKS + PULSE_TICKS * np.arange(_LONGEST_DELAY // PULSE_TICKS + 1)[:, None]
    ticks = since_bursts - delays[:, None, None]
    envelope = step_response(ticks) - step_response(ticks - BURST_TICKS)
    samples = (envelope / envelope.max() * np.exp(1j * _TURN * since_bursts)).sum(axis=1)
    return np.stack([samples.real, samples.imag], axis=1)


@njit(cache=True, nogil=True)
def _sum_echoes(
    paths: NDArray[np.float64], strengths: NDArray[np.complex128], responses: NDArray[np.float64]
) -> NDArray[np.float64]:
    signal = np.zeros((len(paths), RECEIVERS, PULSE_SAMPLES))
    for pulse in range(len(paths)):
        for scatterer, strength in enumerate(strengths):
            x, y, z = paths[pulse, scatterer]
            out = math.sqrt(x * x + y * y + z * z)
            for receiver in range(RECEIVERS):
                aside_x = x - RECEIVER_PLACES[receiver, 0]
                aside_y = y - RECEIVER_PLACES[receiver, 1]
                back = math.sqrt(aside_x * aside_x + aside_y * aside_y + z * z)
                delay = (out + back) / SOUND_SPEED * TICK_HZ
                if z <= 0 or delay >= _LONGEST_DELAY - 1:
                    continue
                beams = _BEAM_POWER * math.log(z * z / (out * back))
                gain = math.exp(beams - _ABSORPTION * (out + back)) * USUAL_RANGE**2 / (out * back)
                echo = strength * gain * complex(math.cos(_TURN * delay), -math.sin(_TURN * delay))
                step = round(delay * _STEPS)
                for sample in range(PULSE_SAMPLES):
                    real, imaginary = responses[step, 0, sample], responses[step, 1, sample]
                    signal[pulse, receiver, sample] += echo.real * real - echo.imag * imaginary
    return signal.transpose(0, 2, 1)
