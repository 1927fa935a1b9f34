import numpy as np
import pytest

from woodlot_hw.errors import Error
from woodlot_hw.sim.adc_chips import AdcChips

WORDS = np.random.default_rng(0).integers(4096, size=(40, 32, 3), dtype=np.uint16)


def hold(chips, cycles, **pins):
    for _ in range(cycles):
        data = chips.tick(**pins)
    return data


def convert(chips, *, low=1, high=1, clocks=16, rest=1):
    """The three words, each bit taken as SCLK falls."""
    words = np.zeros(3, int)
    data = hold(chips, low + high, cs_n=0)
    for _ in range(clocks):
        words = 2 * words + (data >> np.arange(3) & 1)
        hold(chips, low, cs_n=0, sclk=0)
        data = hold(chips, high, cs_n=0)
    hold(chips, rest)
    return words.tolist()


def burst(chips, half_period=1, cycles=6):
    for _ in range(cycles):
        hold(chips, half_period, tx_p=1)
        hold(chips, half_period, tx_n=1)
    hold(chips, 1)


def pulse(chips):
    burst(chips)
    return [convert(chips) for _ in range(32)]


def woken(words=WORDS, *, timed=False):
    chips = AdcChips(timed=timed)
    chips.play(words)
    convert(chips, low=5, high=5, rest=100)
    return chips


def test_each_burst_brings_the_next_pulse():
    chips = woken()
    assert [pulse(chips), pulse(chips)] == WORDS[:2].tolist()
    assert chips.violations == []


def test_a_recording_that_ends_comes_round():
    chips = woken(WORDS[:2])
    assert [pulse(chips) for _ in range(3)] == WORDS[[0, 1, 0]].tolist()


def test_the_first_conversion_only_wakes_the_chips():
    chips = AdcChips(timed=False)
    chips.play(WORDS)
    first, *others = pulse(chips)
    assert first != WORDS[0, 0].tolist()
    assert others == WORDS[0, 1:].tolist()


def test_with_nothing_to_play_the_lines_are_pulled_up():
    assert convert(AdcChips(timed=False)) == [0xFFFF] * 3


def test_a_bit_reads_wrong_until_it_has_settled():
    chips = woken(timed=True)
    assert convert(chips, low=3, high=3, rest=10) == [0x0FFF] * 3
    assert convert(chips, low=2, high=3, rest=10) == [0x7000] * 3


@pytest.mark.parametrize(
    ("timed", "slip", "complaint"),
    [
        (False, lambda c: convert(c, clocks=9), "before the 16th clock"),
        (False, lambda c: convert(c, clocks=17), "more than 16 clocks"),
        (False, lambda c: c.tick(sclk=0), "without CS#"),
        (False, lambda c: c.tick(tx_p=1, tx_n=1), "antiphase"),
        (False, lambda c: (burst(c), burst(c)), "too few conversions"),
        (False, lambda c: (c.tick(tx_p=1), c.tick(tx_p=1, cs_n=0)), "before the burst had ended"),
        (True, lambda c: convert(c, low=2, high=2), "faster than 20 MHz"),
        (True, lambda c: convert(c, low=2600, high=2600), "slower than 20 kHz"),
        (True, lambda c: [convert(c, low=3, high=2, rest=5) for _ in range(2)], "acquired"),
        (True, lambda c: [convert(c, low=3, high=2, rest=13) for _ in range(2)], "1 MS/s"),
        (True, lambda c: convert(c, low=2, high=8), "40 to 60%"),
        (True, lambda c: [convert(c, low=3, high=3) for _ in range(2)], "quiet time"),
        (True, lambda c: burst(c, half_period=1240), "not at 40 kHz"),
        (True, lambda c: (burst(c, half_period=1250), c.tick(cs_n=0)), "its gate's time"),
    ],
)
def test_a_slip_is_recorded(timed, slip, complaint):
    chips = woken(timed=timed)
    assert chips.violations == []
    slip(chips)
    assert complaint in chips.violations[0]


def test_a_reset_of_the_host_is_excused():
    chips = woken()
    burst(chips)
    chips.tick(cs_n=0)
    chips.host_reset()
    convert(chips)
    assert (pulse(chips), chips.violations) == (WORDS[1].tolist(), [])


def test_other_arrays_are_refused():
    with pytest.raises(Error, match="must be uint16"):
        AdcChips().play(np.zeros((4, 32, 3)))
