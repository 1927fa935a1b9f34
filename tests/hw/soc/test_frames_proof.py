"""The link's frames, against docs/link-protocol.md. The checksum's value is left to benches."""

from amaranth import Cat, Mux, Signal
from amaranth.lib import data
from proofs import Proof, transfers

from woodlot_hw.soc.frames import Deframer, Framer

END, ESC, ESC_END, ESC_ESC = 0xC0, 0xDB, 0xDC, 0xDD


def decoded(byte, escaped):
    return Mux(escaped, Mux(byte == ESC_END, END, ESC), byte)


def test_the_deframer_stores_each_byte_once_in_order_and_inside_its_window():
    deframer = Deframer()
    proof, ram, into, byte = Proof(deframer), deframer.ram, deframer.into, deframer.bytes.payload
    m, when, claim = proof.m, proof.when, proof.claim
    proof.assume(into.start < into.end, ram.request | ~ram.done)

    begun, escaped, too_long = Signal(), Signal(), Signal()
    window, place = Signal.like(into), Signal(16)
    owed, owed_byte = Signal(), Signal(8)
    closes = transfers(deframer.bytes) & (byte == END)
    with when(transfers(deframer.bytes)):
        claim(~owed, ~deframer.held)
        m.d.sync += escaped.eq(byte == ESC)
        with when(byte == END):
            m.d.sync += [begun.eq(0), too_long.eq(0)]
        with m.Elif((byte != ESC) & begun & (place == window.end)):
            m.d.sync += too_long.eq(1)
        with m.Elif(byte != ESC):
            m.d.sync += [begun.eq(1), owed.eq(1), owed_byte.eq(decoded(byte, escaped))]
            with when(~begun):
                m.d.sync += [window.eq(into), place.eq(into.start)]
    with when(ram.done):
        m.d.sync += [owed.eq(0), place.eq(place + 1)]

    claim(ram.request == owed, proof["valid"] == ram.done)
    with when(owed):
        claim(window.start <= place, place < window.end, ram.address == place[2:])
        claim(ram.write == 1 << place[:2], ram.write_data == owed_byte.replicate(4))
    # A frame is handed over exactly if it fits and its checksum matches, and then until `resume`.
    is_good = proof.before(closes & ~too_long) & proof["checksum.matches"]
    is_held = is_good | (deframer.held & ~deframer.resume)
    with when(proof.has_begun):
        claim(deframer.held == proof.before(is_held))
    with when(is_good):
        claim(deframer.frame.start == window.start, deframer.frame.end == place)

    state = proof.states()
    claim(state["held"] == deframer.held, state["store"] == owed, begun | ~owed, begun | ~too_long)
    with when(state["listen"] | state["store"]):
        claim(Cat(proof[name] for name in ("begun", "escaped")) == Cat(begun, escaped))
        claim(proof["overflowed"] == too_long, begun | (proof["checksum.crc"] == 0))
    with m.Else():
        claim(~begun, ~escaped)
    with when(begun):
        claim(deframer.frame.as_value() == Cat(window.start, place), proof["limit"] == window.end)
        claim(window.start <= place, place <= window.end)
    proof.check()


class Heard(data.Struct):
    """What the far end has had of the frame that it is ``owed``."""

    owed: 1
    opened: 1
    begun: 1
    escaped: 1
    place: 16
    checksum_bytes: 3


def test_the_framer_sends_each_byte_once_in_order_between_two_ends():
    framer = Framer()
    proof, ram, out, window = Proof(framer), framer.ram, framer.bytes, framer.window
    m, when, claim = proof.m, proof.when, proof.claim
    proof.assume(ram.request | ~ram.done, ~(framer.send & framer.sending))
    proof.assume(window.start != window.end)
    # One byte of RAM is watched, which may be any.
    watched, content, end = Signal(16), Signal(8), Signal(16)
    proof.fix(watched, content)
    with when(ram.done & (ram.address == watched[2:])):
        proof.assume(ram.read_data.word_select(watched[:2], 8) == content)

    # An offer stands until it is taken, so it can be counted when it is made.
    claim(proof.holds_its_offer(out))
    past, now, byte = Signal(Heard), Signal(Heard), out.payload
    is_whole = past.checksum_bytes == 4
    m.d.comb += now.eq(past)
    with when(out.valid & ~proof.before(out.valid & ~out.ready)):
        claim(~past.escaped | byte.matches(ESC_END, ESC_ESC))
        with when(byte == END):
            claim(past.begun == is_whole)
            m.d.comb += now.opened.eq(1)
            with when(is_whole):
                m.d.comb += now.eq(0)
        with m.Else():
            claim(past.owed, past.opened, ~is_whole)
            m.d.comb += [now.begun.eq(1), now.escaped.eq(byte == ESC)]
            with when((byte != ESC) & (past.place == end)):
                m.d.comb += now.checksum_bytes.eq(past.checksum_bytes + 1)
            with m.Elif(byte != ESC):
                claim((past.place != watched) | (decoded(byte, past.escaped) == content))
                m.d.comb += now.place.eq(past.place + 1)
    m.d.sync += past.eq(now)
    with when(framer.send):
        m.d.sync += [past.owed.eq(1), past.opened.eq(0), past.place.eq(window.start)]
        m.d.sync += end.eq(window.end)

    state, address, trailer = proof.states(), proof["address"], proof["trailer"]
    is_encoding, is_resting = state["encode"] | state["escaped"], state["idle"] | state["finish"]
    claim(now.owed == (framer.sending & ~state["finish"]), state["idle"] | framer.sending)
    claim(now.escaped == state["escaped"], ~state["escaped"] | proof["byte"].matches(END, ESC))
    with when(is_resting):
        claim(~now.begun, now.checksum_bytes == 0)
    with m.Else():
        claim(now.opened, trailer <= 4, (trailer == 0) | (now.place == end))
        claim(trailer == now.checksum_bytes + (is_encoding & (now.place == end)))
    with when(now.owed):
        is_read = is_encoding & (now.place != end)
        claim(proof["limit"] == end, address == (now.place + is_read)[:16])
        claim((now.place != end) | (now.begun & ~state["fetch"] & ~state["count"]))
        with when((is_read | state["count"]) & (now.place == watched)):
            claim(proof["byte"] == content)
    proof.check()
