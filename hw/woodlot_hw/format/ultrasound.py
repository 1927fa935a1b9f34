"""The ultrasonic front end's timing, its number formats and what it says about a frame."""

import enum
import math

from amaranth.lib import data

CARRIER_HZ = 40_000
#: Time is counted in ticks. At four to a carrier cycle, I and Q take a subtraction each.
TICKS_PER_CYCLE = 4
TICK_HZ = TICKS_PER_CYCLE * CARRIER_HZ
BURST_TICKS = 24
#: From one burst to the next: 608.4 pulses a second, and so 19.01 frames.
PULSE_TICKS = 263

RECEIVERS = 3
GATES = 8
#: A range gate is sampled at the four ticks from ``FIRST_GATE_TICK + gate * GATE_TICKS``.
FIRST_GATE_TICK = 88
GATE_TICKS = 24
PULSE_SAMPLES = GATES * TICKS_PER_CYCLE
ADC_BITS = 12

#: A frame is the FFT of so many pulses, and a new one starts every ``HOP`` pulses.
PULSES = 64
HOP = 32
#: I and Q gain this many fraction bits before the FFT.
GUARD_BITS = 4
#: Window and twiddle factors have this many fraction bits.
FACTOR_SHIFT = 14

#: A cell of a map counts by what it exceeds a threshold: ``FLOOR`` plus the map's sum shifted by
#: ``THRESHOLD_SHIFT``, which is twice its mean.
FLOOR = 32
THRESHOLD_SHIFT = 8
#: Speeds are in Doppler bins and ranges in gates, with this many fraction bits.
FRACTION_BITS = 8
#: The range of gate 0. It allows for the delay of two transducers that are 2 kHz wide.
NEAREST_HALF_GATES = 3
#: Levels are base-two logarithms, with this many fraction bits.
LEVEL_BITS = 6
FEATURES = 45

#: The coarse map has, gate by gate, the greater of each two Doppler bins of the last receiver,
#: from fastest away to fastest towards. A cell is a byte: a logarithm with four fraction bits.
COARSE_SPEEDS = PULSES // 2
COARSE_CELLS = GATES * COARSE_SPEEDS
COARSE_LEVEL_BITS = 4


class Receiver(enum.IntEnum):
    """Three corners of a square around the transmitter. ``FAR`` is beyond ``RIGHT``."""

    LEFT = 0
    RIGHT = 1
    FAR = 2


class Measure(enum.IntEnum):
    """What is measured on each receiver's map. All are zero if no cell passes the threshold."""

    LEVEL = 0
    LEVEL_TOWARDS = 1
    LEVEL_AWAY = 2
    MEAN_SPEED_TOWARDS = 3
    MEAN_SPEED_AWAY = 4
    MEAN_SPEED = 5
    LARGEST_SPEED_TOWARDS = 6
    LARGEST_SPEED_AWAY = 7
    PEAK_SPEED = 8
    MEAN_RANGE = 9
    SMALLEST_RANGE = 10
    LARGEST_RANGE = 11
    AREA = 12


#: A frame's features in order: a measure of a receiver, less that of another if there is one.
FEATURE_TERMS: tuple[tuple[Measure, Receiver, Receiver | None], ...] = (
    *((measure, receiver, None) for receiver in Receiver for measure in Measure),
    *(
        (measure, *pair)
        for pair in ((Receiver.RIGHT, Receiver.LEFT), (Receiver.FAR, Receiver.RIGHT))
        for measure in (Measure.LEVEL, Measure.LARGEST_SPEED_TOWARDS, Measure.LARGEST_SPEED_AWAY)
    ),
)

#: The Hann window.
WINDOW = tuple(round(math.sin(math.pi * n / PULSES) ** 2 * 2**FACTOR_SHIFT) for n in range(PULSES))
#: The real and imaginary parts of ``exp(-2 pi j k / PULSES)``.
TWIDDLES = tuple(
    (round(math.cos(angle) * 2**FACTOR_SHIFT), round(-math.sin(angle) * 2**FACTOR_SHIFT))
    for angle in (math.tau * k / PULSES for k in range(PULSES // 2))
)


class EchoHealth(data.Struct):
    """Why a frame cannot be trusted; zero if it can. The first three have a bit per receiver."""

    #: A word from the ADC lacked its four leading zeros, as when only the pull-up is there.
    absent: RECEIVERS
    #: Every I and Q was zero for half the frame, which a live amplifier's noise rules out.
    stuck: RECEIVERS
    #: A sample was at either end of the ADC's range.
    clipping: RECEIVERS
    #: The frame before this one was dropped, because the one before that had not been taken.
    overrun: 1
