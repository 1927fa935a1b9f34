"""The model store: whatever happens, the old model or the new one, whole."""

import itertools
import random

import numpy as np
import pytest
from fw.native_flash import Board, image_of

from woodlot_hw.errors import Error
from woodlot_hw.format.flash import FlashStatus
from woodlot_hw.format.store import TRAILER_MAGIC, install
from woodlot_hw.sim.flash_chip import PARTS

OLDER, OLD, NEW = image_of(900, 1), image_of(1100, 2), image_of(1500, 3)
SECTOR = 0x10000
SMALL_AREA = 4 * SECTOR


def board_with(*images, part="S25FL128S", area=None, **options):
    """A board that has been sent these models in turn. Its model area is small, for speed."""
    kind = PARTS[part]
    start = kind.size - (area or max(SMALL_AREA, 2 * kind.sector))
    board = Board(part, start=start, quad=True, **options)
    assert board.boot() == FlashStatus.BLANK
    for image in images:
        assert board.update(image) == FlashStatus.OK
    return board


def restart(board):
    board.chip.power_cycle()
    return board.boot()


def cut_everywhere(board, image, *, tears, **options):
    """Cut an update at each of its operations, then boot. Yields the board after every cut."""
    area = board.chip.memory[board.start :]
    before = area.copy()
    for operation in itertools.count(1):
        for _ in range(tears):
            area[:] = before
            restart(board)
            board.chip.cut_power_at(operation)
            status = board.update(image, **options)
            if board.chip.powered:
                assert (status, board.model) == (FlashStatus.OK, image)
                assert board.chip.violations == []
                assert np.all(board.chip.memory[: board.start] == 0xFF)
                return
            restart(board)
            yield board


@pytest.mark.parametrize("part", PARTS)
def test_updates_take_turns_between_the_two_places_and_outlive_a_restart(part):
    board = board_with(part=part)
    for turn, image in enumerate([OLDER, OLD, NEW, OLD]):
        assert (board.update(image), board.model) == (FlashStatus.OK, image)
        assert (restart(board), board.model) == (FlashStatus.OK, image)
        assert (board.store.address == board.start) == (turn % 2 == 0)
    assert board.chip.violations == []


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("history", [[OLD], [OLDER, OLD], [OLDER, OLDER, OLD]], ids=len)
def test_power_lost_in_any_operation_leaves_the_old_model_or_the_new(part, history):
    board = board_with(*history, part=part)
    outcomes = [cut.model for cut in cut_everywhere(board, NEW, tears=6)]
    assert len(outcomes) >= 60  # 1,260 cuts over the 21 cases
    assert set(outcomes) <= {OLD, NEW}
    assert outcomes[0] == OLD


def test_the_first_model_is_written_nearly_as_fast_as_the_second():
    board, cycles = board_with(), []
    for seed in range(2):
        started = board.port.cycles
        assert board.update(image_of(20_000, seed)) == FlashStatus.OK
        cycles.append(board.port.cycles - started)
    assert cycles[0] < 1.5 * cycles[1]


def test_the_first_model_arrives_even_if_its_first_piece_flattered_the_lines():
    board = board_with()
    assert board.call("store_begin", len(NEW), False) == FlashStatus.OK
    assert board.call("store_write", 0, NEW, 512) == FlashStatus.OK
    board.chip.state.open_lines = 0b1100
    assert board.call("store_write", 0, NEW, len(NEW)) == FlashStatus.OK
    assert (board.call("store_commit"), board.model) == (FlashStatus.OK, NEW)


def test_an_update_after_a_cut_one_is_as_safe():
    board, chance = board_with(OLD), random.Random(0)
    outcomes = []
    for seed in range(300):
        old, new = board.model, image_of(chance.randrange(300, 1000), seed)
        board.chip.cut_power_at(chance.randrange(1, 11))
        status = board.update(new)
        if chance.random() < 0.3:
            board.chip.power_cycle()
            board.chip.cut_power_at(chance.randrange(1, 3))
            board.boot()
        assert restart(board) == FlashStatus.OK
        assert board.model in ((new,) if status == FlashStatus.OK else (old, new))
        outcomes.append(board.model == new)
    assert 30 < sum(outcomes) < 270
    assert board.chip.violations == []


def test_power_lost_in_the_first_update_leaves_no_model_or_the_new():
    assert {cut.model for cut in cut_everywhere(board_with(), NEW, tears=10)} == {b"", NEW}


def test_a_cut_erase_cannot_revive_a_model_whose_magic_was_only_half_cleared():
    board = board_with(OLDER, OLD)
    magic = board.chip.memory[board.start :][:4]
    magic[:] = list(b"VLOT")
    assert (restart(board), board.model) == (FlashStatus.OK, OLD)
    assert board.call("store_begin", len(NEW), False) == FlashStatus.OK
    assert not magic.any()


def test_an_update_that_is_not_committed_changes_nothing():
    for history in ([OLD], [OLDER, OLD]):
        board = board_with(*history)
        assert (board.write(NEW), board.model) == (FlashStatus.OK, OLD)
        assert (restart(board), board.model) == (FlashStatus.OK, OLD)
        assert board.call("store_commit") == FlashStatus.OUT_OF_ORDER


@pytest.mark.parametrize("chunk", [1, 3, 255, 257])
def test_pieces_may_have_any_length(chunk):
    board = board_with(OLD)
    assert (board.update(OLDER, chunk=chunk), board.model) == (FlashStatus.OK, OLDER)
    assert board.chip.violations == []


def test_pieces_may_be_repeated_but_not_skipped_or_run_over():
    board = board_with(OLD)
    assert board.call("store_write", 0, NEW, 256) == FlashStatus.OUT_OF_ORDER
    assert board.call("store_begin", len(NEW), False) == FlashStatus.OK
    for offset, length, status in [
        (0, 512, FlashStatus.OK),
        (0, 512, FlashStatus.OK),
        (768, 256, FlashStatus.OUT_OF_ORDER),
        (512, len(NEW), FlashStatus.OUT_OF_RANGE),
        (512, 0xFFFFFF00, FlashStatus.OUT_OF_RANGE),
    ]:
        assert board.call("store_write", offset, NEW[offset:], length) == status
    assert board.call("store_commit") == FlashStatus.OUT_OF_ORDER
    assert board.call("store_write", 256, NEW[256:], len(NEW) - 256) == FlashStatus.OK
    assert (board.call("store_commit"), board.model) == (FlashStatus.OK, NEW)


@pytest.mark.parametrize("history", [[OLD], [OLDER, OLD]], ids=len)
@pytest.mark.parametrize("byte", [0, 4, 8, 11, 1499])
def test_a_damaged_image_is_not_committed(history, byte):
    board, damaged = board_with(*history), bytearray(NEW)
    damaged[byte] ^= 0x10
    assert (board.update(bytes(damaged)), board.model) == (FlashStatus.DAMAGED, OLD)
    assert (restart(board), board.model) == (FlashStatus.OK, OLD)


@pytest.mark.parametrize("history", [[OLD], [OLDER, OLD], [OLDER, NEW, OLD]], ids=len)
@pytest.mark.parametrize("byte", [0, 4, 8, 11, 1099])
def test_a_flipped_bit_is_noticed_and_never_brings_back_an_earlier_model(history, byte):
    board = board_with(*history)
    board.chip.memory[board.store.address + byte] ^= 0x10
    assert board.call("store_open") in (FlashStatus.DAMAGED, FlashStatus.BLANK)
    assert board.model == b""
    assert (board.update(NEW), restart(board), board.model) == (FlashStatus.OK, FlashStatus.OK, NEW)


@pytest.mark.parametrize("address", [0, 0xFC0000, 0xFD0001, 0xFFFFFC, 0xFFFF0000])
def test_a_trailer_that_points_nowhere_is_damage(address):
    board = board_with()
    board.chip.memory[-8:].view("<u4")[:] = TRAILER_MAGIC, address
    assert restart(board) == FlashStatus.DAMAGED


@pytest.mark.parametrize("history", [[], [OLD], [OLDER, OLD]], ids=len)
def test_a_programmer_installs_a_model_over_whatever_was_there(history):
    board = board_with(*history)
    board.install(NEW)
    assert (restart(board), board.model) == (FlashStatus.OK, NEW)
    board.chip.memory[board.start + 100] ^= 1
    assert restart(board) == FlashStatus.DAMAGED


def test_a_model_of_12_mib_boots_on_the_nexys4():
    board, image = Board(), image_of(12 << 20)
    board.install(image)
    assert (board.boot(), board.store.length) == (FlashStatus.OK, len(image))


def test_a_programmer_is_refused_an_image_that_does_not_fit():
    assert install(bytes(12 << 20)) == 0x400000
    with pytest.raises(Error, match="room for 12,582,912"):
        install(bytes((12 << 20) + 1))
    with pytest.raises(Error, match="room for 0"):
        install(NEW, end=4 << 20)


@pytest.mark.parametrize(
    ("history", "most"), [([OLD], 3 * SECTOR - 8), ([OLDER, OLD], 3 * SECTOR)], ids=["low", "high"]
)
def test_a_model_that_cannot_sit_beside_the_old_one_needs_a_go_ahead(history, most):
    board = board_with(*history)
    operations = board.chip.operations
    assert board.call("store_begin", most + 1, False) == FlashStatus.NO_ROOM_BESIDE
    assert board.call("store_begin", SMALL_AREA + 1, True) == FlashStatus.TOO_LARGE
    assert board.chip.operations == operations
    largest = image_of(most)
    assert board.write(largest, replace=True) == FlashStatus.OK
    assert board.model == OLD
    assert (board.call("store_commit"), restart(board)) == (FlashStatus.OK, FlashStatus.OK)
    assert board.model == largest


def test_one_model_may_fill_the_area_even_if_it_ends_like_a_trailer():
    ending = np.array([TRAILER_MAGIC, 0xFF0000], "<u4").tobytes()
    board, whole = board_with(OLDER, OLD), image_of(SMALL_AREA, ending=ending)
    assert board.update(whole, replace=True) == FlashStatus.OK
    assert (restart(board), board.model) == (FlashStatus.OK, whole)
    assert board.update(NEW) == FlashStatus.NO_ROOM_BESIDE
    assert (board.update(NEW, replace=True), board.model) == (FlashStatus.OK, NEW)


def test_power_lost_in_a_replacement_leaves_a_whole_model_or_none():
    board = board_with(OLD, part="S25FL128S-256K", area=SMALL_AREA)
    outcomes = {cut.model for cut in cut_everywhere(board, NEW, tears=10, replace=True)}
    assert {b"", NEW} <= outcomes <= {OLD, b"", NEW}


def test_a_high_image_that_ends_a_sector_early_still_gets_a_clean_trailer():
    board = board_with(OLDER, OLD, OLDER)
    image = image_of(SECTOR - 4)
    assert (board.update(image), restart(board)) == (FlashStatus.OK, FlashStatus.OK)
    assert board.model == image


@pytest.mark.parametrize("part", ["S25FL128S", "W25Q128JV-IM", "IS25LP128F"])
@pytest.mark.parametrize("history", [[OLD], [OLDER, OLD]], ids=len)
def test_a_protected_chip_runs_its_model_and_says_why_it_takes_no_other(part, history):
    board = board_with(*history, part=part)
    board.chip.state.status |= 0x1C
    assert (board.update(NEW), board.model) == (FlashStatus.PROTECTED, OLD)
    whole = image_of(SMALL_AREA)
    assert (board.update(whole, replace=True), board.model) == (FlashStatus.PROTECTED, OLD)
    assert (board.boot(), board.model) == (FlashStatus.OK, OLD)
    assert board.chip.violations == []


def test_protection_of_the_bitstream_alone_is_no_obstacle():
    board = board_with(OLD)
    board.chip.state.configuration |= 0x20
    board.chip.state.status = 0x14
    assert (board.update(NEW), board.model) == (FlashStatus.OK, NEW)


def test_a_gap_of_one_byte_is_out_of_order():
    board, image = Board(), image_of(1000)
    board.boot()
    assert not board.call("store_begin", len(image), False)
    assert not board.call("store_write", 0, image, 100)
    assert board.call("store_write", 101, image[101:], 100).name == "OUT_OF_ORDER"
