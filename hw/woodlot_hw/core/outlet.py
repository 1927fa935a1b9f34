"""Make a packet of each answer."""

from typing import Any

from amaranth import Module, Mux
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..forest.ports import Answer, Score
from .ports import NO_LABEL, Answers


class Outlet(wiring.Component):
    """Send each of ``answers`` as a label and, ``with_scores``, its ``scores``, a cycle later.

    Each answer takes a bit from ``misshapen``. If that is 1, or the answer has a fault, the label
    is ``NO_LABEL``.
    """

    answers: In(stream.Signature(Answer))
    scores: In(stream.Signature(Score))
    misshapen: In(stream.Signature(1))
    with_scores: In(1)
    packets: Out(Answers)
    #: A label has gone, and not yet the last of its scores.
    amid_scores: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        answers, scores, misshapen = self.answers, self.scores, self.misshapen
        packets, beat = self.packets, self.packets.payload
        has_room = ~packets.valid | packets.ready
        m.d.comb += [
            scores.ready.eq(has_room & self.amid_scores),
            answers.ready.eq(has_room & ~self.amid_scores & misshapen.valid),
            misshapen.ready.eq(answers.valid & answers.ready),
        ]
        with m.If(packets.ready):
            m.d.sync += packets.valid.eq(0)
        with m.If(answers.valid & answers.ready):
            is_void = misshapen.payload | answers.payload.fault
            m.d.sync += [
                packets.valid.eq(1),
                beat.data.eq(Mux(is_void, NO_LABEL, answers.payload.label)),
                beat.last.eq(~self.with_scores),
                self.amid_scores.eq(self.with_scores),
            ]
        with m.If(scores.valid & scores.ready):
            m.d.sync += [
                packets.valid.eq(1),
                beat.data.eq(scores.payload.score),
                beat.last.eq(scores.payload.last),
                self.amid_scores.eq(~scores.payload.last),
            ]
        return m
