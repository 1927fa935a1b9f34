"""What the front end's integers mean in metres and seconds."""

from woodlot_hw.format.ultrasound import (
    CARRIER_HZ,
    FRACTION_BITS,
    GATE_TICKS,
    HOP,
    PULSE_TICKS,
    PULSES,
    TICK_HZ,
)

#: In air at 20 degrees Celsius.
SOUND_SPEED = 343.0
PULSE_RATE = TICK_HZ / PULSE_TICKS
FRAME_RATE = PULSE_RATE / HOP

#: Metres from one gate to the next, and metres a second from one Doppler bin to the next.
GATE_METRES = SOUND_SPEED * GATE_TICKS / TICK_HZ / 2
BIN_SPEED = SOUND_SPEED / CARRIER_HZ / 2 * PULSE_RATE / PULSES
#: The same for one count of a feature.
RANGE_UNIT = GATE_METRES / (1 << FRACTION_BITS)
SPEED_UNIT = BIN_SPEED / (1 << FRACTION_BITS)
