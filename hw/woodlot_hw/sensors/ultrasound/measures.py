"""Reduce a weighed range-Doppler map to a few numbers."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...format.ultrasound import (
    FRACTION_BITS,
    GATES,
    LEVEL_BITS,
    NEAREST_HALF_GATES,
    PULSES,
    Measure,
)
from ...pipeline import delayed
from .maps import CELLS, logarithm
from .ports import MAGNITUDE_BITS, Cell, Measured

_STILL = PULSES // 2
_WEIGHT = range(CELLS << MAGNITUDE_BITS)
_MOMENT = range(_STILL * CELLS << MAGNITUDE_BITS)
_HALF_GATES = range(NEAREST_HALF_GATES + 2 * GATES)
_WHOLE_BITS = _STILL.bit_length()
_QUOTIENT_BITS = _WHOLE_BITS + FRACTION_BITS
# A measure's cycles: choose the operand, load the divider, divide, take the result.
_LOAD, _TAKE = 1, 2 + _QUOTIENT_BITS


class _Sums(data.Struct):
    weight: _WEIGHT
    weight_towards: _WEIGHT
    weight_away: _WEIGHT
    moment_towards: _MOMENT
    moment_away: _MOMENT
    range_moment: _MOMENT
    fastest_towards: range(_STILL + 1)
    fastest_away: range(_STILL + 1)
    peak: MAGNITUDE_BITS
    peak_speed: range(-_STILL, _STILL)
    nearest: _HALF_GATES
    farthest: _HALF_GATES
    area: range(CELLS + 1)


class Measurer(wiring.Component):
    """Take a map's weights in order, then send out every ``Measure``, one each 17 cycles.

    ``done`` comes with the last, and the next map must wait for it.
    """

    cell: In(Cell)
    measured: Out(Measured)
    done: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        sums = Signal(_Sums)
        self._add_up(m, sums)
        with m.If(self.done):
            m.d.sync += sums.eq(0)

        measure, cycle, working = Signal(range(len(Measure))), Signal(range(_TAKE + 1)), Signal()
        operand = Signal(_MOMENT, reset_less=True)
        level = logarithm(m, operand[: len(sums.weight)], LEVEL_BITS)
        quotient = _divide(m, operand, sums.weight, load=cycle == _LOAD, run=working)
        latest, earlier = self.measured.value, Signal.like(self.measured.value)

        half_gate_shift = FRACTION_BITS - 1
        recipes = {
            Measure.LEVEL: (sums.weight, level),
            Measure.LEVEL_TOWARDS: (sums.weight_towards, level),
            Measure.LEVEL_AWAY: (sums.weight_away, level),
            Measure.MEAN_SPEED_TOWARDS: (sums.moment_towards, quotient),
            Measure.MEAN_SPEED_AWAY: (sums.moment_away, quotient),
            Measure.MEAN_SPEED: (0, delayed(m, earlier - latest)),
            Measure.LARGEST_SPEED_TOWARDS: (0, sums.fastest_towards.shift_left(FRACTION_BITS)),
            Measure.LARGEST_SPEED_AWAY: (0, sums.fastest_away.shift_left(FRACTION_BITS)),
            Measure.PEAK_SPEED: (0, sums.peak_speed.shift_left(FRACTION_BITS)),
            Measure.MEAN_RANGE: (sums.range_moment, quotient.shift_right(1)),
            Measure.SMALLEST_RANGE: (0, sums.nearest.shift_left(half_gate_shift)),
            Measure.LARGEST_RANGE: (0, sums.farthest.shift_left(half_gate_shift)),
            Measure.AREA: (0, sums.area),
        }
        result = Signal.like(latest)
        with m.Switch(measure):
            for name, (source, value) in recipes.items():
                with m.Case(name):
                    m.d.sync += operand.eq(source)
                    m.d.comb += result.eq(value)

        m.d.sync += [self.measured.valid.eq(0), self.done.eq(0)]
        with m.If(delayed(m, self.cell.last, 3)):
            m.d.sync += working.eq(1)
        with m.If(working):
            m.d.sync += cycle.eq(cycle + 1)
        with m.If(cycle == _TAKE):
            m.d.sync += [
                self.measured.valid.eq(1),
                self.measured.measure.eq(measure),
                latest.eq(Mux(sums.nearest == 0, 0, result)),
                earlier.eq(latest),
                cycle.eq(0),
                measure.eq(measure + 1),
            ]
            with m.If(measure == len(Measure) - 1):
                m.d.sync += [measure.eq(0), working.eq(0), self.done.eq(1)]
        return m

    def _add_up(self, m: Module, sums: Any) -> None:
        """A cell is in ``sums`` four cycles after it came."""
        place = self.cell.place
        signed_speed = Signal(signed(len(place.speed)))
        m.d.comb += signed_speed.eq(place.speed ^ _STILL)
        weight, speed = delayed(m, self.cell.magnitude), delayed(m, signed_speed)
        pace = delayed(m, abs(signed_speed))
        distance = delayed(m, place.gate.shift_left(1) + NEAREST_HALF_GATES)
        moment, range_moment = delayed(m, weight * pace, 2), delayed(m, weight * distance, 2)

        counts = delayed(m, self.cell.valid & self.cell.magnitude.any())
        towards, away = delayed(m, counts & (speed > 0), 2), delayed(m, counts & (speed < 0), 2)
        counts, weight, speed, pace, distance = (
            delayed(m, value, 2) for value in (counts, weight, speed, pace, distance)
        )
        with m.If(counts):
            m.d.sync += [
                sums.weight.eq(sums.weight + weight),
                sums.range_moment.eq(sums.range_moment + range_moment),
                sums.area.eq(sums.area + 1),
                sums.farthest.eq(distance),
            ]
            with m.If(sums.nearest == 0):
                m.d.sync += sums.nearest.eq(distance)
            with m.If(weight > sums.peak):
                m.d.sync += [sums.peak.eq(weight), sums.peak_speed.eq(speed)]
        for chosen, total, moments, fastest in (
            (towards, sums.weight_towards, sums.moment_towards, sums.fastest_towards),
            (away, sums.weight_away, sums.moment_away, sums.fastest_away),
        ):
            with m.If(chosen):
                m.d.sync += [total.eq(total + weight), moments.eq(moments + moment)]
                with m.If(pace > fastest):
                    m.d.sync += fastest.eq(pace)


def _divide(m: Module, moment: Any, weight: Any, *, load: Any, run: Any) -> Any:
    """A moment over its weight, rounded down, at one bit for each cycle of ``run``."""
    remainder = Signal.like(weight, reset_less=True)
    # The dividend's low bits leave at the top as the quotient's come in at the bottom.
    bits = Signal(_QUOTIENT_BITS, reset_less=True)
    doubled = Cat(bits[-1], remainder)
    trial = doubled - weight
    with m.If(load):
        m.d.sync += Cat(bits, remainder).eq(moment.shift_left(FRACTION_BITS))
    with m.Elif(run):
        m.d.sync += [remainder.eq(Mux(trial[-1], doubled, trial)), bits.eq(Cat(~trial[-1], bits))]
    return bits
