"""``woodlot compile``."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
from imported import CLASSIFIERS, REGRESSORS, golden, table

import woodlot
from woodlot.cli import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def survey():
    """A frame with text and numeric categories, which is also written to rows.csv."""
    X, y = table()
    frame = pd.DataFrame(
        {
            "petal width": X[:, 0],
            "town": pd.Categorical(np.array([" Ayr", "Bath", "Cork"])[y]),
            "route": pd.Categorical(np.where(X[:, 1] > 0, 70, 5)),
        }
    )
    frame.iloc[:, ::-1].assign(label=y).to_csv("rows.csv", index=False)
    return frame, (y + (X[:, 1] > 0) + (X[:, 0] > 1)) % 3


@pytest.mark.parametrize("models", [CLASSIFIERS, REGRESSORS])
@pytest.mark.parametrize("file", ["m.json", "m.ubj", "booster.json", "m.txt", "m.joblib"])
def test_a_saved_model_is_checked_against_its_library_on_a_csv(file, models, folder, capsys):
    frame, y = survey()
    if file == "m.joblib":
        joblib.dump(model := models["histogram"]().fit(frame, y), file)
    elif file == "m.txt":
        (model := models["lightgbm"]().fit(frame, y)).booster_.save_model(file)
    else:
        model = models["xgboost"](enable_categorical=True).fit(frame, y)
        (model.get_booster() if "booster" in file else model).save_model(file)
    words = ["compile", file, "-o", "m.wlot", "--check", "rows.csv", "--allow-pickle", "--json"]
    assert main(words) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["check"]["rows"] == len(frame)
    assert 0 < figures["check"]["largest_error"] <= figures["error_bound"]
    with woodlot.connect("golden") as device:
        device.load("m.wlot")
        np.testing.assert_allclose(device.predict(frame), model.predict(frame), atol=1e-5)


@pytest.mark.parametrize("family", ["histogram", "xgboost", "lightgbm"])
def test_rows_from_read_keep_their_names_and_categories(family, folder):
    frame, y = survey()
    frame = frame.drop(columns="town")
    options = {"enable_categorical": True} if family == "xgboost" else {}
    model = CLASSIFIERS[family](**options).fit(frame, y)
    rows = woodlot.read("rows.csv", kind="rows", ignore=["town"]).X
    assert rows.channels == ["route", "petal width"]
    np.testing.assert_allclose(
        golden(model).predict_proba(rows), model.predict_proba(frame), atol=1e-6
    )


def test_a_pickle_needs_the_flag(folder, capsys):
    joblib.dump(CLASSIFIERS["tree"]().fit(*table()), "m.pkl")
    assert main(["compile", "m.pkl"]) == 1
    assert "--allow-pickle" in capsys.readouterr().err
    assert main(["compile", "m.pkl", "--allow-pickle"]) == 0
    assert woodlot.Image.load("m.wlot").trees == 1


def test_the_model_file_is_never_replaced(folder, capsys):
    REGRESSORS["lightgbm"]().fit(*table()).booster_.save_model("m.wlot")
    assert main(["compile", "m.wlot"]) == 1
    assert "already reads" in capsys.readouterr().err
    assert (folder / "m.wlot").read_text().startswith("tree")


def test_a_file_that_its_own_library_rejects_cannot_be_checked(folder, capsys):
    X, y = table()
    np.savez("rows.npz", X=X, y=y)
    text = REGRESSORS["lightgbm"]().fit(X, y).booster_.model_to_string()
    (folder / "m.txt").write_text(text.replace("label_index=0\n", ""))
    assert main(["compile", "m.txt", "--check", "rows.npz"]) == 1
    assert "lightgbm itself cannot load" in capsys.readouterr().err


def test_a_failed_check_writes_nothing(folder, capsys, monkeypatch):
    X, y = table()
    np.savez("rows.npz", X=X, y=y)
    joblib.dump(CLASSIFIERS["tree"]().fit(X, y), "m.pkl")
    other = woodlot.compile(CLASSIFIERS["tree"]().fit(X, 2 - y))
    monkeypatch.setattr("woodlot.compiler.compile", lambda model, **options: other)
    assert main(["compile", "m.pkl", "--allow-pickle", "--check", "rows.npz"]) == 1
    assert f"{(y != 1).sum()} labels differ" in capsys.readouterr().err
    assert not (folder / "m.wlot").exists()


def test_a_loose_bound_needs_the_flag(folder, capsys):
    X, y = table()
    REGRESSORS["xgboost"]().fit(X, y + 1e6).save_model("m.json")
    assert main(["compile", "m.json"]) == 1
    assert "--allow-loose-bound" in capsys.readouterr().err
    assert main(["compile", "m.json", "--allow-loose-bound"]) == 0
