"""Keep the engine in step with the packets, whatever their length."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..format.nodes import CODE_BITS, MAX_COLUMNS
from .ports import Samples


class Intake(wiring.Component):
    """Turns each packet into exactly ``inputs`` values, one cycle later, and says if it had to.

    The engine only counts, so one short or long packet would shift every sample after it. Here it
    is padded or cut, and a 1 on ``misshapen`` disowns its answer. No packet begins during ``hold``.
    """

    samples: In(Samples)
    inputs: In(range(MAX_COLUMNS + 1))
    hold: In(1)
    values: Out(stream.Signature(CODE_BITS))
    #: One for each packet. ``ready`` must not fall between transfers.
    misshapen: Out(stream.Signature(1))
    #: No packet is partly taken.
    empty: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        samples, values, misshapen = self.samples, self.values, self.misshapen

        sent = Signal.like(self.inputs)
        started, final = Signal(), Signal()
        room = ~values.valid | values.ready
        ending = samples.valid & samples.ready & samples.payload.last
        m.d.comb += [
            final.eq(sent + 1 == self.inputs),
            misshapen.valid.eq(ending),
            misshapen.payload.eq(1),
        ]
        with m.If(values.ready):
            m.d.sync += values.valid.eq(0)

        def send() -> None:
            m.d.sync += [values.valid.eq(1), values.payload.eq(samples.payload.data)]
            m.d.sync += [started.eq(1), sent.eq(sent + 1)]
            with m.If(final):
                m.d.sync += [started.eq(0), sent.eq(0)]

        with m.FSM():
            with m.State("passing"):
                m.d.comb += [
                    samples.ready.eq(room & (started | ~self.hold & misshapen.ready)),
                    misshapen.payload.eq(~final),
                    self.empty.eq(~started & ~values.valid),
                ]
                with m.If(samples.valid & samples.ready):
                    send()
                    with m.If(samples.payload.last & ~final):
                        m.next = "padding"
                    with m.Elif(~samples.payload.last & final):
                        m.next = "cutting"
            with m.State("padding"), m.If(room):
                send()
                m.d.sync += values.payload.eq(0)
                with m.If(final):
                    m.next = "passing"
            with m.State("cutting"):
                m.d.comb += samples.ready.eq(1)
                with m.If(ending):
                    m.next = "passing"
        return m
