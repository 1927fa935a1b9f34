"""The port on which a user's own logic gives frames."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from .ultrasound.ports import Feature


class FramePort(wiring.Component):
    """Pass ``source`` on to ``readings`` while ``listening``, and otherwise throw it away.

    Passing starts between two frames, so the end of a frame is never taken for a whole one.
    """

    listening: In(1)
    source: In(stream.Signature(Feature))
    readings: Out(stream.Signature(Feature))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        source, readings = self.source, self.readings
        passing, in_frame = Signal(), Signal()
        goes_on = Mux(source.valid & source.ready, ~source.payload.last, in_frame)
        m.d.sync += [in_frame.eq(goes_on), passing.eq(self.listening & (passing | ~goes_on))]
        m.d.comb += [
            readings.valid.eq(source.valid & passing),
            readings.payload.eq(source.payload),
            source.ready.eq(readings.ready | ~passing),
        ]
        return m
