"""Replacing the model through the link, on the simulated SoC."""

import numpy as np
import pytest
from forests import image_of
from simulated import assert_runs, model, program

import woodlot
from woodlot.compiler.packer import pack
from woodlot.device.refusals import Refusal
from woodlot_hw.format import records
from woodlot_hw.format.link import Begin, Command, Write
from woodlot_hw.sim.flash_chip import FlashChip

START = 0x40_0000


@pytest.fixture
def device():
    with woodlot.connect("sim", through_link=True, chip=FlashChip(quad=True)) as device:
        yield device


def padded(forest, length):
    about = image_of(forest).about | {"source": "x" * length}
    return pack(forest, about=about, sections={})


def test_models_replace_each_other_and_survive_a_power_cycle(device):
    for seed in range(3):
        forest, image = model(seed, trees=30)
        device.load(image)
        assert_runs(device, forest)
        device.board.power_cycle()
        assert_runs(device, forest)
    assert (device.board.chip.memory[:START] == 0xFF).all()


def test_loading_the_model_that_is_there_writes_nothing(device):
    device.load(model(1)[1])
    operations = device.board.chip.operations
    device.load(model(1)[1])
    assert device.board.chip.operations == operations


@pytest.mark.parametrize("earlier", [[], [5]], ids=["low to high", "high to low"])
def test_power_lost_in_any_operation_leaves_the_old_model_or_the_new(device, earlier):
    (old_forest, old), (new_forest, new) = model(1), model(2)
    chip = device.board.chip
    for image in [*(model(seed)[1] for seed in earlier), old]:
        device.load(image)
    before, started = chip.memory.copy(), chip.operations
    device.load(new)
    operations = chip.operations - started
    assert operations >= 5

    survivors = set()
    for cut in range(1, operations + 1):
        chip.memory[:] = before
        device.board.power_cycle()
        chip.cut_power_at(cut)
        with pytest.raises(woodlot.DeviceError, match="lost power"):
            device.load(new)
        device.board.power_cycle()
        device.image = device.read_image()
        assert_runs(device, {old: old_forest, new: new_forest}[device.image], samples=1)
        survivors.add(device.image)
    assert old in survivors


def test_a_reset_in_the_middle_of_an_update_makes_the_client_start_again(device, monkeypatch):
    forest, image = model(1, trees=60, depth=7)
    send, sent = device.board.send, []

    def send_after_a_reset(data):
        sent.append(data)
        if len(sent) == 5:
            device.board.power_cycle()
        send(data)

    monkeypatch.setattr(device.board, "send", send_after_a_reset)
    device.load(image)
    assert device.link.repeats
    assert_runs(device, forest)


def test_a_chip_that_hangs_in_an_update_is_not_read_from_again(device):
    forest, image = model(1)
    device.load(image, "flash")
    device.link.ask(Command.BEGIN, records.pack(Begin, length=4096))
    device.board.chip.state.erase_time = 10**15
    device.board.hurry(10_000)
    with pytest.raises(Refusal, match="stays busy"):
        device.link.ask(Command.WRITE, records.pack(Write, offset=0) + bytes(256))
    with pytest.raises(Refusal, match="stays busy"):
        assert_runs(device, forest)


def test_a_model_that_cannot_sit_beside_the_old_one_needs_a_go_ahead():
    chip = FlashChip(quad=True)
    (old_forest, old), (new_forest, new) = model(1), model(2)
    with woodlot.connect("sim", through_link=True, chip=chip) as device:
        program(device, bytes(old))
        whole_area = records.pack(Begin, length=device.identify().model_room, overwrite=0)
        with pytest.raises(Refusal, match="overwrite=True"):
            device.link.ask(Command.BEGIN, whole_area)
        with pytest.raises(Refusal, match="overwrite=True"):
            device.load(padded(new_forest, 12_550_000))
        device.image = device.read_image()
        assert_runs(device, old_forest)

        device.link.ask(Command.BEGIN, records.pack(Begin, length=12_550_000, overwrite=1))
        assert "blank" in device.identify().trouble
        device.load(new, overwrite=True)
        assert_runs(device, new_forest)


def test_a_model_larger_than_the_flash_is_refused_with_its_size(device):
    image = padded(model(1)[0], 13_000_000)
    with pytest.raises(woodlot.ModelError, match=f"{len(bytes(image)):,} bytes .* 12,582,912"):
        device.load(image, overwrite=True)
    assert device.board.chip.operations == 0


def test_no_offset_reaches_below_the_model_area(device):
    device.link.ask(Command.BEGIN, records.pack(Begin, length=4096, overwrite=1))
    for offset in (2**32 - START, 2**32 - 256, 12 << 20, 4096):
        with pytest.raises(Refusal):
            device.link.ask(Command.WRITE, records.pack(Write, offset=offset) + bytes(256))
    assert np.all(device.board.chip.memory[:START] == 0xFF)
