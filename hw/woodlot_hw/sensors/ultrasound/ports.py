"""What enters and leaves the ultrasonic front end, and what passes between its stages."""

from amaranth import signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...format.ultrasound import ADC_BITS, GATES, PULSES, RECEIVERS, Measure

#: An ADC sends four zeros before each sample.
WORD_BITS = 16
MAGNITUDE_BITS = 16
VALUE_BITS = 16


class Pins(wiring.Signature):
    """The transmitter's two sides, and three AD7476A that share a select and a clock.

    Each pin has a register of its own. ``data`` needs pull-ups, by which a missing ADC is known.
    """

    def __init__(self) -> None:
        super().__init__(
            {
                "tx_p": Out(1),
                "tx_n": Out(1),
                "cs_n": Out(1, init=1),
                "sclk": Out(1, init=1),
                "data": In(RECEIVERS),
            }
        )


class Feature(data.Struct):
    """One of a frame's features."""

    value: signed(VALUE_BITS)
    last: 1


class Phasor(data.Struct):
    """The I and Q of one gate of one pulse."""

    real: signed(ADC_BITS + 1)
    imaginary: signed(ADC_BITS + 1)


class EchoPlace(data.Struct):
    """Where a phasor is kept. Pulses are numbered round and round."""

    pulse: range(PULSES)
    gate: range(GATES)
    receiver: range(RECEIVERS)


class Echo(data.Struct):
    """A phasor on its way to be kept."""

    valid: 1
    place: EchoPlace
    phasor: Phasor


class CellPlace(data.Struct):
    """A cell of a map. Speeds run from fastest away; ``PULSES // 2`` is standing still."""

    speed: range(PULSES)
    gate: range(GATES)


class Cell(data.Struct):
    """A cell of a range-Doppler map. ``last`` is high only with ``valid``."""

    valid: 1
    last: 1
    place: CellPlace
    magnitude: MAGNITUDE_BITS


class Measured(data.Struct):
    """One measure of a map."""

    valid: 1
    measure: range(len(Measure))
    value: signed(VALUE_BITS)
