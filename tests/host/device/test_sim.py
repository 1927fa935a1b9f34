"""The simulated SoC, from the host's side of the link."""

import struct

import numpy as np
import pytest
from campaigns.mutations import sealed
from forests import STYLES, random_codes
from simulated import SMALL, assert_runs, model, program
from sklearn.datasets import load_diabetes, load_digits, load_wine
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier

import woodlot
from woodlot.demo import RECORDINGS
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.image import Header, Section
from woodlot_hw.format.records import position
from woodlot_hw.format.registers import Lamp
from woodlot_hw.sim.flash_chip import FlashChip
from woodlot_hw.soc.firmware import build_firmware, firmware_files


@pytest.fixture
def device():
    with woodlot.connect("sim") as device:
        yield device


@pytest.fixture
def small(tmp_path):
    with woodlot.connect("sim", config=SMALL, trace=tmp_path / "waves.fst") as device:
        yield device


def resealed(image, offset, content):
    """The image with some bytes changed, and a checksum to match."""
    raw = bytes(image)
    return sealed(raw[:offset] + content + raw[offset + len(content) :])


def field(name):
    return position(Header, name)[0] // 8


def test_a_new_board_says_what_it_has_and_that_its_flash_is_blank(device):
    identity = device.identify()
    assert identity.engine == EngineConfig()
    assert (identity.flash_id, identity.model_room) == (0x012018, 12 << 20)
    assert device.board.lamps == Lamp.RUNNING
    with pytest.raises(woodlot.DeviceError, match="blank"):
        device.predict([[0.0]])


@pytest.mark.parametrize("placement", ["auto", "flash"])
@pytest.mark.parametrize("style", STYLES)
def test_scores_are_those_of_the_plain_walk(device, style, placement):
    forest, image = model(1, style=style, trees=40, inputs=7)
    device.load(image, placement)
    assert_runs(device, forest)
    assert device.board.lamps == Lamp.RUNNING | Lamp.MODEL


def test_gestures_get_the_estimators_labels(device):
    data = woodlot.read(RECORDINGS)
    estimator = woodlot.GestureForest(n_estimators=4, random_state=0).fit(data.X[::9], data.y[::9])
    device.load(woodlot.compile(estimator))
    X = data.X[1::300]
    np.testing.assert_array_equal(device.run(X).predictions, estimator.predict(X))
    np.testing.assert_array_equal(device.predict(X), estimator.predict(X))


@pytest.mark.parametrize("inputs", [1, 2059, 4096])
def test_values_reach_the_engine_one_every_cycle(device, inputs):
    forest, image = model(2, inputs=inputs)
    device.load(image)
    assert_runs(device, forest, samples=3)
    results = device._infer(random_codes(0, 3, inputs), Schedule.BEST_FIRST, False)
    assert set(results.total_cycles - results.cycles) == {inputs - 1}


def test_flash_placement_reads_what_the_golden_model_reads(device):
    _, image = model(3, trees=40)
    codes, golden = random_codes(0, 6, 6), woodlot.connect("golden")
    golden.load(image, "flash")
    device.load(image, "flash")
    expected, results = (d._infer(codes, Schedule.BEST_FIRST, False) for d in (golden, device))
    np.testing.assert_array_equal(results.trees, expected.trees)
    np.testing.assert_array_equal(results.visits, expected.visits)
    assert (results.flash_bytes >= expected.flash_bytes).all()


@pytest.mark.parametrize("placement", ["auto", "flash"])
@pytest.mark.parametrize(
    ("kind", "load"),
    [(RandomForestClassifier, load_wine), (GradientBoostingRegressor, load_diabetes)],
)
def test_the_device_ranks_raw_floats_as_the_host_does(device, kind, load, placement):
    X, y = load(return_X_y=True)
    X = X.astype(np.float32)
    estimator = kind(n_estimators=5, random_state=0).fit(X, y)
    device.load(woodlot.compile(estimator), placement)
    rows = X[::20]
    np.testing.assert_allclose(device.predict_float32(rows), estimator.predict(rows), rtol=1e-5)
    np.testing.assert_array_equal(device.predict_float32(rows), device.predict(rows))


def test_a_feature_whose_edges_fit_in_ram_is_ranked_in_under_250_cycles(device):
    X, y = load_digits(return_X_y=True)
    estimator = RandomForestClassifier(10, max_depth=8, random_state=0).fit(X, y)
    device.load(woodlot.compile(estimator))
    device.predict_float32(X[:1])
    started = device.board.cycles
    np.testing.assert_array_equal(device.predict_float32(X[:10]), estimator.predict(X[:10]))
    assert device.board.cycles - started < 250 * X[:10].size


def test_a_frame_of_raw_features_is_matched_to_the_model_by_name(device):
    X, y = load_wine(return_X_y=True, as_frame=True)
    estimator = RandomForestClassifier(5, random_state=0).fit(X, y)
    device.load(woodlot.compile(estimator))
    found = device.predict_float32(X.iloc[::20, ::-1])
    np.testing.assert_array_equal(found, estimator.predict(X[::20]))


def test_bad_raw_rows_are_refused_and_the_next_good_one_is_answered(device):
    X, y = load_diabetes(return_X_y=True)
    estimator = GradientBoostingRegressor(n_estimators=5, random_state=0).fit(X, y)
    device.load(woodlot.compile(estimator))
    with pytest.raises(woodlot.DataError, match="takes 10 features, but the rows have 3"):
        device.predict_float32(X[:2, :3])
    with pytest.raises(woodlot.DeviceError, match="NaN"):
        device.predict_float32(np.full((1, 10), np.nan))
    np.testing.assert_allclose(device.predict_float32(X[:2]), estimator.predict(X[:2]), rtol=1e-5)


def test_a_client_can_use_the_model_that_the_board_already_holds(device):
    X, y = load_wine(return_X_y=True)
    estimator = RandomForestClassifier(5, random_state=0).fit(X, y.astype(str))
    image = woodlot.compile(estimator)
    program(device, bytes(image))
    np.testing.assert_array_equal(device.predict(X), estimator.predict(X))
    assert device.image == image


def test_a_board_whose_model_was_swapped_gives_no_label(device):
    forest, image = model(1)
    device.load(image)
    program(device, bytes(model(2)[1]))
    with pytest.raises(woodlot.DeviceError, match="another model"):
        assert_runs(device, forest)


def test_a_flipped_bit_is_noticed_by_verify_and_at_boot_and_mended_by_loading(device):
    forest, image = model(1)
    device.load(image)
    device.board.chip.memory[device.board.config.model_start + 500] ^= 4
    with pytest.raises(woodlot.DeviceError, match="checksum"):
        device.verify()
    device.board.reset()
    assert "checksum" in device.identify().trouble
    assert device.board.lamps == Lamp.RUNNING | Lamp.TROUBLE
    with pytest.raises(woodlot.DeviceError, match="checksum"):
        assert_runs(device, forest)
    device.load(image)
    assert_runs(device, forest)


@pytest.mark.parametrize(
    ("offset", "content", "reason"),
    [
        (field("version"), b"\x09", "format"),
        (field("inputs"), b"\x63", "malformed"),
        (field("needs"), b"\x00\x80", "front end"),
        (field("sections") + 8 * Section.NODES, b"\xf0\xff\xff\xff", "malformed"),
    ],
)
def test_nonsense_under_a_good_checksum_is_not_loaded(device, offset, content, reason):
    program(device, resealed(model(1)[1], offset, content))
    assert reason in device.identify().trouble


def test_a_walk_that_leaves_the_image_is_an_error_and_not_a_label(device):
    forest, image = model(1)
    device.load(image, "flash")
    assert_runs(device, forest)
    nodes = image.header.sections[Section.NODES]
    start = device.board.config.model_start + nodes.offset
    device.board.chip.memory[start : start + nodes.length] = 0xFF
    with pytest.raises(woodlot.DeviceError, match="damaged"):
        assert_runs(device, forest)


def test_a_model_too_big_for_the_engine_is_refused_by_the_host_and_by_the_firmware(small):
    _, image = model(1, inputs=17)
    with pytest.raises(woodlot.ModelError, match="17 input columns and the device has 16"):
        small.load(image)
    program(small, bytes(image))
    assert "more inputs" in small.identify().trouble


def test_a_model_larger_than_the_chip_runs_partly_from_flash_and_leaves_waveforms(small, tmp_path):
    forest, image = model(4, trees=32, depth=7, stop=0.05)
    small.load(image)
    assert_runs(small, forest, samples=2)
    results = small._infer(random_codes(0, 1, 6), Schedule.ALL, False)
    assert 0 < results.flash_bytes[0] < 5 * results.visits[0]
    small.close()
    waves = (tmp_path / "waves.fst").read_bytes()
    # An FST header block: type 0, its length, and then the first and last times.
    kind, length, first, last = struct.unpack_from(">BQQQ", waves)
    assert (kind, length) == (0, 329)
    assert last > first


def test_waveforms_stop_at_their_limit_and_predictions_go_on(tmp_path, caplog):
    forest, image = model(1)
    with woodlot.connect("sim", config=SMALL, trace=tmp_path / "a.fst", trace_cycles=900) as device:
        device.load(image)
        assert_runs(device, forest, samples=20)
        assert_runs(device, forest)
    first, last = struct.unpack_from(">QQ", (tmp_path / "a.fst").read_bytes(), 9)
    assert (last - first) / 10_000 == pytest.approx(900, abs=1)  # A cycle is 10,000 ps.
    assert caplog.text.count("waveforms end here") == 1


@pytest.mark.parametrize("part", ["W25Q128JV-IM", "IS25LP128F", "N25Q128"])
def test_the_soc_boots_from_other_makers_chips(part):
    forest, image = model(1)
    with woodlot.connect("sim", chip=FlashChip(part), through_link=True) as device:
        device.load(image, "flash")
        device.board.power_cycle()
        assert_runs(device, forest, samples=2)


def test_resets_at_any_cycle_end_in_the_model_being_found_again(device):
    forest, image = model(1)
    device.load(image)
    for cycles in np.random.default_rng(0).integers(1, 60_000, 12).tolist():
        device.board.reset()
        device.board.run(cycles)
    device.board.reset()
    assert_runs(device, forest)


def test_a_flash_that_stays_busy_is_reported(device):
    device.board.chip.stuck = True
    device.board.hurry(10_000)
    with pytest.raises(woodlot.DeviceError, match="stays busy"):
        device.verify()
    with pytest.raises(woodlot.DeviceError, match="stays busy"):
        device.load(model(1)[1])


def test_a_soc_that_never_answers_runs_out_of_cycles(device):
    device.board.chip.stuck = True
    device.link.wire.budget = 50_000
    with pytest.raises(woodlot.DeviceError, match="still busy after 50,000 cycles"):
        device.identify()


def test_a_closed_device_says_so(device):
    device.close()
    with pytest.raises(woodlot.Error, match="closed"):
        device.identify()


def test_firmware_that_nears_the_end_of_its_stack_stops_the_simulation(device):
    main = firmware_files(device.board.config)["main.c"]
    spare = "volatile char spare[2000]; for (int n = 0; n < 2000; n++) spare[n] = spare[0] + 1;"
    greedy = main.replace("frames_start();", spare)
    device.board.firmware = build_firmware(device.board.config, {"main.c": greedy})
    device.board.reset()
    with pytest.raises(woodlot.Error, match="end of its stack"):
        device.board.run(100_000)
