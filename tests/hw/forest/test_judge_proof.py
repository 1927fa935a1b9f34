"""The bound unit at full size, under any schedule, with any samples in the other slots.

One slot is watched. The full vote on its sample would choose ``winner``, with the score ``final``.
"""

import pytest
from amaranth import Cat, Mux, Signal, Value
from proofs import Proof

from woodlot_hw.errors import ToolError
from woodlot_hw.forest.judge import Judge, Standing
from woodlot_hw.forest.ports import SLOT_BITS, Schedule
from woodlot_hw.format.nodes import OUTPUT_BITS, SCORE_BITS


def standing(output, score):
    """A number that is greater for the output which a vote would prefer."""
    return Cat(~output, score, 1)


def judge_proof(highs_are_true=True):
    judge = Judge()
    proof, bounds, options = Proof(judge), judge.bounds, judge.options
    m, before, when = proof.m, proof.before, proof.when
    slot, winner, final = Signal(SLOT_BITS), Signal(OUTPUT_BITS), Signal(SCORE_BITS)
    proof.fix(slot)
    live, best = judge.live.bit_select(slot, 1), standing(winner, final)
    with when(~live):
        m.d.sync += Cat(winner, final).eq(proof.free(OUTPUT_BITS + SCORE_BITS))
    counts = bounds.valid & live & (bounds.slot == slot)
    counted, seen = before(counts), before(bounds.output)

    # What the engine promises: steady options, a pause between samples, and whole passes.
    with when(judge.live.any()):
        proof.assume(options.as_value() == before(options.as_value()))
    with when(live & ~before(live)):
        proof.assume(~before(live, 2), ~counts)
    proof.assume(bounds.slot == before(judge.upcoming.slot))
    with when(counts):
        proof.assume(~(options.serial & judge.judging), ~bounds.last | (bounds.output >= winner))
        goes_on = counted & ~before(bounds.last) & (bounds.output == seen + 1)
        proof.assume(Mux(bounds.first, bounds.output == 0, goes_on))
        # And the bounds are true: the winner's meet its score once all its trees are in.
        proof.assume(bounds.low <= bounds.high, standing(bounds.output, bounds.low) <= best)
        with when(bounds.output == winner):
            is_done = bounds.quiet & ~judge.busy.bit_select(slot, 1) & ~judge.waiting
            proof.assume(~is_done | (bounds.low == final))
            if highs_are_true:
                proof.assume(bounds.high >= final)

    # Only the winner is ever named.
    with when(live & judge.verdict.valid & (judge.verdict.slot == slot)):
        proof.claim(judge.verdict.label == winner)
    # It is never dropped: while it has trees left, hungry walkers get them.
    is_due = counts & (bounds.output == winner) & judge.waiting & judge.hungry & ~options.serial
    with when(before(is_due)):
        group = before(Mux(judge.shared, 0, winner))
        proof.claim(judge.order.valid, judge.order.slot == slot, judge.order.group == group)

    # What makes those inductive.
    leader, top, second, pick = (Standing(proof[n]) for n in ("leader", "top", "second", "pick"))
    rank = Value.cast
    proof.claim(Cat(proof[f"bar{n}"] for n in range(4)).word_select(slot, SCORE_BITS) <= final)
    proof.claim(
        (proof["turn"] == 0) | before(options.serial & (options.schedule == Schedule.ROUNDS))
    )
    with when(counted):
        proof.claim(leader.exists, rank(leader) <= best, rank(leader) <= rank(top))
        proof.claim(~leader.inverse_output <= seen, ~top.inverse_output <= seen)
        proof.claim(
            ~second.exists | ((~second.inverse_output <= seen) & (rank(second) < rank(top)))
        )
        with when(seen >= winner):
            proof.claim(rank(top) >= best)
            proof.claim((~leader.inverse_output == winner) | (rank(second) >= rank(leader)))
            with when(proof["quiet"] & ~pick.exists & (proof["turn"] == 0) & live):
                proof.claim(rank(leader) == best)
    return proof


def test_the_full_votes_choice_is_never_dropped_and_no_other_is_named():
    judge_proof().check()


def test_the_proof_fails_if_a_bound_may_be_false():
    with pytest.raises(ToolError, match="returned FAIL for basecase"):
        judge_proof(highs_are_true=False).check()
