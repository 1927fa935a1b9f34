import pytest

from woodlot_hw.sim.accelerometer_chip import AccelerometerChip

#: At this clock a cycle is 100 ns, the shortest half period that the chip takes.
CLOCK_HZ = 10_000_000
START = [[0x0A, 0x2A, 0x81], [0x0A, 0x2C, 0x85], [0x0A, 0x2D, 0x02]]
READ_AXES = [0x0B, 0x0E, *[0] * 6]


def transfer(chip, message, *, half=2, bits=None):
    reply = 0
    for bit in "".join(f"{byte:08b}" for byte in message)[:bits]:
        for sclk in (0, 1):
            lines = [chip.tick(cs_n=0, sclk=sclk, mosi=int(bit)) for _ in range(half)]
            reply = reply if sclk else reply << 1 | lines[-1][0]
    for cs_n in (0, 0, 1, 1):
        chip.tick(cs_n=cs_n)
    return reply.to_bytes(len(message), "big")[2:]


def test_it_answers_to_its_name():
    chip = AccelerometerChip(CLOCK_HZ)
    assert transfer(chip, [0x0B, 0, 0, 0, 0]) == bytes([0xAD, 0x1D, 0xF2])
    assert chip.violations == []


def test_a_recording_follows_four_unsettled_samples_at_the_chosen_rate():
    chip = AccelerometerChip(CLOCK_HZ)
    chip.play([[1, -2, 5000]])
    for message in START:
        transfer(chip, message)
    for _ in range(5):
        lingered = next(cycle for cycle in range(30_000) if chip.tick()[1])
        waited = next(cycle for cycle in range(30_000) if not chip.tick()[1])
        sample = transfer(chip, READ_AXES)
    assert sample == bytes.fromhex("0100 feff ff07")
    assert lingered == pytest.approx(80e-6 * CLOCK_HZ, rel=0.02)
    assert lingered + waited == pytest.approx(CLOCK_HZ / 400, rel=0.02)
    assert (chip.violations, chip.missed, chip.playing) == ([], 0, False)


@pytest.mark.parametrize(
    ("messages", "options", "slip"),
    [
        ([READ_AXES], {"bits": 20}, "cut short"),
        ([READ_AXES], {"half": 9}, "slow"),
        ([[0x0B, 0x10, 0, 0]], {}, "one burst"),
        ([*START, READ_AXES], {}, "no new sample"),
        ([[0x0A, 0x1F, 0x52], READ_AXES], {}, "during its reset"),
        ([*START, START[1]], {}, "while measuring"),
        ([[0x0D, 0, 0]], {}, "not modelled"),
    ],
)
def test_a_slip_is_recorded(messages, options, slip):
    chip = AccelerometerChip(CLOCK_HZ)
    chip.play([[0, 0, 0]])
    for message in messages:
        transfer(chip, message, **options)
    assert slip in chip.violations[0]


@pytest.mark.parametrize(
    ("pins", "slip"),
    [
        ([(1, 1, 0)], "no select"),
        ([(0, 0, 0)] * 9 + [(0, 1, 0)], "rose too soon"),
        ([(0, 0, 0)] * 10 + [(0, 0, 1), (0, 1, 1)], "just before"),
        ([(0, 0, 0)] * 10 + [(0, 1, 0), (0, 1, 1)], "just after"),
    ],
)
def test_an_edge_that_misses_the_data_sheets_time_by_a_cycle_is_recorded(pins, slip):
    chip = AccelerometerChip(100_000_000)
    for cs_n, sclk, mosi in [(1, 0, 0)] * 2 + pins:
        chip.tick(cs_n=cs_n, sclk=sclk, mosi=mosi)
    (violation,) = chip.violations
    assert slip in violation


def test_a_fast_clock_is_recorded():
    chip = AccelerometerChip(100_000_000)
    transfer(chip, READ_AXES, half=9)
    assert any("too soon" in violation for violation in chip.violations)
