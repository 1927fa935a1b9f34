import json
from pathlib import Path

import numpy as np
import pytest
from poses import skeletons
from sklearn.datasets import load_iris, make_friedman1

import woodlot
from woodlot.cli import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = make_friedman1(300, 5, random_state=0)
    np.savetxt("costs.csv", np.c_[X, y], delimiter=",", header="a,b,c,d,e,cost", comments="")
    X, y = load_iris(return_X_y=True)
    np.savez("iris.npz", X=X, y=y, split=np.where(np.arange(150) % 3, "train", "test"))
    X, y = skeletons(24)
    frames = X.repeat(3, axis=0).reshape(72, 60)
    np.savez("poses.npz", X=frames, y=y, lengths=[3] * 24, subject=np.arange(24) // 4)


@pytest.mark.parametrize(
    ("data", "options", "measure", "method", "rows"),
    [
        ("costs.csv --label cost", "path-node --trees 5 --set k=4", "r2", "a random fifth", 300),
        ("iris.npz", "deep-forest --trees 2 --set cv=2", "accuracy", "the test split", 150),
        ("poses.npz", "pose-svm", "accuracy", "unseen people", 72),
    ],
)
def test_each_kind_trains_describes_and_runs(folder, capsys, data, options, measure, method, rows):
    def ask(line):
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    figures = ask(f"train {data} -o m.wlot --jobs 1 --kind {options}")
    assert figures[measure] > 0.5
    assert figures["evaluation"].startswith(method)
    assert figures["bytes"] == len(bytes(woodlot.Image.load("m.wlot")))
    assert ask("info m.wlot")["boards"]["nexys4"]["fits"]
    assert len(ask(f"run m.wlot {data}")["predictions"]) == rows


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--kind pose-svm --trees 3", "--trees does not apply"),
        ("--kind deep-forest --reject", "--reject does not apply"),
        ("--kind path-node --set kay=3", "has no 'kay'"),
        ("--kind path-node --set k=0", "'k' parameter"),
        ("--set k=3", "--set needs --kind"),
    ],
)
def test_a_wrong_option_is_named(folder, capsys, options, cause):
    assert main(f"train iris.npz -o m.wlot {options}".split()) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("line", ["verify m.wlot poses.npz", "export m.wlot -o core"])
def test_commands_without_firmware_refuse_a_method(folder, capsys, line):
    woodlot.compile(woodlot.PoseSVM().fit(*skeletons(24))).save("m.wlot")
    assert main(line.split()) == 1
    assert "firmware" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("costs.csv --label cost", "5 values, which cannot be pairs"),
        ("iris.npz", "in radians"),
        ("soils.csv", "clay"),
    ],
)
def test_a_table_that_holds_no_poses_trains_no_pose_svm(folder, capsys, data, cause):
    Path("soils.csv").write_text("soil,depth,label\n" + "clay,1,wet\nloam,0,dry\n" * 2)
    assert main(f"train {data} -o m.wlot --kind pose-svm".split()) == 1
    assert cause in capsys.readouterr().err


def test_a_regressor_takes_settings_in_small_letters_but_no_labels_of_text(tmp_path, capsys):
    rows = "".join(f"{n % 7},{n},{'ab'[n % 2]}\n" for n in range(30))
    (tmp_path / "t.csv").write_text("a,size,label\n" + rows)
    words = ["train", str(tmp_path / "t.csv"), "-o", str(tmp_path / "m.wlot"), "--jobs", "1"]
    words += ["--kind", "path-node", "--trees", "3", "--set", "weighted=false"]
    assert main(words) == 1
    assert "predicts numbers, but the labels are text such as 'a'" in capsys.readouterr().err
    assert main([*words, "--label", "size", "--columns", "a"]) == 0
