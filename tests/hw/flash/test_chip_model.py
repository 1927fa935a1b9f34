"""The chip model must object to what it claims to: otherwise the other tests prove little."""

import numpy as np
import pytest

from woodlot_hw.errors import Error
from woodlot_hw.sim.flash_chip import FlashChip

ONE_LINE, FOUR_LINES, GUARDS = 0b1101, 0b1111, 0b1100


class Pins:
    """Moves a chip's pins by hand, at 25 MHz."""

    def __init__(self, part="S25FL128S", *, warm=True, **options):
        self.chip = FlashChip(part, **options)
        for _ in range(3 * warm):
            self.clock(cs_n=1)
        self.rest()

    def hold(self, cycles, *, cs_n=0, sck=0, dq_o=0, dq_oe=0):
        return [self.chip.tick(cs_n=cs_n, sck=sck, dq_o=dq_o, dq_oe=dq_oe) for _ in range(cycles)]

    def clock(self, **pins):
        return self.hold(2, **pins) + self.hold(2, sck=1, **pins)

    def rest(self, cycles=6):
        self.hold(cycles, cs_n=1)
        return self

    def send(self, text, dq_oe=ONE_LINE):
        bits = np.unpackbits(np.frombuffer(bytes.fromhex(text), np.uint8))
        seen = [self.clock(dq_o=GUARDS | int(bit), dq_oe=dq_oe)[2] >> 1 & 1 for bit in bits]
        self.reply = np.packbits(seen).tobytes()
        return self

    def nibbles(self, text, dummy=0):
        for digit in text:
            self.clock(dq_o=int(digit, 16), dq_oe=FOUR_LINES)
        for _ in range(dummy):
            self.clock()
        return self

    def frames(self, *texts):
        for text in texts:
            self.send(text).rest()
        return self


@pytest.mark.parametrize(
    ("part", "frames", "complaint"),
    [
        ("S25FL128S", ["02 400000 00"], "without a write enable"),
        ("S25FL128S", ["06", "02 4000FF 0000"], "past the end of its page"),
        ("S25FL128S", ["06", "D8 400000 00"], "a clock too many"),
        ("S25FL128S", ["06", "D8 4000"], "in the middle of a command"),
        ("S25FL128S", ["06", "D8 400000", "03 000000 00"], "busy"),
        ("S25FL128S", ["06", "01 00 0A"], "one-time bit was set"),
        ("S25FL128S", ["06", "01 00 02 80"], "one-time register"),
        ("S25FL128S", ["EB"], "quad mode is off"),
        ("S25FL128S", ["42"], "no such command"),
        ("W25Q128JV-IM", ["06", "31 0A"], "one-time bit was set"),
        ("IS25LP128F", ["35 00"], "QPI"),
    ],
)
def test_a_wrong_command_is_a_violation(part, frames, complaint):
    (violation,) = Pins(part).frames(*frames).chip.violations
    assert complaint in violation


def high_for_one_cycle(pins, **then):
    pins.hold(2, dq_o=GUARDS, dq_oe=ONE_LINE)
    pins.hold(1, sck=1, dq_o=GUARDS, dq_oe=ONE_LINE)
    pins.hold(1, **{"dq_o": GUARDS, "dq_oe": ONE_LINE} | then)


@pytest.mark.parametrize(
    ("slip", "complaint"),
    [
        (lambda pins: pins.send("EB").nibbles("400000A5", 4).nibbles("0"), "drive the same line"),
        (lambda pins: pins.send("EB").nibbles("400000A5", 2).rest(), "in the middle"),
        (lambda pins: pins.send("EB").nibbles("400000A5", 5).rest().send("05"), "nothing drives"),
        (lambda pins: pins.frames("06").send("D8 400000").rest(4).send("05"), "too short"),
        (lambda pins: pins.frames("06", "01 00"), "turned quad mode off"),
        (lambda pins: pins.hold(1, sck=1, dq_oe=ONE_LINE), "too soon before SCK"),
        (lambda pins: high_for_one_cycle(pins, dq_o=GUARDS | 1), "too soon after SCK rose"),
        (lambda pins: high_for_one_cycle(pins, cs_n=1), "CS# rose too soon"),
    ],
)
def test_a_slip_at_the_pins_is_a_violation(slip, complaint):
    pins = Pins(quad=True)
    slip(pins)
    assert complaint in pins.chip.violations[0]


def test_a_frame_among_the_swallowed_clocks_is_a_violation():
    assert "STARTUPE2" in Pins(warm=False).send("9F").chip.violations[0]


def test_hold_must_be_driven_until_quad_mode_is_on():
    assert "HOLD#" in Pins().send("9F", dq_oe=0b0001).chip.violations[0]


def test_a_sleeping_chip_takes_time_to_wake():
    pins = Pins("W25Q128JV-IM")
    pins.chip.state.asleep = True
    assert pins.frames("AB", "9F 00").reply == b"\xff\xff"
    assert pins.rest(500).frames("9F 00").reply == b"\xff\xef"


def test_a_protected_write_keeps_a_spansion_chip_busy_until_its_flags_are_cleared():
    pins = Pins()
    pins.chip.state.status = 0x1C
    assert pins.frames("06", "02 400000 00").rest(1000).frames("05 00").reply[1] == 0x5F
    assert pins.frames("30", "04", "05 00").reply[1] == 0x1C
    assert pins.chip.memory[0x400000] == 0xFF


def test_programming_only_clears_bits_and_an_erase_sets_one_sector():
    pins = Pins("S25FL128S-256K", memory=bytearray(b"\x3c" * (1 << 24)))
    pins.frames("06", "02 000000 0F").rest(600).frames("06", "D8 450000")
    assert pins.chip.memory[0] == 0x0C
    assert np.array_equal(np.flatnonzero(pins.chip.memory == 0xFF), np.arange(0x440000, 0x480000))
    assert pins.chip.violations == []


@pytest.mark.parametrize("write", ["02 400000" + "00" * 64, "D8 400000"], ids=["program", "erase"])
def test_a_power_cut_leaves_anything_from_the_old_bytes_to_garbage(write):
    kinds = set()
    for seed in range(40):
        pins = Pins(seed=seed)
        cells = pins.chip.memory[0x400000:0x400040]
        cells[:] = 0x5A
        pins.chip.cut_power_at(1)
        assert not pins.frames("06", write).chip.powered
        kinds.add("garbage" if len(set(cells)) > 1 else "old" if cells[0] == 0x5A else "new")
    assert kinds == {"old", "garbage", "new"}


def test_an_unknown_part_or_a_wrong_size_is_refused():
    with pytest.raises(Error, match="choose from S25FL128S"):
        FlashChip("AT25")
    with pytest.raises(Error, match="16,777,216 writable bytes"):
        FlashChip(memory=bytearray(100))
