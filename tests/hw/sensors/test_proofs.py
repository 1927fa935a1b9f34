"""The sensors' streams repeat nothing, and lose nothing without saying so."""

from amaranth import Array, Cat, Mux, Signal
from proofs import Proof, transfers

from woodlot_hw.format.ultrasound import FEATURE_TERMS, FEATURES, Measure
from woodlot_hw.pipeline import lut_ram
from woodlot_hw.sensors.port import FramePort
from woodlot_hw.sensors.spi import SpiShifter
from woodlot_hw.sensors.ultrasound import outbox as outbox_module


def test_the_spi_shifter_exchanges_each_bit_of_a_byte_once_and_in_order():
    spi = SpiShifter(100_000_000)
    proof = Proof(spi)
    proof.assume(~(spi.start & spi.busy))
    # What a chip would have seen: the rises of the clock, and the bits that it gave for them.
    byte, rises_before, given_before = Signal(8), Signal(range(9), init=8), Signal(8)
    rose = spi.sclk & ~proof.before(spi.sclk)
    rises = rises_before + rose
    given = Mux(rose, Cat(proof.before(spi.miso, 2), given_before), given_before)
    proof.m.d.sync += [rises_before.eq(rises), given_before.eq(given)]
    with proof.when(spi.start):
        proof.m.d.sync += [byte.eq(spi.byte), rises_before.eq(0), given_before.eq(0)]

    with proof.when(spi.sclk):
        proof.claim(spi.busy, spi.mosi == proof.before(spi.mosi))
        proof.claim(spi.mosi == byte[::-1].bit_select((rises - 1)[:3], 1))
    with proof.when(~spi.busy):
        proof.claim(rises == 8, spi.reply == given)

    halves_left, falls = proof["halves_left"], (rises - spi.sclk)[:4]
    proof.claim(rises <= 8, spi.sclk <= rises, given >> rises == 0)
    proof.claim(Mux(falls == 8, halves_left <= 2, halves_left + rises + falls == 18))
    proof.claim(spi.reply == (byte << falls | given >> spi.sclk)[:8])
    proof.claim(~spi.sclk | (proof["sampled"] == given[0]), proof["wait"] < 13)
    proof.check()


def test_the_outbox_gives_each_feature_once_and_reports_each_dropped_frame(monkeypatch):
    spies = []

    def ram_with_spies(*arguments):
        memory = lut_ram(*arguments)
        spies.extend(memory.read_port(domain="comb") for _ in range(3))
        return memory

    monkeypatch.setattr(outbox_module, "lut_ram", ram_with_spies)
    outbox = outbox_module.Outbox()
    proof, features = Proof(outbox), outbox.features
    m, writing, owed = proof.m, Signal(), Signal(range(FEATURES + 1))
    lost, lost_before_this = Signal(), Signal()
    proof.assume(writing | ~(outbox.measured.valid | outbox.complete))
    proof.assume(outbox.measured.measure < len(Measure))
    with proof.when(outbox.due):
        m.d.sync += lost.eq(~outbox.begin)
        proof.claim(outbox.begin == (owed == 0))
    with proof.when(outbox.begin):
        m.d.sync += [writing.eq(1), owed.eq(FEATURES), lost_before_this.eq(lost)]
        proof.claim(outbox.due)
    with proof.when(outbox.complete):
        m.d.sync += writing.eq(0)
    with proof.when(transfers(features)):
        m.d.sync += owed.eq(owed - 1)

    # The words that the next feature is made of. No measure is written to word 15.
    first, second, zero = spies
    terms = FEATURE_TERMS[:1] + FEATURE_TERMS[::-1]
    firsts = Array(16 * receiver + measure for measure, receiver, _ in terms)
    seconds = Array(15 if other is None else 16 * other + measure for measure, _, other in terms)
    m.d.comb += [first.addr.eq(firsts[owed]), second.addr.eq(seconds[owed]), zero.addr.eq(15)]
    with proof.when(features.valid):
        proof.claim(features.payload.value.as_unsigned() == (first.data - second.data)[:16])
        proof.claim(owed != 0, ~writing, features.payload.last == (owed == 1))
    proof.claim(proof.holds_its_offer(features), outbox.overrun == lost_before_this)
    # A whole frame is never left waiting.
    waiting = (owed != 0) & ~writing & ~features.valid
    proof.claim(~Cat(proof.before(waiting, cycles) for cycles in range(4)).all())

    proof.claim(zero.data == 0, proof["dropped"] == lost, outbox.busy == (owed != 0))
    proof.claim(proof["full"] == (outbox.busy & ~writing), proof["full"] | (proof["settled"] == 0))
    proof.claim(owed <= FEATURES, ~writing | (owed == FEATURES))
    proof.claim(proof["index"] == Mux(outbox.busy, FEATURES - owed, 0))
    proof.check()


def test_the_port_passes_every_reading_once_from_the_first_frame_that_is_listened_to():
    port = FramePort()
    proof, source, readings = Proof(port), port.source, port.readings
    # Whether a frame is under way, and whether one has begun or could have since listening began.
    in_frame, heeded_before = Signal(), Signal()
    heeded = proof.before(port.listening) & (heeded_before | ~in_frame)
    proof.m.d.sync += heeded_before.eq(heeded)
    with proof.when(transfers(source)):
        proof.m.d.sync += in_frame.eq(~source.payload.last)

    with proof.when(heeded):
        proof.claim(readings.valid == source.valid, source.ready == readings.ready)
        proof.claim(readings.payload == source.payload)
    with proof.when(~heeded):
        proof.claim(~readings.valid, source.ready)
    proof.claim(proof["in_frame"] == in_frame, proof["passing"] == heeded)
    proof.check()
