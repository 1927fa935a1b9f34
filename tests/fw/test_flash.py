"""The driver: from any chip in any state to the fastest reads that are right."""

import pytest
from fw.native_flash import Board, image_of

from woodlot_hw.format.flash import FlashStatus, ReadMode
from woodlot_hw.sim.flash_chip import PARTS

IMAGE = image_of(3000)
FULL_SPEED = (ReadMode.CONTINUOUS, 4, 3)
QUAD_PARTS = [part for part in PARTS if part != "N25Q128"]
MILLISECOND = 10**9


def board_with_model(part="S25FL128S", **options):
    board = Board(part, start=0x300000, **options)
    board.install(IMAGE)
    return board


def assert_boots(board, reading=FULL_SPEED):
    assert board.boot() == FlashStatus.OK
    assert board.chip.violations == []
    assert board.model == IMAGE
    assert board.reading == reading


@pytest.mark.parametrize("part", QUAD_PARTS)
def test_a_factory_fresh_chip_reads_at_25_mhz_and_is_written_at_most_once(part):
    board = board_with_model(part)
    for _ in range(3):
        assert_boots(board)
        board.chip.power_cycle()
    assert board.chip.operations == (0 if part.startswith("W") else 1)
    assert board.flash.id.to_bytes(3) == bytes.fromhex(PARTS[part].id)[:3]
    assert (board.flash.size, board.flash.sector) == (PARTS[part].size, PARTS[part].sector)


@pytest.mark.parametrize("part", QUAD_PARTS)
@pytest.mark.parametrize(
    ("name", "value"), [("continuous", True), ("asleep", True), ("busy_until", MILLISECOND)]
)
def test_a_chip_left_in_an_odd_state_is_recovered(part, name, value):
    board = board_with_model(part, quad=True)
    setattr(board.chip.state, name, value)
    assert_boots(board)


@pytest.mark.parametrize("status", [0x20, 0x40, 0x62])
def test_error_flags_that_keep_a_spansion_chip_busy_are_cleared(status):
    board = board_with_model()
    board.chip.state.status = status
    assert_boots(board)
    assert board.chip.state.status == 0


@pytest.mark.parametrize("configuration", [0x40, 0x80, 0xC0, 0x04, 0x2C, 0xE4])
def test_turning_quad_on_keeps_latency_code_protection_and_one_time_bits(configuration):
    board = board_with_model()
    board.chip.state.configuration, board.chip.state.status = configuration, 0x8C
    assert_boots(board)
    assert (board.chip.state.configuration, board.chip.state.status) == (configuration | 2, 0x8C)


def test_a_register_that_reads_implausibly_is_not_written_back():
    board = board_with_model()
    board.chip.state.configuration = 0xFD
    assert_boots(board, (ReadMode.SINGLE, 4, 3))
    assert board.chip.operations == 0


@pytest.mark.parametrize("part", ["S25FL128S", "IS25LP128F"])
@pytest.mark.parametrize("seed", range(4))
def test_power_lost_while_quad_is_turned_on_does_no_harm(part, seed):
    board = board_with_model(part, seed=seed)
    board.chip.cut_power_at(1)
    assert board.boot() == FlashStatus.ABSENT
    board.chip.power_cycle()
    assert_boots(board)


def test_a_chip_of_another_maker_is_read_on_one_line():
    assert_boots(board_with_model("N25Q128"), (ReadMode.SINGLE, 4, 3))


@pytest.mark.parametrize("start", [0x300000, 0x400000])
def test_a_chip_without_continuous_mode_gets_its_opcode_every_time(start):
    board = Board("W25Q128JV-IQ", start=start)
    board.install(IMAGE)
    board.chip.state.can_continue = False
    assert board.boot() == FlashStatus.OK
    assert board.reading == (ReadMode.QUAD, 4, 3)
    # Finding that out sends it an address for an opcode, which must never be a command.
    assert {text[:-12] for text in board.chip.violations} == {"the chip has no such command"}


@pytest.mark.parametrize("line", [0, 2, 3])
def test_a_broken_data_line_means_reads_on_one_line(line):
    board = board_with_model()
    board.chip.state.open_lines = 1 << line
    assert_boots(board, (ReadMode.SINGLE, 4, 3))


@pytest.mark.parametrize(
    ("valid_after_ns", "held_for_ns", "period", "sample"),
    [(9, 3, 4, 2), (21, 3, 4, 4), (39, 23, 4, 5), (35, 3, 6, 5), (65, 3, 9, 8)],
)
def test_sampling_keeps_a_cycle_clear_of_the_window_opening(
    valid_after_ns, held_for_ns, period, sample
):
    board = board_with_model()
    board.chip.state.valid_after = 1000 * valid_after_ns
    board.chip.state.held_for = 1000 * held_for_ns
    assert_boots(board, (ReadMode.CONTINUOUS, period, sample))


@pytest.mark.parametrize(("megahertz", "period", "sample"), [(25, 2, 2), (50, 2, 2), (65, 3, 3)])
def test_other_fabric_clocks_stay_within_25_mhz(megahertz, period, sample):
    board = board_with_model(clock_hz=megahertz * 10**6)
    assert_boots(board, (ReadMode.CONTINUOUS, period, sample))


def test_rare_misreads_that_the_pattern_misses_slow_the_clock():
    board = board_with_model()
    board.port.noisy_below = 7
    assert_boots(board, (ReadMode.CONTINUOUS, 9, 3))


def test_start_up_takes_a_millisecond_beyond_one_read_of_the_image():
    board = Board(quad=True)
    board.install(image_of(160_000))
    assert board.boot() == FlashStatus.OK
    assert board.port.cycles < 8 * 160_000 + 100_000


def test_a_missing_chip_is_reported():
    board = Board()
    board.chip.state.powered = False
    assert board.boot() == FlashStatus.ABSENT
    assert board.call("store_open") == board.update(IMAGE) == FlashStatus.ABSENT


def test_a_chip_that_stays_busy_is_given_up_on():
    board = board_with_model()
    board.port.cycles_per_microsecond = 1
    assert_boots(board)
    board.chip.state.erase_time = 10**6 * MILLISECOND
    assert (board.update(image_of(500)), board.model) == (FlashStatus.STUCK, b"")
    assert board.call("store_open") == board.update(image_of(500)) == FlashStatus.STUCK
    assert board.boot() == FlashStatus.STUCK
    board.chip.power_cycle()
    assert_boots(board)


def test_a_chip_that_ends_before_the_model_area_is_refused():
    board = Board("IS25LP032D")
    assert board.boot() == FlashStatus.TOO_SMALL
    assert board.update(IMAGE) == FlashStatus.TOO_SMALL
    assert board.chip.operations == 0


@pytest.mark.parametrize(
    ("address", "length"),
    [(0, 4), (0x2FFFFF, 2), (0x2F0000, 4), (0xFFFFFF, 2), (1 << 24, 4), (0xFFFF0000, 0x10004)],
)
def test_nothing_outside_the_model_area_can_be_written(address, length):
    board = board_with_model(quad=True)
    assert_boots(board)
    assert board.call("flash_program", address, bytes(length), length) == FlashStatus.OUT_OF_RANGE
    assert board.call("flash_erase", address) == FlashStatus.OUT_OF_RANGE
    assert board.chip.operations == 0
