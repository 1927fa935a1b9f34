"""Cascades on the golden model, against cv2.CascadeClassifier."""

import io

import numpy as np
import pytest
from photos import CASCADES, compiled, golden, near_miss, opencv_boxes, path_of, photo, portrait
from PIL import Image

import woodlot
from woodlot.data.cascade_xml import to_xml
from woodlot.image import assemble
from woodlot_hw.format.cascades import STAGE_BITS, Detail, Shape, Table
from woodlot_hw.format.image import Section
from woodlot_hw.format.records import join


@pytest.mark.parametrize("name", CASCADES)
def test_hits_and_boxes_are_opencvs(name):
    for grey in (photo("astronaut.png")[:300, 60:381].copy(), photo("coffee.png", (257, 171))):
        for neighbors in (0, 1):
            found = golden(compiled(name), grey, scale_factor=1.3, min_neighbors=neighbors)
            assert sorted(found.boxes.tolist()) == opencv_boxes(
                CASCADES[name], grey, 1.3, neighbors
            )


@pytest.mark.parametrize("value", [-250, -8, -1, 1, 3, 40])
@pytest.mark.parametrize("error", [-1e-6, 1e-6])
def test_a_feature_a_millionth_from_its_threshold_falls_as_in_opencv(value, error, tmp_path):
    cascade, grey = near_miss(value, error)
    (path := tmp_path / "stump.xml").write_bytes(to_xml(cascade, "One stump."))
    found = golden(woodlot.compile(path), grey, min_neighbors=0)
    assert found.boxes.tolist() == opencv_boxes(path, grey, 1.1, 0)
    assert len(found.boxes) == (value * error > 0)


def test_every_size_of_frame_and_limit_on_size_is_treated_as_opencv_treats_it():
    random, whole, hits = np.random.default_rng(0), photo("astronaut.png"), 0
    for _ in range(60):
        (x, y), (width, height) = random.integers(100, 300, 2), random.integers(15, 200, 2)
        grey = whole[y : y + height, x : x + width].copy()
        least, most = (tuple(random.choice([0, 20, 50, 90], 2).tolist()) for _ in range(2))
        options = {"scale_factor": random.choice([1.07, 1.25, 2]), "min_neighbors": 0}
        options |= {"min_size": least, "max_size": most}
        expected = opencv_boxes(CASCADES["smile"], grey, **options)
        assert sorted(golden(compiled("smile"), grey, **options).boxes.tolist()) == expected
        hits += len(expected)
    assert hits > 500


@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (23, 400), (400, 23), (2, 5000)])
def test_a_frame_smaller_than_the_window_holds_nothing(shape):
    found = golden(compiled("frontalface_default"), np.zeros(shape, np.uint8))
    assert found.boxes.shape == (0, 4)


@pytest.mark.parametrize(
    ("picture", "options", "cause"),
    [
        (np.zeros((30, 30)), {}, "uint8"),
        (np.zeros(30, np.uint8), {}, "shape"),
        (portrait(), {"scale_factor": 1}, "scale factor"),
        (portrait(), {"scale_factor": float("nan")}, "scale factor"),
        (portrait(), {"min_neighbors": -1}, "min_neighbors"),
        (portrait(), {"min_size": 30}, "a width and a height"),
        (portrait(), {"min_size": (10**400, 1)}, "a width and a height"),
        (portrait(), {"minNeighbors": 1}, "the options are scale_factor, min_neighbors"),
        (Image.fromarray(portrait()).convert("I"), {}, "32 bits"),
        (Image.open(io.BytesIO(path_of("rocket.jpg").read_bytes()[:9000])), {}, "truncated"),
        (np.zeros((30, 3200), np.uint8), {"max_size": (60, 60)}, "smaller than 100 x 100"),
    ],
)
def test_bad_input_is_refused_with_its_cause(picture, options, cause):
    with pytest.raises(woodlot.Error, match=cause):
        golden(compiled("eye"), picture, **options)


def test_a_cascade_does_not_predict():
    with woodlot.connect("golden") as device:
        with pytest.raises(woodlot.DeviceError, match="no model"):
            device.detect(portrait())
        device.load(compiled("eye"))
        with pytest.raises(woodlot.ModelError, match="use detect"):
            device.predict([[0.0]])


@pytest.mark.parametrize(
    ("which", "change", "cause"),
    [
        (Table.SHAPES, lambda shape: shape | join(Shape, y=63), "leaves the window"),
        (Table.GOALS, lambda goal: goal - 1, "goal is too low"),
        (Table.GOALS, lambda goal: goal + (1 << STAGE_BITS), "too high"),
        (Section.CEILINGS, lambda ceiling: ceiling - 1, "goal is too low"),
        (Table.DETAILS, lambda detail: detail | join(Detail, loss=-1), "goal is too low"),
    ],
)
@pytest.mark.parametrize("name", ["eye", "frontalface_alt2"])
def test_an_image_that_a_detector_would_read_differently_is_refused(name, which, change, cause):
    image = compiled(name)
    tables = {Section(number): image.words(Section(number)) for number in range(Section.NODES + 1)}
    tables[Section(which)][5] = change(tables[Section(which)][5])
    facts = {name: image.header[name] for name in ("needs", "inputs", "outputs", "trees")}
    with pytest.raises(woodlot.ImageError, match=cause):
        assemble(tables, {Section.ABOUT: image.section(Section.ABOUT)}, **facts)
