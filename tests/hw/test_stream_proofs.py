"""Streams neither lose nor repeat a transfer, however they are stalled.

Amaranth's own queues are taken on trust, as long as they are never written when full.
"""

from amaranth import Array, Cat, Mux, Signal
from proofs import Proof, has_room, transfers

from woodlot_hw.core.intake import Intake
from woodlot_hw.core.outlet import Outlet
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.ports import SLOT_BITS, SLOTS
from woodlot_hw.forest.slots import Slots, _State
from woodlot_hw.format.nodes import OUTPUT_BITS
from woodlot_hw.soc.feeder import Feeder
from woodlot_hw.soc.ram import BURST_LATENCY


def test_the_feeder_queues_each_code_of_its_window_once_and_in_order():
    feeder = Feeder()
    proof, following, end = Proof(feeder), Signal(15), Signal(15)
    # Each code in this RAM is its own address.
    word = proof.before(feeder.ram.address[:14], BURST_LATENCY)
    proof.assume(feeder.ram.data == Cat(0, word, 0, 1, word, 0), ~(feeder.start & feeder.busy))
    with proof.when(feeder.start):
        proof.m.d.sync += [following.eq(feeder.window.start[1:]), end.eq(feeder.window.end[1:])]
    with proof.when(proof["w_en"]):
        proof.m.d.sync += following.eq(following + 1)
        proof.claim(proof["queue.w_rdy"], proof["w_data"] == following, following != end)
    with proof.when(~feeder.busy):
        proof.claim(following == end, ~feeder.values.valid)

    on_the_way, owed = sum(proof["issued"]), proof["owed"]
    proof.claim(proof["end"] == end, proof["code"] == (following + on_the_way)[:15])
    proof.claim(on_the_way <= (end - following)[:15], owed <= 8)
    queued = proof["queue.inner_level"] + feeder.values.valid
    proof.claim(owed == on_the_way + queued + proof["taken"])
    proof.check()


def test_the_intake_makes_exactly_one_sample_of_each_packet():
    intake = Intake()
    proof, samples, values, inputs = Proof(intake), intake.samples, intake.values, intake.inputs
    proof.fix(inputs)
    proof.assume(inputs != 0)
    # The words of this packet that have been kept, and the zeros still owed for the last.
    kept, owed = Signal.like(inputs), Signal.like(inputs)
    keeps, pads = transfers(samples) & (kept < inputs), (owed != 0) & has_room(values)
    ends = transfers(samples) & samples.payload.last
    proof.m.d.sync += [kept.eq(kept + keeps), owed.eq(owed - pads)]
    with proof.when(ends):
        proof.m.d.sync += [kept.eq(0), owed.eq(inputs - kept - keeps)]
        proof.claim(intake.misshapen.payload == (kept + 1 != inputs))

    proof.claim(intake.misshapen.valid == ends, ~keeps | (owed == 0))
    proof.claim_each_is_offered(values, keeps | pads, keeps * samples.payload.data)

    state, sent = proof.states(), proof["sent"]
    proof.claim(sent < inputs, state["padding"] == (owed != 0))
    proof.claim(~state["passing"] | (kept == sent))
    proof.claim(~state["cutting"] | ((kept == inputs) & (sent == 0)))
    proof.claim(~state["padding"] | ((kept == 0) & (owed + sent == inputs)))
    proof.check()


def test_the_outlet_makes_exactly_one_packet_of_each_answer_and_its_scores():
    outlet = Outlet()
    proof, answer, score = Proof(outlet), outlet.answers.payload, outlet.scores.payload
    labels, scores = transfers(outlet.answers), transfers(outlet.scores)
    label = Mux(answer.fault | outlet.misshapen.payload, 2**64 - 1, answer.label)
    last = Mux(labels, ~outlet.with_scores, score.last)
    proof.claim_each_is_offered(
        outlet.packets, labels | scores, Cat(Mux(labels, label, score.score), last)
    )
    is_open = Signal()
    with proof.when(labels | scores):
        proof.m.d.sync += is_open.eq(~last)
        proof.claim(labels == ~is_open, scores == is_open)
    proof.claim(transfers(outlet.misshapen) == labels, outlet.amid_scores == is_open)
    proof.check()


def test_each_verdict_is_answered_once_in_order_and_followed_by_each_score():
    slots = Slots(EngineConfig())
    proof, answers, outline, verdict = Proof(slots), slots.answers, slots.outline, slots.verdict
    proof.fix(outline, slots.options)
    m, states = proof.m, Array(proof[f"state{n}"] for n in range(SLOTS))
    fits = [(outline.inputs <= 4096 >> n) & (outline.outputs <= 64 >> n) for n in (1, 2)]
    mask = Mux(slots.options.serial | outline.aligned, 0, Cat(fits))
    proof.assume(outline.outputs >= 1, outline.outputs <= 64, ~slots.new_model | slots.idle)
    proof.assume(~slots.sealed | slots.value, ~slots.value | slots.open)
    proof.assume(~slots.filled | (states[proof["next_filled"] & mask] == _State.SEALED))

    answered, scores_owed = Signal(SLOT_BITS), Signal(range(65))
    owed = Array(Signal(name=f"owed{n}") for n in range(SLOTS))
    labels = Array(Signal(OUTPUT_BITS, name=f"label{n}") for n in range(SLOTS))
    with proof.when(verdict.valid & slots.live.bit_select(verdict.slot, 1)):
        m.d.sync += [owed[verdict.slot].eq(1), labels[verdict.slot].eq(verdict.label)]
        proof.claim(~owed[verdict.slot])
    with proof.when(transfers(slots.scores)):
        m.d.sync += scores_owed.eq(scores_owed - 1)
        proof.claim(slots.scores.payload.last == (scores_owed == 1))
    with proof.when(transfers(answers)):
        m.d.sync += [answered.eq(answered + 1), owed[answered & mask].eq(0)]
        m.d.sync += scores_owed.eq(outline.outputs * slots.options.scores)
        proof.claim(owed[answered & mask], answers.payload.label == labels[answered & mask])
        proof.claim(scores_owed == 0)
    proof.claim(proof.holds_its_offer(answers), slots.scores.valid == (scores_owed != 0))
    proof.claim(~slots.idle | (Cat(owed) == 0))

    sweeping, output, oldest = proof["sweeping"], proof["output"], proof["next_empty"] & mask
    proof.claim(answered == (proof["next_empty"] + sweeping)[:SLOT_BITS])
    proof.claim(~proof["scrubbing"] | ~proof["is_clean"], proof["is_clean"] | (Cat(states) == 0))
    proof.claim(sweeping | proof["scrubbing"] | (output == 0))
    proof.claim(proof.has_begun | proof["scrubbing"])
    with proof.when(sweeping):
        proof.claim(states[oldest] == _State.DECIDED, output < outline.outputs)
        proof.claim(~slots.options.scores | (scores_owed + output == outline.outputs))
    for n, state in enumerate(states):
        proof.claim(slots.live[n] == (state == _State.LIVE), slots.walked[n] | ~slots.live[n])
        proof.claim(~slots.walked[n] | (state != _State.DECIDED))
        proof.claim(owed[n] == ((state == _State.DECIDED) & ~(sweeping & (oldest == n))))
        proof.claim(~owed[n] | (proof[f"answer{n}"][:OUTPUT_BITS] == labels[n]))
    proof.check()
