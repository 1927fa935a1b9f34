"""Training cascades, on the faces that scikit-image ships."""

import json
import re
import shutil
import struct
import threading
from pathlib import Path

import cv2
import numpy as np
import pytest
import skimage.data
from photos import golden, opencv_boxes, path_of, photo
from PIL import Image

import woodlot
from woodlot.cli import main
from woodlot.data.cascade_xml import read_cascade
from woodlot.image.capacity import shortfalls
from woodlot.learn.haar.boosting import Booster
from woodlot_hw.boards import BOARDS

FACES, OTHERS = np.split((skimage.data.lfw_subset() * 255).round().astype(np.uint8), 2)
BACKGROUNDS = [photo(name, (150, 110)) for name in ("coffee.png", "china.jpg", "chelsea.png")]
QUICK = {"n_stages": 3, "n_features": 1500, "n_negatives": 300, "max_false_alarm": 0.2}


def trained(**settings):
    return woodlot.HaarCascade(**QUICK | {"window": (25, 25)} | settings).fit(
        FACES[:70], BACKGROUNDS
    )


@pytest.mark.parametrize(
    "settings",
    [{}, {"boost": "discrete"}, {"max_depth": 3}, {"kinds": ("tilted x2", "tilted y3", "centre")}],
    ids=str,
)
def test_it_finds_new_faces_and_opencv_agrees(settings, tmp_path):
    model = trained(**settings)
    assert model.predict(FACES[:70]).all()
    assert model.predict(FACES[70:]).mean() > 0.6 > 0.2 > model.predict(OTHERS).mean()

    model.save_xml(path := tmp_path / "faces.xml")
    sheet = np.block([list(row) for row in FACES[:96].reshape(8, 12, 25, 25)])
    found = golden(woodlot.compile(model), sheet, scale_factor=1.3, min_neighbors=0)
    assert sorted(found.boxes.tolist()) == opencv_boxes(path, sheet, 1.3, 0)
    assert len(found.boxes) > 30
    assert woodlot.compile(path) == woodlot.compile(model)


def test_a_stage_meets_its_targets_on_its_own_examples():
    negatives = list(OTHERS[OTHERS.std(axis=(1, 2)) > 15])
    model = woodlot.HaarCascade(**QUICK | {"n_stages": 1, "min_hit_rate": 0.9, "window": (25, 25)})
    model.fit(FACES, negatives)
    assert model.predict(FACES).mean() >= 0.9
    assert model.predict(negatives).mean() <= 0.2


def test_an_interrupted_training_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    unbroken, path, boost, stages = trained(), tmp_path / "faces.xml", Booster.boost, []

    def boost_all_but_the_third(*arguments):
        stages.append(len(stages))
        if len(stages) == 3:
            raise KeyboardInterrupt
        return boost(*arguments)

    monkeypatch.setattr(Booster, "boost", boost_all_but_the_third)
    with pytest.raises(KeyboardInterrupt):
        trained(checkpoint=path)
    assert len(read_cascade(path).stages) == 2
    assert trained(checkpoint=path, n_jobs=1).cascade_ == unbroken.cascade_
    assert len(stages) == 4
    with pytest.raises(woodlot.ModelError, match="other settings"):
        trained(checkpoint=path, max_depth=2)
    with pytest.raises(woodlot.ModelError, match="already has 3 stages"):
        trained(checkpoint=path, n_stages=2)
    assert trained(checkpoint=path, max_trees=np.int64(100)).cascade_ == unbroken.cascade_


@pytest.mark.parametrize(
    ("size", "window"), [((64, 128), None), ((200, 20), None), ((64, 30),) * 2]
)
def test_what_is_trained_on_tall_or_wide_objects_fits_the_nexys4(size, window):
    positives = [cv2.resize(face, size) for face in FACES[:40]]
    model = woodlot.HaarCascade(**QUICK | {"n_stages": 1, "window": window, "kinds": ("x4",)})
    image, board = (
        woodlot.compile(model.fit(positives, BACKGROUNDS)),
        BOARDS["nexys4"].with_vision(),
    )
    assert not shortfalls(image, board.config.engine, board.model_bytes)


def test_background_files_are_read_in_one_thread(monkeypatch):
    # Otherwise the threads restore one another's warning filters, and leave warnings off for good.
    readers, open_file = set(), Image.open

    def note_and_open(*arguments, **options):
        readers.add(threading.current_thread())
        return open_file(*arguments, **options)

    monkeypatch.setattr(Image, "open", note_and_open)
    woodlot.HaarCascade(**QUICK | {"n_stages": 1}).fit(FACES, [path_of("page.png")])
    assert readers == {threading.current_thread()}


def test_the_command_trains_alike_from_a_folder_and_from_a_vec_file(tmp_path, capsys):
    for folder, pictures in (("faces", FACES), ("backgrounds", BACKGROUNDS)):
        (tmp_path / folder).mkdir()
        for number, picture in enumerate(pictures):
            cv2.imwrite(str(tmp_path / folder / f"{number:03}.png"), picture)
    (tmp_path / "faces/.thumbnails").mkdir()
    cv2.imwrite(str(tmp_path / "faces/.thumbnails/0.png"), OTHERS[0])
    records = b"".join(b"\0" + face.astype("<i2").tobytes() for face in FACES)
    (tmp_path / "faces.vec").write_bytes(struct.pack("<iihh", 100, 625, 0, 0) + records)

    for positives, image in (("faces", "a.wlot"), ("faces.vec", "b.wlot")):
        paths = [str(tmp_path / name) for name in (positives, "backgrounds", image)]
        options = ["--stages", "2", "--features", "500", "--negatives", "200", "--window", "25"]
        assert main(["cascade", *paths[:2], "-o", paths[2], *options, "--json"]) == 0
        output = capsys.readouterr()
        assert json.loads(output.out)["stages"] == 2
        assert "stage 2:" in output.err
    assert (tmp_path / "a.wlot").read_bytes() == (tmp_path / "b.wlot").read_bytes()
    assert woodlot.compile(tmp_path / "a.xml") == woodlot.Image.load(tmp_path / "a.wlot")


def test_the_command_says_when_a_cascade_is_weak_or_too_tall(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder, pictures in (("faces", FACES), ("backgrounds", BACKGROUNDS)):
        (tmp_path / folder).mkdir()
        for number, picture in enumerate(pictures):
            cv2.imwrite(f"{folder}/{number}.png", picture)
    weak = "--stages 1 --features 50 --max-trees 2 --min-hit-rate 0.9 --max-false-alarm 0.01"
    assert main(f"cascade faces backgrounds -o a.wlot --window 12x40 {weak}".split()) == 0
    summary, log = capsys.readouterr()
    assert log.index("40 rows does not fit the board") < log.index("stage 1:")
    assert "does not fit: the model needs 40 rows" in summary
    assert "above the target" in log
    # The stage's negatives are a sample of the same windows.
    on_negatives = float(re.search(r"and ([\d.]+)% of", log)[1])
    assert float(re.search(r"([\d.]+)% of the back", summary)[1]) == pytest.approx(
        on_negatives, 0.2
    )


def test_a_file_that_is_no_checkpoint_is_neither_replaced_nor_to_be_deleted(tmp_path):
    path = Path(shutil.copy(cv2.data.haarcascades + "haarcascade_eye.xml", tmp_path))
    before = path.read_bytes()
    with pytest.raises(woodlot.ModelError, match=r"not a checkpoint.*: name another file$"):
        trained(checkpoint=path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("settings", "positives", "backgrounds", "cause"),
    [
        ({"boost": "real"}, FACES, BACKGROUNDS, "boost must be"),
        ({"min_hit_rate": 2}, FACES, BACKGROUNDS, "min_hit_rate"),
        ({"window": (100, 100)}, FACES, BACKGROUNDS, "from 3 to 64"),
        ({"kinds": ("round",)}, FACES, BACKGROUNDS, "kinds"),
        ({}, [], BACKGROUNDS, "no positives"),
        ({"max_trees": 1, "min_hit_rate": 1}, FACES, list(FACES), "stage 1 rejects none"),
        ({}, FACES * 0, BACKGROUNDS, "too flat"),
        ({}, FACES / 255, BACKGROUNDS, "uint8"),
        ({}, FACES, [], "backgrounds are too few"),
        ({}, FACES, [BACKGROUNDS[0][:9]], "smaller than the window"),
        ({}, "absent.vec", BACKGROUNDS, "No such file"),
    ],
)
def test_what_cannot_be_trained_is_refused(settings, positives, backgrounds, cause):
    with pytest.raises(woodlot.Error, match=cause):
        woodlot.HaarCascade(**QUICK | settings).fit(positives, backgrounds)
