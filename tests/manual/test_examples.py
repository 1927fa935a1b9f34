"""Every example in the manual runs, page by page and in order."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import photos
import pytest
import skimage.data
from amaranth import Fragment, Module
from listeners import exercises
from manual.desk import Desk
from manual.pages import PAGES, examples, text_of
from PIL import Image
from poses import skeletons
from sklearn.datasets import load_diabetes, load_digits, load_iris
from xgboost import XGBClassifier

import woodlot
from woodlot.demo import RECORDINGS
from woodlot.demo.streams import with_rests

#: Where a reader would wait for minutes, press Ctrl-C or fill in a name, the test has other words.
INSTEAD = {
    "DATA": "rows.csv",
    "--port 7000": "--port 0",
    "circle flick shake": "circle flick shake --repeats 3 --rate 12.5",
    "woodlot live ": "woodlot live --count 1 ",
    "while True:": "for _ in range(1):",
    "--stages 15": "--stages 2",
    "n_stages=15": "n_stages=2",
}


def recordings(desk):
    data = woodlot.read(RECORDINGS)
    for n in range(0, len(data), 32):
        folder = Path("recordings", f"person{data.subjects[n]}", data.y[n])
        folder.mkdir(parents=True, exist_ok=True)
        frames = pd.DataFrame(data.X[n], columns=data.channels)
        frames.to_csv(folder / f"{n}.csv", index=False)


def a_model_of_rows(desk):
    X, y = load_iris(return_X_y=True, as_frame=True)
    model = XGBClassifier(n_estimators=3).fit(X, y)
    model.save_model("model.json")
    X[::15].to_csv("rows.csv", index=False)
    (image := woodlot.compile(model)).save("model.wlot")
    desk.variables |= {"model": model, "image": image, "X": X}


def a_design(desk):
    a_model_of_rows(desk)
    desk.variables["m"] = Module()
    desk.c_preamble = """
        #include <stdio.h>
        enum { MODEL_PORT, SAMPLE_PORT, ANSWER_PORT };
        static void send(int port, const void *words, int count) {}
        static int receive(int port) { return 0; }
        static const float row[WOODLOT_FEATURES];
    """


def faces(desk):
    shutil.copy(photos.CASCADES["frontalface_default"], ".")
    Image.fromarray(photos.portrait()).save("photo.jpg")
    positives = (skimage.data.lfw_subset()[:40] * 255).round().astype(np.uint8)
    backgrounds = [photos.photo(name, (150, 110)) for name in photos.BACKGROUNDS[:3]]
    for folder, pictures in ("positives", positives), ("backgrounds", backgrounds):
        Path(folder).mkdir()
        for number, picture in enumerate(pictures):
            Image.fromarray(picture).save(f"{folder}/{number}.png")


def costs(desk):
    table = load_diabetes(as_frame=True).frame[:60].rename(columns={"target": "cost"})
    table.to_csv("costs.csv", index=False)
    desk.variables |= {"X": table.drop(columns="cost"), "y": table["cost"]}


def digits(desk):
    X, y = load_digits(n_class=2, return_X_y=True)
    desk.variables |= {"X": X[:30], "y": y[:30]}


def poses(desk):
    desk.variables["joints"], desk.variables["labels"] = skeletons(40)


def someone_waving(desk):
    frames = with_rests(*exercises(0, 3)).frames
    np.save("waving.npy", frames)
    desk.sensors = ["--accelerometer", "waving.npy"]
    push = np.pad(900 * np.sin(np.linspace(0, np.pi, 30)), 50).round()
    pd.DataFrame({"speed": np.tile(push, 3)}).to_csv("pushes.csv", index=False)
    desk.follow("sh", "woodlot build nexys4")


#: What the reader of each page already has.
GIVEN = {
    "README.md": recordings,
    "boards.md": a_model_of_rows,
    "cascades.md": faces,
    "core.md": a_design,
    "data.md": recordings,
    "deep-forest.md": digits,
    "gestures.md": recordings,
    "methods.md": costs,
    "models.md": a_model_of_rows,
    "path-nodes.md": costs,
    "performance.md": a_model_of_rows,
    "pose-svm.md": poses,
    "simulation.md": a_model_of_rows,
    "standalone.md": someone_waving,
    "updates.md": a_model_of_rows,
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(text_of(page))], ids=lambda page: page.name
)
def test_the_examples_run(page, monkeypatch, tmp_path):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    desk = Desk(monkeypatch, tmp_path / "board")
    # The example of a new board is a module in the catalogue.
    desk.variables |= {"woodlot": woodlot, "__package__": "woodlot_hw.boards.catalogue"}
    if page.name in GIVEN:
        GIVEN[page.name](desk)
    for language, code in examples(text_of(page)):
        for printed, typed in INSTEAD.items():
            code = code.replace(printed, typed)
        desk.follow(language, code)
    if design := desk.variables.get("m"):
        Fragment.get(design, platform=None)
