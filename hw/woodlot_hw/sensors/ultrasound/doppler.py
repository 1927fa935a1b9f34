"""Keep the last pulses' echoes, and transform them into range-Doppler maps."""

from collections.abc import Sequence
from typing import Any

from amaranth import Array, Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ...format.ultrasound import (
    ADC_BITS,
    FACTOR_SHIFT,
    GATES,
    GUARD_BITS,
    PULSES,
    RECEIVERS,
    TWIDDLES,
    WINDOW,
)
from ...pipeline import delayed, read, write
from .ports import MAGNITUDE_BITS, Cell, Echo, Phasor

_INDEX_BITS = (PULSES - 1).bit_length()
_PART = signed(ADC_BITS + 2 + GUARD_BITS)
_FACTOR = signed(FACTOR_SHIFT + 2)

# The sweeps over a gate's pulses. The FFT's stages are _WINDOWING to _FINAL.
_IDLE, _AVERAGING, _WINDOWING = range(3)
_FINAL = _WINDOWING + _INDEX_BITS - 1

# The cycles from a step to its words being read, chosen, paired and measured.
_READ, _CHOSEN, _PAIRED, _MEASURED = 2, 3, 10, 15


class _Word(data.Struct):
    real: _PART
    imaginary: _PART


class _Step(data.Struct):
    index: _INDEX_BITS
    sweep: range(_FINAL + 1)
    gate: range(GATES)


class Doppler(wiring.Component):
    """After ``start``, send out the map of ``receiver``, which like ``oldest`` must hold still.

    Each gate takes seven sweeps of one word a cycle. The first finds the mean, which is the static
    clutter. The others are an FFT of constant geometry: every stage reads its words in order,
    multiplies each by a factor, and writes half the sum and half the difference of neighbours half
    a buffer apart. The first stage needs no twiddle factors, so the window is its factor.

    The last cell comes ``7 * PULSES * GATES + 15`` cycles after ``start``.
    """

    echo: In(Echo)
    start: In(1)
    receiver: In(range(RECEIVERS))
    oldest: In(range(PULSES))
    cell: Out(Cell)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        steps = [self._count(m)]
        for _ in range(_MEASURED):
            steps.append(delayed(m, steps[-1]))

        m.submodules.history = history = Memory(
            shape=Phasor, depth=RECEIVERS * GATES * PULSES, init=[]
        )
        write(m, history, self.echo.place, self.echo.phasor, self.echo.valid)
        pulse = (steps[0].index[::-1] + self.oldest)[:_INDEX_BITS]
        phasor = delayed(m, read(m, history, Cat(pulse, steps[0].gate, self.receiver)))

        # Two buffers, which the stages read and write by turns.
        m.submodules.work = work = Memory(shape=_Word, depth=2 * PULSES, init=[])
        worked = delayed(m, read(m, work, Cat(steps[0].index, steps[0].sweep[0])))

        chosen = [
            _choose(m, steps[_READ], phasor.real, worked.real),
            _choose(m, steps[_READ], phasor.imaginary, worked.imaginary),
        ]
        product = _multiply(m, chosen, _factor(m, steps))
        paired = [_pair(m, part, odd=steps[_PAIRED - 1].index[0]) for part in product]
        step = steps[_PAIRED]
        place = Cat(step.index[1:], step.index[0], ~step.sweep[0])
        write(m, work, place, Cat(paired), step.sweep >= _WINDOWING)

        step = steps[_MEASURED]
        m.d.comb += [
            self.cell.valid.eq(step.sweep == _FINAL),
            # The upper bins are the negative speeds, which come first in a map.
            self.cell.place.speed.eq(Cat(step.index[1:], ~step.index[0])),
            self.cell.place.gate.eq(step.gate),
            self.cell.last.eq(step.as_value().all()),
            self.cell.magnitude.eq(_magnitude(m, paired)),
        ]
        return m

    def _count(self, m: Module) -> Any:
        step = Signal(_Step)
        with m.If(self.start):
            m.d.sync += step.sweep.eq(_AVERAGING)
        with m.If(step.sweep != _IDLE):
            m.d.sync += step.index.eq(step.index + 1)
        with m.If(step.index.all()):
            m.d.sync += step.sweep.eq(step.sweep + 1)
            with m.If(step.sweep == _FINAL):
                m.d.sync += [
                    step.gate.eq(step.gate + 1),
                    step.sweep.eq(Mux(step.gate == GATES - 1, _IDLE, _AVERAGING)),
                ]
        return step


def _register(m: Module, shape: Any, value: Any) -> Any:
    register = Signal(shape, reset_less=True)
    m.d.sync += register.eq(value)
    return register


def _choose(m: Module, step: Any, raw: Any, worked: Any) -> Any:
    """One part of the word to multiply, a cycle later: at first the echo less its mean."""
    total = Signal(signed(len(raw) + _INDEX_BITS), reset_less=True)
    with m.If(step.sweep == _AVERAGING):
        m.d.sync += total.eq(total + raw)
    with m.Elif(step.sweep != _WINDOWING):
        m.d.sync += total.eq(0)
    moving = raw.shift_left(GUARD_BITS) - total.shift_right(_INDEX_BITS - GUARD_BITS)
    return _register(m, _PART, Mux(step.sweep == _WINDOWING, moving, worked))


def _look_up(m: Module, table: Sequence[int], index: Any) -> Any:
    return _register(m, _FACTOR, Array(Const(entry, _FACTOR) for entry in table)[index])


def _factor(m: Module, steps: Sequence[Any]) -> list[Any]:
    """The factor for the word of ``steps[_CHOSEN]``."""
    # Stage s turns the second of pair k by the top s bits of k.
    index, sweep = steps[0].index, steps[0].sweep
    used = Cat(index[0] & (sweep >= _FINAL - bit) for bit in range(_INDEX_BITS - 1))
    angle = delayed(m, index[1:] & used)
    real, imaginary = (_look_up(m, table, angle) for table in zip(*TWIDDLES, strict=True))
    window = _look_up(m, WINDOW, steps[1].index[::-1])
    windowing = steps[_CHOSEN - 1].sweep == _WINDOWING
    return [delayed(m, Mux(windowing, window, real)), delayed(m, imaginary)]


def _multiply(m: Module, word: Sequence[Any], factor: Sequence[Any]) -> list[Any]:
    """The complex product, rounded down, four cycles later."""
    a, b, c, d = (delayed(m, part) for part in (*word, *factor))
    ac, bd, ad, bc = (delayed(m, x * y, 2) for x, y in ((a, c), (b, d), (a, d), (b, c)))
    return [_register(m, _PART, part.shift_right(FACTOR_SHIFT)) for part in (ac - bd, ad + bc)]


def _pair(m: Module, part: Any, *, odd: Any) -> Any:
    """For each two words in a row, half their sum and half their difference, three cycles later."""
    first = delayed(m, part)
    total = _register(m, _PART, (first + part).shift_right(1))
    difference = _register(m, _PART, (first - part).shift_right(1))
    return delayed(m, Mux(odd, delayed(m, difference), total))


def _magnitude(m: Module, parts: Sequence[Any]) -> Any:
    """The greater part plus three eighths of the lesser, five cycles later: right within 7%."""
    a, b = (_register(m, MAGNITUDE_BITS, abs(part)) for part in parts)
    swap, a, b = delayed(m, a < b), delayed(m, a), delayed(m, b)
    greater, lesser = delayed(m, Mux(swap, b, a)), delayed(m, Mux(swap, a, b))
    share = delayed(m, lesser.shift_right(2) + lesser.shift_right(3))
    return _register(m, MAGNITUDE_BITS, delayed(m, greater) + share)
