from amaranth import Cat, Signal
from proofs import Proof, transfers

from woodlot_hw.format.nodes import WORD_BITS, WORD_BYTES
from woodlot_hw.format.registers import Target
from woodlot_hw.soc.copier import Copier


def test_the_copier_checks_and_delivers_each_byte_of_its_job_once_and_in_order():
    copier = Copier()
    proof, flash, ram, load = Proof(copier), copier.flash, copier.ram, copier.load
    m, when, claim, before = proof.m, proof.when, proof.claim, proof.before
    proof.assume(copier.length != 0, ~(copier.start & copier.busy), ram.request | ~ram.done)

    job, left = Signal.like(copier.job), Signal.like(copier.length)
    word, filled, owed = Signal(WORD_BITS), Signal(range(WORD_BYTES)), Signal()
    takes, fills = transfers(flash.data), filled == WORD_BYTES - 1
    with when(copier.start):
        m.d.sync += [job.eq(copier.job), left.eq(copier.length), filled.eq(0)]
    with when(takes):
        claim(left != 0, ~owed, ~flash.start)
        m.d.sync += [left.eq(left - 1), filled.eq((filled + 1) * ~fills)]
        m.d.sync += [word.eq(Cat(word[8:], flash.data.payload)), owed.eq(job.target == Target.RAM)]
    with when(ram.done | load.valid):
        m.d.sync += [job.index.eq(job.index + 1), owed.eq(0)]

    with when(proof.has_begun):
        claim(flash.start == before(copier.start), proof["clear"] == flash.start)
        claim(copier.busy == before(copier.start | (copier.busy & ~flash.stop)))
        claim(proof["valid"] == before(takes))
        claim(load.valid == before(takes & fills & (job.target == Target.ENGINE)))
    claim(proof["byte"] == word[-8:], ram.request == owed)
    claim(load.payload.as_value() == Cat(word, job.index, job.section))
    with when(owed):
        claim(ram.address == job.index[2:], ram.write == 1 << job.index[:2])
        claim(ram.write_data == word[-8:].replicate(4))
    with when(flash.stop | ~copier.busy):
        claim(left == 0, ~owed, ~load.valid)

    state = proof.states()
    claim(state["idle"] == ~copier.busy, state["end"] == flash.stop)
    claim(state["deliver"] | state["end"] | state["idle"] | (left != 0))
    claim(proof["remaining"] == left, proof["gathered"] == filled, filled < WORD_BYTES)
    claim(proof["target"] == job.target)
    proof.check()
