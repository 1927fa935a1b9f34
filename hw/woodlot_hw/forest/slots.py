"""The samples in flight, from their first value to their answer."""

import enum
from typing import Any

from amaranth import Array, Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..format.image import Outline
from ..format.nodes import OUTPUT_BITS, SCORE_BITS
from ..pipeline import delayed, lut_ram, peek, write
from .config import EngineConfig
from .messages import Bounds, Order, Verdict
from .ports import SLOT_BITS, SLOTS, Answer, Options, Score, in_slot


class _State(enum.IntEnum):
    EMPTY = 0
    #: All its values are in, but their features are not ready.
    SEALED = 1
    #: Ready, once the last sample's walks and wipes have left the walkers.
    FILLED = 2
    LIVE = 3
    DECIDED = 4


class Slots(wiring.Component):
    """Hand slots to samples in turn, give out their answers in order, and wipe them for the next.

    There are as many slots, up to ``SLOTS``, as the model's columns and outputs leave room for.
    After a reset or a ``new_model``, every entry of the ledgers is wiped.

    The judge watches the ``live`` slots, and the walkers serve the ``walked`` ones. They differ by
    a ``head_start``: a sample that has the walkers to itself is walked from the next ``value`` on.
    A ``fault`` marks every walked sample, since the image itself is then at fault.
    """

    def __init__(self, config: EngineConfig) -> None:
        self._config = config
        super().__init__(
            {
                "new_model": In(1),
                "outline": In(Outline),
                "options": In(Options),
                "slot": Out(SLOT_BITS),
                "open": Out(1),
                "value": In(1),
                "sealed": In(1),
                "filled": In(1),
                "busy": In(SLOTS),
                "fault": In(1),
                "head_start": Out(1),
                "walked": Out(SLOTS),
                "live": Out(SLOTS),
                "bounds": In(Bounds),
                "verdict": In(Verdict),
                "wipe": Out(Order),
                "answers": Out(stream.Signature(Answer)),
                "scores": Out(stream.Signature(Score)),
                "idle": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, outline = self._config, self.outline
        room = Cat(
            (outline.inputs <= config.columns >> n) & (outline.outputs <= config.outputs >> n)
            for n in range(1, SLOT_BITS + 1)
        )
        mask = Mux(self.options.serial, 0, delayed(m, Mux(outline.aligned, 0, room)))
        states = Array(Signal(_State, name=f"state{n}") for n in range(SLOTS))
        answers = Array(Signal(Answer, name=f"answer{n}") for n in range(SLOTS))

        def advance(event: Any, state: _State) -> Any:
            """Slots take their turns in order: return whose turn it is for an event."""
            count = Signal(SLOT_BITS, name=f"next_{state.name.lower()}")
            with m.If(event):
                m.d.sync += [count.eq(count + 1), states[count & mask].eq(state)]
            return count & mask

        retires, scrubbing, is_clean = Signal(), Signal(init=1), Signal()
        newest, oldest = advance(self.sealed, _State.SEALED), advance(retires, _State.EMPTY)
        advance(self.filled, _State.FILLED)
        is_still = ~(scrubbing | self.wipe.valid | self.busy.any())
        resting = Cat(state.matches(_State.EMPTY, _State.DECIDED) for state in states).all()
        is_alone = resting & is_still & ~self.walked.any()
        m.d.comb += self.head_start.eq(self.value & is_alone & ~self.options.serial)
        for n, state in enumerate(states):
            goes_live = (state == _State.FILLED) & (self.walked[n] | ~self.busy[n])
            with m.If(goes_live):
                m.d.sync += [state.eq(_State.LIVE), self.live[n].eq(1)]
            with m.If(self.walked[n]):
                m.d.sync += answers[n].fault.eq(answers[n].fault | self.fault)
            with m.Elif(goes_live | (self.head_start & (newest == n))):
                m.d.sync += [self.walked[n].eq(1), answers[n].fault.eq(0)]
            with m.If(self.live[n] & self.verdict.valid & (self.verdict.slot == n)):
                m.d.sync += [
                    state.eq(_State.DECIDED),
                    self.live[n].eq(0),
                    self.walked[n].eq(0),
                    answers[n].label.eq(self.verdict.label),
                ]

        sweeping, output = Signal(), Signal(OUTPUT_BITS)
        is_last = output == delayed(m, (outline.outputs - 1)[:OUTPUT_BITS])
        steps = sweeping & (self.scores.ready | ~self.options.scores)
        m.d.comb += [
            self.slot.eq(newest),
            self.open.eq((states[newest] == _State.EMPTY) & is_clean & ~self.new_model),
            self.answers.valid.eq((states[oldest] == _State.DECIDED) & ~sweeping),
            self.answers.payload.eq(answers[oldest]),
            self.scores.valid.eq(sweeping & self.options.scores),
            self.scores.payload.score.eq(self._final_score(m, oldest, output)),
            self.scores.payload.last.eq(is_last),
            retires.eq(steps & is_last),
            self.idle.eq(is_clean & is_still & ~Cat(states).any()),
        ]
        m.d.sync += [
            self.wipe.valid.eq(steps | scrubbing),
            self.wipe.wipe.eq(1),
            self.wipe.slot.eq(Mux(scrubbing, 0, oldest)),
            self.wipe.group.eq(output),
        ]
        with m.If(self.answers.valid & self.answers.ready):
            m.d.sync += sweeping.eq(1)
        with m.If(steps | scrubbing):
            m.d.sync += output.eq(output + 1)
        with m.If(retires | (scrubbing & (output == config.outputs - 1))):
            m.d.sync += [sweeping.eq(0), scrubbing.eq(0), output.eq(0)]
        with m.If(is_still):
            m.d.sync += is_clean.eq(1)
        with m.If(self.new_model):
            m.d.sync += [scrubbing.eq(1), is_clean.eq(0), output.eq(0)]
        return m

    def _final_score(self, m: Module, slot: Any, output: Any) -> Any:
        """Keep the low bounds of each slot's latest pass; when all trees are in, they are exact."""
        entries, bounds = self._config.outputs, self.bounds
        lows = lut_ram(m, "lows", SCORE_BITS, entries)
        entry = in_slot(bounds.slot, bounds.output, exact_log2(entries))
        write(m, lows, entry, bounds.low, bounds.valid)
        return peek(m, lows, in_slot(slot, output, exact_log2(entries)))
