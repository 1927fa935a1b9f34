"""OpenCV's cascade files, read and written."""

import re

import cv2
import pytest
import skimage.data
from photos import CASCADES, OLD_FORMAT, opencv_boxes, photo

import woodlot
from woodlot.data.cascade_xml import read_cascade

PLATE = CASCADES["russian_plate_number"].read_text()


def test_there_are_sixteen_cascades_in_the_current_format():
    assert len(CASCADES) == 16


@pytest.mark.parametrize("name", ["smile", "lefteye_2splits", "eye"])
def test_opencv_finds_the_same_with_an_exported_cascade(name, tmp_path):
    woodlot.HaarCascade.load_xml(CASCADES[name]).save_xml(path := tmp_path / "copy.xml")
    grey = photo("astronaut.png")[:256, 100:356].copy()
    assert opencv_boxes(path, grey, 1.2, 0) == opencv_boxes(CASCADES[name], grey, 1.2, 0) != []
    assert read_cascade(path) == read_cascade(CASCADES[name])


def test_the_old_format_is_refused_by_name_and_the_advice_works(tmp_path):
    with pytest.raises(woodlot.ModelError, match="old format"):
        woodlot.compile(OLD_FORMAT)
    assert cv2.CascadeClassifier.convert(str(OLD_FORMAT), str(tmp_path / "new.xml"))
    assert read_cascade(tmp_path / "new.xml").width == 64


def test_an_lbp_cascade_is_refused_by_name():
    with pytest.raises(woodlot.ModelError, match="LBP"):
        woodlot.compile(skimage.data.lbp_frontal_face_cascade_filename())


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r"(?s)</stages>.*", "", "not well-formed"),
        (r"(?s).*", "", "not well-formed"),
        (r"(?s).*", "<html/>", "not an OpenCV cascade"),
        (r"<width>60", "<width>600", "from 3 to 64"),
        (r"<width>60", "<width>30", "outside the window"),
        (r"<width>60", "<width>wide", "<width> does not hold"),
        (r"(?s)<stages>.*</stages>", "<stages/>", "<stages> is empty"),
        (r"(?s)<stageThreshold>.*?</stageThreshold>", "", "<stageThreshold> is missing"),
        (r"<stageThreshold>[^<]*", "<stageThreshold>nan", "does not hold"),
        (r"0 -1 \d+", "0 -1 9999", "feature 9999"),
        (r"0 -1 (\d+)", r"0 -7 \1", "leaf that is not there"),
        (r"0 -1 (\d+)", r"3 -1 \1", "node twice, or one that is not there"),
        (r"0 -1 (\d+) [^<]*", r"0 -1 \1 1e9", "threshold is 1e"),
        (r"<leafValues>", "<leafValues>1 ", "one more leaf"),
        (r" -1\.</_>", " -1.5</_>", "none of the kinds"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(pattern, replacement, cause, tmp_path):
    (path := tmp_path / "broken.xml").write_text(re.sub(pattern, replacement, PLATE, count=1))
    with pytest.raises(woodlot.ModelError, match=cause):
        woodlot.compile(path)
