"""An image is whole, or it is refused with the reason."""

import pickle
import zlib

import numpy as np
import pytest
from forests import image_of, random_forest

from woodlot import Error, Image, ImageError
from woodlot.image.capacity import shortfalls, words_on_chip
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.format.image import Section

IMAGE = image_of(random_forest(0, trees=20))
RAW = bytes(IMAGE)


def patched(offset, content):
    """The image with some bytes replaced and its checksum made right again."""
    raw = RAW[:offset] + content + RAW[offset + len(content) :]
    return raw[:4] + zlib.crc32(raw[8:]).to_bytes(4, "little") + raw[8:]


def test_the_header_is_laid_out_as_documented():
    assert RAW[:4] == b"WLOT"
    checksum, length = np.frombuffer(RAW, "<u4", 2, 4)
    assert (checksum, length, RAW[12:14]) == (zlib.crc32(RAW[8:]), len(RAW), b"\1\0")


def test_an_image_survives_a_file_and_a_pickle(tmp_path):
    IMAGE.save(tmp_path / "m.wlot")
    assert Image.load(tmp_path / "m.wlot") == pickle.loads(pickle.dumps(IMAGE)) == IMAGE
    assert [path.name for path in tmp_path.iterdir()] == ["m.wlot"]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "empty"),
        (b"\xff" * 1000, "not a woodlot image"),
        (RAW[:20], "truncated"),
        (RAW[:-1], "truncated"),
        (RAW + b"\0", "too long"),
        (RAW[:-1] + b"\1", "checksum does not match"),
        (patched(12, b"\2"), "format version 2"),
        (patched(14, b"\x80"), "does not know"),
        (patched(IMAGE.header.sections[Section.NODES].offset + 1, b"\xff\xff"), "leaves its lane"),
        (patched(IMAGE.header.sections[Section.ABOUT].offset, b"]"), "not JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_image_is_refused_with_the_cause(raw, message):
    with pytest.raises(ImageError, match=message):
        Image(raw)


def test_any_flipped_bit_is_noticed():
    for bit in np.random.default_rng(0).integers(8 * len(RAW), size=300):
        raw = bytearray(RAW)
        raw[bit // 8] ^= 1 << bit % 8
        with pytest.raises(ImageError):
            Image(raw)


def test_files_that_cannot_be_opened_are_named(tmp_path):
    with pytest.raises(ImageError, match=r"absent\.wlot: No such file"):
        Image.load(tmp_path / "absent.wlot")
    with pytest.raises(Error, match=r"cannot write .*absent"):
        IMAGE.save(tmp_path / "absent" / "m.wlot")


def test_a_small_device_says_what_it_lacks():
    image = image_of(random_forest(0, outputs=9, inputs=17, trees=3, depth=6, stop=0))
    small = EngineConfig(lane_words=16, columns=16, outputs=8, aligners=0)
    assert shortfalls(image, small, 100) == [
        "the model needs 17 input columns and the device has 16",
        "the model needs 9 outputs and the device has 8",
        f"the model needs {len(bytes(image)):,} bytes of flash and the device has 100",
    ]
    assert words_on_chip(image, small) == 3 * 16
    assert shortfalls(image, EngineConfig(), 1 << 20) == []
