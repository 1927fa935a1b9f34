import ctypes
import json
import re
import sys
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest
from programs import real, run_testbench
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier

import woodlot
from woodlot.cli import main
from woodlot.demo import RECORDINGS
from woodlot.device.interpreter import Interpreter
from woodlot.device.translator import Translator
from woodlot.export import load_words, smallest_core
from woodlot.export.c_sources import c_sources
from woodlot.export.folder import write_export
from woodlot.image.capacity import shortfalls
from woodlot_hw.errors import ToolError
from woodlot_hw.forest.ports import Schedule
from woodlot_hw.tools import run_tool

AWKWARD = ['"; /* é', "??/\\n%s", "two\nlines */"]


@pytest.fixture(scope="module")
def wine():
    X, y = load_wine(return_X_y=True, as_frame=True)
    model = RandomForestClassifier(5, max_depth=4, random_state=0).fit(X, np.array(AWKWARD)[y])
    return model, woodlot.compile(model), X


@pytest.fixture(scope="module")
def gestures():
    data = woodlot.read(RECORDINGS)
    chosen = np.flatnonzero(np.isin(data.y, np.unique(data.y)[:2]))[::4]
    recordings = [data.X[n] for n in chosen]
    model = woodlot.GestureForest(n_estimators=3, max_depth=3, n_frames=5, random_state=0)
    return woodlot.compile(model.fit(recordings, data.y[chosen])), recordings


def export(image, folder, *options):
    image.save(folder / "m.wlot")
    return main(["export", f"{folder}/m.wlot", "-o", str(folder), *map(str, options)])


def compiled(image, folder):
    for name, content in c_sources(image, load_words(image)).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    flags = ["-std=c11", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-shared"]
    flags += ["-fPIC", "-O1", "-fsanitize=undefined", "-fsanitize-trap=undefined"]
    command = [sys.executable, "-m", "ziglang", "cc", *flags, *folder.glob("*.c"), "-o", "model.so"]
    run_tool("compile the exported C", command, folder=folder)
    library = ctypes.CDLL(str(folder / "model.so"))
    library.woodlot_encode.restype = ctypes.c_bool
    library.woodlot_margin.restype = ctypes.c_double
    library.woodlot_margin.argtypes = ctypes.c_uint32, ctypes.c_uint64
    return library


def encode(library, image, floats, *length):
    """The codes that the C gives, or None if it refuses."""
    floats = np.ascontiguousarray(floats, np.float32)
    codes = np.zeros(image.outline.inputs, np.uint16)
    return codes.tolist() if library.woodlot_encode(floats.ctypes, *length, codes.ctypes) else None


def test_the_testbench_passes_on_the_users_rows_and_notices_a_wrong_answer(wine, tmp_path):
    model, image, X = wine
    X.to_csv(tmp_path / "rows.csv", index=False)
    options = ["--smallest", "--walkers", 2, "--data", tmp_path / "rows.csv", "--samples", 8]
    assert export(image, tmp_path, *options) == 0
    answers = (tmp_path / "answers.hex").read_text().split()
    labels = [int(word, 16) for word in answers[::4]]
    assert list(model.classes_[labels]) == list(model.predict(X[::22][:8]))
    assert "PASS: 8 samples" in run_testbench(tmp_path, "woodlot_core.v")

    answers[6] = f"{int(answers[6], 16) + 1:016x}"
    (tmp_path / "answers.hex").write_text("\n".join(answers))
    with pytest.raises(ToolError, match="FAIL: sample 1, beat 2"):
        run_testbench(tmp_path, "woodlot_core.v")


def test_a_gesture_model_passes_its_testbench(gestures, tmp_path):
    assert export(gestures[0], tmp_path, "--smallest", "--samples", 4) == 0
    assert "PASS: 4 samples" in run_testbench(tmp_path, "woodlot_core.v")


def test_the_c_ranks_rows_as_the_host_does_and_keeps_labels_as_text(wine, tmp_path):
    model, image, X = wine
    library = compiled(image, tmp_path)
    rows = X.to_numpy(np.float32, copy=True)
    rows[::7, ::2] = np.nan
    assert [encode(library, image, row) for row in rows] == Translator(image).codes(rows).tolist()

    labels = (ctypes.c_char_p * 3).in_dll(library, "woodlot_labels")
    assert [label.decode() for label in labels] == list(model.classes_)
    words = load_words(image)
    assert list((ctypes.c_uint64 * len(words)).in_dll(library, "woodlot_load")) == words.tolist()


def test_cpp_links_with_the_c(wine, tmp_path):
    compiled(wine[1], tmp_path)
    (tmp_path / "user.cpp").write_text(
        '#include "woodlot_model.h"\n#include "ranks.h"\n'
        "bool go(float *row, uint16_t *codes, woodlot_ranks *ranks) {\n"
        "    return woodlot_encode(row, codes) && woodlot_ranks_row(ranks, row);\n}\n"
    )
    flags = ["-shared", "-fPIC", "-O1", "-fno-exceptions", "user.cpp", "model.so", "-o", "user.so"]
    run_tool("compile the C++", [sys.executable, "-m", "ziglang", "cc", *flags], folder=tmp_path)
    names = set((tmp_path / "user.so").read_bytes().split(b"\0"))
    assert {b"woodlot_encode", b"woodlot_ranks_row"} < names
    assert not [name for name in names if re.match(rb"_Z\d+woodlot_(encode|ranks_row)", name)]


def test_the_c_turns_a_regressors_score_into_its_value_and_refuses_nan(tmp_path):
    X, y = load_diabetes(return_X_y=True)
    model = GradientBoostingRegressor(n_estimators=4, random_state=0).fit(X, y)
    image = woodlot.compile(model)
    library = compiled(image, tmp_path)
    codes = np.array([encode(library, image, row) for row in X[:20]], np.uint16)
    scores = Interpreter(image, 0).run(codes, Schedule.ALL).scores[:, 0].tolist()
    values = [library.woodlot_margin(0, score) for score in scores]
    assert values == pytest.approx(model.predict(X[:20]), rel=1e-5)
    assert encode(library, image, X[0] * np.nan) is None


def test_the_c_scales_recordings_of_any_length_and_size_as_the_host_does(gestures, tmp_path):
    image, recordings = gestures
    library, chance = compiled(image, tmp_path), np.random.default_rng(0)
    for length in (1, 2, 4, 5, 6, 37, 1000):
        for gain in (0, 1, -1, 3, 1e-30, 1e30):
            picked = chance.integers(len(recordings[0]), size=length)
            recording = (recordings[0][picked] * gain).astype(np.float32)
            expected = Translator(image).codes([recording])[0].tolist()
            assert encode(library, image, recording, length) == expected
    for bad in (np.nan, np.inf):
        recording[-1, -1] = bad
        assert encode(library, image, recording, length) is None
    assert encode(library, image, recording, 0) is None


def test_the_smallest_core_holds_the_model_and_half_its_memory_would_not():
    X, y = load_diabetes(return_X_y=True)
    image = woodlot.compile(GradientBoostingRegressor(n_estimators=40, random_state=0).fit(X, y))
    config = smallest_core(image)
    assert not shortfalls(image, config, 0)
    assert shortfalls(image, replace(config, lane_words=config.lane_words // 2), 0)
    assert (config.walkers, config.columns, config.outputs, config.aligners) == (1, 16, 8, 0)


def test_the_core_alone_needs_no_model_and_no_vendor_cells(tmp_path, capsys):
    sizes = ["--walkers", "1", "--lane-words", "16", "--aligners", "0"]
    assert main(["export", "-o", str(tmp_path), "--json", *sizes]) == 0
    assert json.loads(capsys.readouterr().out)["files"] == ["woodlot_core.v"]
    run_tool("compile it", [real("iverilog"), "-g2005", "woodlot_core.v"], folder=tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--aligners", 0], "needs alignment .* Add --smallest"),
        (["--walkers", 3], "walkers must be a power of two"),
        (["--samples", 0], "--samples must be from 1"),
    ],
)
def test_an_impossible_export_is_refused_and_writes_nothing(
    options, message, gestures, tmp_path, capsys
):
    assert export(gestures[0], tmp_path, *options) == 1
    assert re.search(message, capsys.readouterr().err)
    assert [path.name for path in tmp_path.iterdir()] == ["m.wlot"]


def contents(folder):
    paths = folder.rglob("*")
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


def test_a_used_folder_ends_up_as_a_new_one_would_but_for_the_users_files(
    wine, gestures, tmp_path, monkeypatch
):
    monkeypatch.setattr(sys.modules["woodlot.export.bundle"], "core_verilog", repr)  # It is slow.
    used, new = tmp_path / "used", tmp_path / "new"
    for folder in (used, new):
        folder.mkdir()
        (folder / "main.c").write_text("mine")
    assert export(wine[1], used, "--smallest") == 0
    assert main(["export", "-o", str(used)]) == 0
    assert {"ranks.c", "format/ranks.h"} < set(contents(used))
    assert export(gestures[0], used) == export(gestures[0], new) == 0
    assert contents(used) == contents(new)
    assert (used / "main.c").read_text() == "mine"


@pytest.mark.parametrize("name", ["kept.c", "dropped.c", "added.c"])
def test_a_file_that_the_user_wrote_or_edited_is_neither_replaced_nor_removed(name, tmp_path):
    write_export(tmp_path, {"kept.c": b"1", "dropped.c": b"1"}, keep_others=False)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(woodlot.Error, match=f"{name} is in the way"):
        write_export(tmp_path, {"kept.c": b"2", "added.c": b"2"}, keep_others=False)
    assert contents(tmp_path) == before


def test_a_damaged_record_removes_nothing_outside_the_folder(tmp_path):
    (tmp_path / "core").mkdir()
    (tmp_path / "mine").write_bytes(b"")
    (tmp_path / "core/.woodlot-export").write_text(f"{sha256().hexdigest()}  ../mine\nnonsense\n")
    write_export(tmp_path / "core", {"a.c": b""}, keep_others=False)
    assert (tmp_path / "mine").exists()
