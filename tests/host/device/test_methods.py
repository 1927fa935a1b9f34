"""Estimator against golden model, and golden model against the simulated SoC."""

import functools
import struct
import zlib

import numpy as np
import pytest
from campaigns.mutations import sealed, with_section
from poses import skeletons
from sklearn.datasets import load_digits, make_friedman1

import woodlot
from woodlot.device.estimate import estimate
from woodlot.device.methods import twin_of
from woodlot.device.translator import Translator
from woodlot.image.words import is_split
from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.image import Section
from woodlot_hw.format.methods import POWERS, DeepPlan, Layer
from woodlot_hw.format.nodes import WORD_BYTES, Split
from woodlot_hw.format.records import join, size_of


def path_nodes(**settings):
    X, y = make_friedman1(300, 5, noise=0.5, random_state=0)
    model = woodlot.PathNodeForestRegressor(min_samples_leaf=5, random_state=0, **settings)
    return model.fit(X, y - 1e4), np.vstack([X[:100] * 1.2 - 0.1, X[:100]])


def deep_forest(layers, **settings):
    X, y = load_digits(n_class=6, return_X_y=True)
    model = woodlot.DeepForestClassifier(
        1, cv=2, scan_estimators=1, min_layers=layers, max_layers=layers, random_state=0, **settings
    ).fit(X[:250], y[:250].astype(str))
    assert len(model.layers_) == layers
    return model, X[250:650]


def pose_svm():
    X, y = skeletons(700, joints=33, shake=0.6)
    X[100::2, 13] = np.nan
    return woodlot.PoseSVM().fit(X[:100], y[:100]), X[100:]


CASES = {
    "path nodes": lambda: path_nodes(n_estimators=18, k=1),
    "weighted path nodes": lambda: path_nodes(n_estimators=3, k=2, weighted=True),
    "scanning deep forest": lambda: deep_forest(4, input_shape=(8, 8), windows=[6]),
    "original deep forest": lambda: deep_forest(3, logistic=False, differences=False),
    "pose svm": pose_svm,
}


@functools.cache
def case(name):
    model, X = CASES[name]()
    return model, woodlot.compile(model), X


def golden(image):
    device = woodlot.connect("golden")
    device.load(image)
    return device


@pytest.fixture(scope="module")
def soc():
    with woodlot.connect("sim") as device:
        yield device


@pytest.mark.parametrize("name", CASES)
def test_the_golden_model_gives_the_estimators_answers(name):
    model, image, X = case(name)
    found, expected = golden(image).predict(X), model.predict(X)
    if image.about["kind"] == "regressor":
        assert np.abs(found - expected).max() <= image.about["error_bound"] < 1e-8
    else:
        assert np.mean(found == expected) >= 0.995
    if hasattr(model, "predict_proba"):
        assert np.median(np.abs(golden(image).predict_proba(X) - model.predict_proba(X))) < 1e-4


@pytest.mark.parametrize("name", CASES)
def test_counting_the_work_changes_no_score(name):
    _, image, X = case(name)
    twin, codes = twin_of(image, 0), Translator(image).codes(np.concatenate([X] * 6))
    np.testing.assert_array_equal(twin.scores(codes), twin.run(codes, Schedule.ALL).scores)


@pytest.mark.parametrize("name", CASES)
def test_the_soc_gives_the_golden_models_scores_in_the_estimated_time(soc, name):
    _, image, X = case(name)
    codes = Translator(image).codes(X[:4])
    soc.load(image)
    found, expected = (d._infer(codes, Schedule.ALL, True) for d in (soc, golden(image)))
    for figure in ("scores", "labels", "trees", "visits"):
        np.testing.assert_array_equal(getattr(found, figure), getattr(expected, figure))
    assert estimate(image).expected / 2 < found.cycles.mean() < 2 * estimate(image).expected
    assert found.cycles.max() <= estimate(image).worst


def test_cycles_include_the_firmware_and_passes_also_run_from_flash(soc):
    _, image, X = case("weighted path nodes")
    soc.load(image, placement="flash")
    report = soc.run(X[:2])
    assert (report.predictions == golden(image).predict(X[:2])).all()
    assert report.flash_bytes.all()
    assert report.cycles.mean() == pytest.approx(soc.interval(X[:2]), rel=0.1)


def test_poses_take_under_1500_cycles_a_support_vector_on_average(soc):
    X, y = skeletons(300, shake=1)
    model = woodlot.PoseSVM().fit(X, y)
    soc.load(woodlot.compile(model))
    assert soc.run(X[:4]).cycles.mean() < 1500 * len(model.support_vectors_)


def test_the_stop_rule_is_exact_where_a_feature_takes_several_columns():
    chance = np.random.default_rng(0)
    X, rows = (chance.random((count, 1), np.float32) for count in (45_000, 2000))
    model = woodlot.PathNodeForestRegressor(1, k=1, random_state=0).fit(X, chance.random(len(X)))
    image, rows = woodlot.compile(model), np.vstack([rows, X[:2000]])
    assert image.header.inputs > 1
    np.testing.assert_allclose(golden(image).predict(rows), model.predict(rows), atol=1e-9)


@pytest.mark.parametrize("name", ["path nodes", "scanning deep forest", "pose svm"])
def test_a_plan_that_is_cut_short_is_refused_by_both(soc, name):
    _, image, X = case(name)
    raw, extent = bytearray(bytes(image)), image.header.sections[Section.METHOD]
    at = raw.index(struct.pack("<II", extent.offset, extent.length))
    struct.pack_into("<I", raw, at + 4, 40)
    struct.pack_into("<I", raw, 4, zlib.crc32(raw[8:]))
    with pytest.raises(woodlot.ImageError, match="plan is cut short"):
        golden(woodlot.Image(raw))
    soc.load(woodlot.Image(raw))
    with pytest.raises(woodlot.DeviceError, match="malformed"):
        soc.predict(X[:1])


def test_codes_beyond_a_byte_give_a_deep_forest_the_same_scores_on_both(soc):
    _, image, _ = case("scanning deep forest")
    codes = np.random.default_rng(0).integers(1 << 16, size=(2, 64), dtype=np.uint16)
    soc.load(image)
    found, expected = (d._infer(codes, Schedule.ALL, True) for d in (soc, golden(image)))
    np.testing.assert_array_equal(found.scores, expected.scores)


@functools.cache
def one_layer():
    return woodlot.compile(deep_forest(1)[0])


def patched(image, section, offset, content):
    old = image.section(section)
    new = old[:offset] + content + old[offset + len(content) :]
    return woodlot.Image(sealed(with_section(bytes(image), section, new)))


LAYER = size_of(DeepPlan) + 2 * POWERS


@pytest.mark.parametrize(
    ("section", "offset", "content", "cause"),
    [
        (Section.METHOD, LAYER - 2, b"\xff\xff", "powers rises"),
        (Section.METHOD, LAYER + Layer.as_shape()["weights"].offset // 8, b"\xff\xff", "too large"),
        (Section.METHOD, LAYER + size_of(Layer), struct.pack("<i", 2**31 - 1), "too large"),
        (Section.BIASES, 0, b"\0\0\1", "too large"),
    ],
    ids=["powers", "a forest's weight", "the regression's bias", "a share"],
)
def test_a_deep_forest_that_would_overflow_the_firmware_is_refused(section, offset, content, cause):
    with pytest.raises(woodlot.ImageError, match=cause):
        golden(patched(one_layer(), section, offset, content))


def test_a_first_layer_that_reads_what_no_layer_has_appended_is_refused():
    image = one_layer()
    place = is_split(image.nodes).argmax()
    word = int(image.nodes[place]) & ~join(Split, column=-1) | join(Split, column=64)
    content = word.to_bytes(WORD_BYTES, "little")
    with pytest.raises(woodlot.ImageError, match="reads no input"):
        golden(patched(image, Section.NODES, place * WORD_BYTES, content))


def test_raw_floats_are_refused(soc):
    _, image, X = case("weighted path nodes")
    soc.load(image)
    with pytest.raises(woodlot.DeviceError, match="only the host can encode"):
        soc.predict_float32(X[:1])


@pytest.mark.parametrize("name", ["PathNodeForestRegressor", "DeepForestClassifier", "PoseSVM"])
def test_an_unfitted_estimator_does_not_compile(name):
    with pytest.raises(woodlot.ModelError, match="not fitted"):
        woodlot.compile(getattr(woodlot, name)())
