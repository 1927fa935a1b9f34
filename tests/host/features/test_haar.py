"""The parts of a search, each against OpenCV's."""

import struct

import cv2
import numpy as np
import pytest
from PIL import Image

from woodlot.data.photos import read_grey, read_photo
from woodlot.features.haar.boxes import group
from woodlot.features.haar.pyramid import axis
from woodlot.features.haar.resizing import resize
from woodlot.features.haar.shapes import KINDS, every_shape, from_rectangles, to_rectangles
from woodlot.learn.haar.patches import Patches


def test_colour_becomes_opencvs_grey():
    colours = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)
    assert np.array_equal(read_grey(colours), cv2.cvtColor(colours, cv2.COLOR_RGBA2GRAY))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_turned_as_by_opencv_though_another_tag_is_odd(orientation, tmp_path):
    # Some cameras give a tag the wrong type: here the resolution, a fraction, is text.
    tags = struct.pack("<H HHII HHI4s I", 2, 274, 3, 1, orientation, 282, 2, 3, b"72", 0)
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 7), np.uint8))
    picture.save(path := tmp_path / "in.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0" + tags)
    expected = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
    for photo in path, read_photo(path):
        np.testing.assert_allclose(read_grey(photo).astype(int), expected, atol=1)


@pytest.mark.parametrize("name", ["deep.png", "deep.pgm", "deep.tif"])
def test_sixteen_bits_become_opencvs_eight(name, tmp_path):
    cv2.imwrite(tmp_path / name, np.random.default_rng(0).integers(0, 1 << 16, (9, 7), np.uint16))
    expected = cv2.imread(tmp_path / name, cv2.IMREAD_GRAYSCALE)
    np.testing.assert_array_equal(read_grey(tmp_path / name), expected)


def test_scaling_is_opencvs_even_where_weights_lie_halfway():
    random = np.random.default_rng(0)
    for width in range(256, 641):
        frame = random.integers(0, 256, (random.integers(2, 9), width), np.uint8)
        for length in {256, min(512, width), int(random.integers(3, width))}:
            height = int(random.integers(1, len(frame) + 1))
            expected = cv2.resize(frame, (length, height), interpolation=cv2.INTER_LINEAR_EXACT)
            level = resize(frame, axis(width, length), axis(len(frame), height))
            np.testing.assert_array_equal(level, expected, f"{width} to {length}")


def test_the_kinds_have_the_published_counts():
    counts = {name: len(every_shape(kind, 24, 24)) for name, kind in KINDS.items()}
    assert len(counts) == 14
    assert [counts[name] for name in ("x2", "y3", "x4", "centre")] == [43200, 27600, 19800, 8464]


@pytest.mark.parametrize("name", KINDS)
def test_a_feature_is_its_rectangles_in_opencvs_integrals(name):
    random, tilted = np.random.default_rng(1), "tilted" in name
    patch = random.integers(0, 256, (13, 17), np.uint8)
    upright, _, slanted = cv2.integral3(patch)
    patches = Patches(np.stack([patch, np.full_like(patch, 77)]))
    for shape in random.choice(every_shape(KINDS[name], 17, 13), 100).tolist():
        expected = 0
        for x, y, w, h, weight in to_rectangles(shape):
            if tilted:
                ends = slanted[y, x] + slanted[y + w + h, x + w - h]
                expected += weight * (ends - slanted[y + h, x - h] - slanted[y + w, x + w])
            else:
                ends = upright[y, x] + upright[y + h, x + w]
                expected += weight * (ends - upright[y + h, x] - upright[y, x + w])
        assert patches.values(shape).tolist() == [expected, 0]
        assert from_rectangles(to_rectangles(shape), tilted) == (shape, False)


@pytest.mark.parametrize("min_neighbors", [1, 2, 3, 6])
def test_grouping_is_opencvs(min_neighbors):
    random = np.random.default_rng(min_neighbors)
    for _ in range(100):
        centres = np.hstack([random.integers(0, 60, (12, 2)), random.integers(15, 90, (12, 2))])
        boxes = centres[random.integers(0, 12, 60)] + random.integers(0, 8, (60, 4))
        means, counts = cv2.groupRectangles(boxes.tolist(), min_neighbors, 0.2)
        expected = np.column_stack([np.reshape(means, (-1, 4)), np.ravel(counts)])
        assert sorted(group(boxes, min_neighbors).tolist()) == sorted(expected.tolist())
