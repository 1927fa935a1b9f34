"""Hold a frame's measures, and hand them out as features."""

from typing import Any

from amaranth import Array, Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...format.ultrasound import FEATURE_TERMS, FEATURES, RECEIVERS, Measure
from ...pipeline import delayed, lut_ram, peek, write
from .ports import VALUE_BITS, Feature, Measured

_ROW = 1 << (len(Measure) - 1).bit_length()
#: A word that is never written, for the features that subtract nothing.
_ZERO = _ROW - 1
_MINUENDS = [receiver * _ROW + measure for measure, receiver, _ in FEATURE_TERMS]
_SUBTRAHENDS = [
    _ZERO if other is None else other * _ROW + measure for measure, _, other in FEATURE_TERMS
]


class Outbox(wiring.Component):
    """Has room for one frame, and is ``busy`` from ``begin`` until its last feature is taken.

    A frame that is ``due`` gets ``begin`` if there is room, and is then written until ``complete``.
    Otherwise it is dropped, and the next that begins has ``overrun``. Features come at most one
    every four cycles.
    """

    due: In(1)
    begin: Out(1)
    busy: Out(1)
    overrun: Out(1)
    measured: In(Measured)
    receiver: In(range(RECEIVERS))
    complete: In(1)
    features: Out(stream.Signature(Feature))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        dropped, full = Signal(), Signal()
        m.d.comb += self.begin.eq(self.due & ~self.busy)
        with m.If(self.due):
            m.d.sync += dropped.eq(self.busy)
        with m.If(self.begin):
            m.d.sync += [self.busy.eq(1), self.overrun.eq(dropped)]

        words = lut_ram(m, "words", VALUE_BITS, RECEIVERS * _ROW)
        measured = self.measured
        write(m, words, Cat(measured.measure, self.receiver), measured.value, measured.valid)

        index, settled = Signal(range(FEATURES)), Signal(3)
        minuend, subtrahend = (
            delayed(m, peek(m, words, delayed(m, Array(places)[index])))
            for places in (_MINUENDS, _SUBTRAHENDS)
        )
        feature = self.features.payload
        m.d.sync += [
            feature.value.eq(minuend - subtrahend),
            feature.last.eq(index == FEATURES - 1),
            settled.eq(Cat(full, settled)),
        ]
        m.d.comb += self.features.valid.eq(settled[-1])
        with m.If(self.complete):
            m.d.sync += full.eq(1)
        with m.If(self.features.valid & self.features.ready):
            m.d.sync += [index.eq(index + 1), settled.eq(0)]
            with m.If(feature.last):
                m.d.sync += [index.eq(0), full.eq(0), self.busy.eq(0)]
        return m
