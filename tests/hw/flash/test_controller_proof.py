"""The controller at 100 MHz, under any settings and requests, against a chip on its pins."""

from amaranth import Cat, Const, Mux, Signal, Value
from amaranth.lib import data
from proofs import Proof

from woodlot_hw.flash.controller import PREFETCH, FlashController
from woodlot_hw.format.flash import ReadMode

QUAD_READ = 0xEB


class Chip(data.Struct):
    """What a chip has made of the frame so far."""

    continuous: 1
    #: The frame is a quad read; or its bits so far begin one.
    quad: 1
    begins_quad: 1
    #: Counted as if the frame had an opcode, as far as 32.
    clocks: 6
    all_ones: 1


class Watch:
    """The chip ``now``, and as it will be ``ahead``, after the beat that is on the pins."""

    def __init__(self, proof, controller):
        self.proof, self.pins, self.settings = proof, controller.pins, controller.settings
        self.header, self.selected = 16 + controller.settings.dummy, ~controller.pins.cs_n
        self.rises = self.selected & self.pins.sck & ~proof.before(self.pins.sck)
        self.shifter, self.past = proof.states("shifter."), Signal(Chip)
        self.now = self.after(self.past, rise=self.rises, deselect=~self.selected)
        self.is_poised = self.selected & self.shifter["low"]
        self.ahead = self.after(self.now, rise=self.is_poised)
        proof.m.d.sync += self.past.eq(self.now)
        # A reset does not reach the chip, which may be in either mode.
        with proof.when(~proof.has_begun):
            proof.m.d.sync += self.past.continuous.eq(proof.free(1))

    def after(self, chip, *, rise=0, deselect=0):
        m, later, lines = self.proof.m, Signal(Chip), self.pins.dq_o
        m.d.comb += later.eq(chip)
        with m.If(deselect):
            m.d.comb += [later.quad.eq(chip.continuous), later.clocks.eq(8 * chip.continuous)]
            m.d.comb += [later.begins_quad.eq(1), later.all_ones.eq(chip.continuous)]
        with m.Elif(rise):
            m.d.comb += later.clocks.eq(chip.clocks + ~chip.clocks[5])
            m.d.comb += later.all_ones.eq(chip.all_ones & lines.all())
            with m.If(chip.clocks < 8):
                bit = Const(QUAD_READ, 8).bit_select(~chip.clocks[:3], 1)
                m.d.comb += later.begins_quad.eq(chip.begins_quad & (lines[0] == bit))
                m.d.comb += later.quad.eq(chip.begins_quad & (lines[0] == bit) & (chip.clocks == 7))
            with m.If(chip.quad & (chip.clocks == 14)):
                m.d.comb += later.continuous.eq(lines == 0xA)
        return later

    def may_drive(self, chip):
        """The lines that the chip takes at the next falling edge."""
        return Mux(chip.quad, 0b1111 * (chip.clocks >= self.header), 0b0010 * (chip.clocks >= 8))

    def is_whole(self, chip):
        """Whether the frame may end: after its header, or after the ones that end the mode."""
        has_left = chip.all_ones & (chip.clocks == 16)
        return Mux(chip.quad, (chip.clocks >= self.header) | has_left, chip.clocks >= 8)

    def is_readable(self, chip):
        """Whether every line that the chip reads is driven, and WP# and HOLD# are high."""
        needed = Mux(chip.quad, 0b1111 * (chip.clocks < 16), 0b1101)
        return ((needed & ~self.pins.dq_oe) == 0) & (chip.quad | self.pins.dq_o[2:].all())


def claim_the_protocol(proof, controller, watch):
    pins, selected, before = controller.pins, watch.selected, proof.before
    was_selected, was_high = before(selected), before(pins.sck)
    # The chip answers from the first falling edge after a header until a cycle after CS# rises.
    answering, begins = (
        Signal(4),
        Mux(selected & ~pins.sck & was_high, watch.may_drive(watch.now), 0),
    )
    proof.m.d.sync += answering.eq(Mux(selected, answering | begins, 0))
    proof.claim((pins.dq_oe & (answering | begins)) == 0)

    lines = Cat(pins.dq_o, pins.dq_oe)
    with proof.when(watch.rises):
        proof.claim(watch.is_readable(watch.past))
    with proof.when(pins.sck):
        proof.claim(selected == was_selected, ~selected | (lines == before(lines)))
    with proof.when(selected & ~was_selected):
        proof.claim(~was_high, ~before(was_selected))
    with proof.when(~selected & was_selected):
        proof.claim(watch.is_whole(watch.past))
    with proof.when(controller.idle):
        proof.claim(~selected, ~watch.now.continuous)

    # What makes those inductive.
    is_ending = proof["shifter.closing"] | proof.states("framer.")["release"]
    proof.claim(pins.sck == watch.shifter["high"], watch.now.clocks <= 32)
    proof.claim(~watch.now.quad | (watch.now.clocks >= 8), watch.now.quad | ~watch.now.continuous)
    with proof.when(selected):
        proof.claim((answering & ~watch.may_drive(watch.now)) == 0)
        proof.claim(is_ending | ((pins.dq_oe & watch.may_drive(watch.ahead)) == 0))
        proof.claim(~watch.shifter["low"] | watch.is_readable(watch.now))
    with proof.when(proof["shifter.closing"]):
        proof.claim(selected, ~watch.shifter["rest"], watch.is_whole(watch.ahead))


def claim_that_the_chip_is_where_the_framer_thinks(proof, controller, watch):
    state, when, claim = proof.states("framer."), proof.when, proof.claim
    left, primed, closing = proof["framer.left"], proof["framer.primed"], proof["shifter.closing"]
    chip, begun = watch.after(watch.ahead, deselect=closing), watch.selected & ~closing
    commands, mode, sent = controller.commands, controller.settings.mode, 7 - left
    quad, agree, warming = mode != ReadMode.SINGLE, chip.continuous == primed, state["warm up"]
    has_step = commands.valid & ~commands.payload.deselect

    with when(warming | state["warm"]):
        claim(~watch.selected, ~primed, ~warming | (left <= 7))
    with proof.m.Else():
        claim(watch.selected | watch.shifter["rest"])
    with when(state["leave"]):
        claim(left <= 7, begun == (sent != 0), chip.clocks == 8 * chip.quad + sent)
        claim(Mux(chip.quad, chip.all_ones, chip.begins_quad == (sent < 4)))
        claim(chip.continuous == (chip.quad & (sent < 7)))
    with when(state["release"]):
        claim(begun, watch.is_poised, ~proof["shifter.listening"], watch.is_whole(chip), agree)
    with when(state["idle"] | state["command gap"]):
        claim(~begun, agree)
    with when(state["opcode"]):
        claim(left <= 7, begun == (sent != 0), chip.clocks == sent, ~primed, agree)
        claim(chip.begins_quad == (quad | (sent == 0)))
    with when(state["address"]):
        claim(begun, agree, chip.quad == quad)
        claim(Mux(quad, (left <= 5) & (chip.clocks == 13 - left), chip.clocks >= 8))
    with when(state["mode"]):
        claim(begun, quad, chip.quad, left <= 1, chip.clocks == 15 - left)
        claim((left == 1) | (agree & (primed == (mode == ReadMode.CONTINUOUS))))
    with when(state["dummy"]):
        claim(begun, quad, chip.quad, agree, chip.clocks >= 16)
        claim(chip.clocks + left + 1 == watch.header)
    with when(state["data"]):
        claim(begun, agree, chip.quad == quad, chip.clocks >= Mux(quad, watch.header, 8))
        claim(~proof["shifter.listening"] | watch.is_whole(watch.now))
    with when(state["command"] | state["exchange"] | state["reply"] | state["command gap"]):
        claim(~primed, ~chip.quad)
    with when(state["command"] | state["reply"]):
        claim(~begun | (chip.clocks >= 8), ~state["reply"] | has_step)
    with when(state["exchange"]):
        claim(has_step, left <= 7, begun == (chip.clocks != 0))
        with when(chip.clocks < 8):
            differences = (commands.payload.byte ^ QUAD_READ) >> (left + 1)
            claim(chip.clocks == sent, chip.begins_quad == (differences == 0))
            # The firmware begins no quad read by hand.
            proof.assume(commands.payload.byte != QUAD_READ)


def claim_that_no_byte_is_lost(proof, controller):
    """Each byte of a burst that is clocked in is handed over or queued, and the queue has room."""
    proof.claim(~proof["w_en"] | proof["queue.w_rdy"])
    marks, level = proof["shifter.due"] & proof["shifter.last"], proof["queue.level"]
    wait = (controller.settings.sample - 1)[:3]
    arriving = proof["shifter.samples__valid"] & proof["shifter.samples__payload"][-1]
    on_the_way = arriving + sum(mark & (place <= wait) for place, mark in enumerate(marks))
    owed = proof["owed"] + proof["was_asked"]
    proof.claim(owed == on_the_way + level + proof["was_taken"], owed <= PREFETCH)
    proof.claim(proof["framer.live"] | ((owed == 0) & (marks == 0)))


def test_the_controller_keeps_to_the_protocol_and_never_fights_the_chip():
    controller = FlashController()
    proof, settings = Proof(controller), Value.cast(controller.settings)
    watch = Watch(proof, controller)
    is_resting = proof.states("framer.")["idle"] & proof["shifter.idle"]
    proof.assume(is_resting | (settings == proof.before(settings)) | ~proof.has_begun)
    proof.assume(controller.settings.dummy != 0, proof.holds_its_offer(controller.commands))
    claim_the_protocol(proof, controller, watch)
    claim_that_the_chip_is_where_the_framer_thinks(proof, controller, watch)
    claim_that_no_byte_is_lost(proof, controller)
    proof.check()
