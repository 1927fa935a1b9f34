"""Categories in a file get the answers that the library gives for the frame that was saved."""

import json

import numpy as np
import pandas as pd
import pytest
from imported import REGRESSORS, golden

import woodlot
from woodlot.cli import main

AWKWARD = {
    "words for gaps": ["NA", "null", "EU"],
    "decimal commas": ["1,5", "2,5"],
    "long ids": [2**60 + 1, 2**60 + 2, 5],
    "leading zeros": ["01", "1", "001"],
    "versions": ["1.1", "1.10", "1.2"],
    "exponents": ["1E5", "2E1", "3D"],
    "case": ["red", "Red", "RED"],
    "spaces": [" a", "a", "a "],
    "numbers": [3, 70, 5],
    "truths": [True, False],
    "float32": np.float32([0.1, 0.2, 0.7]),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def trained(categories, family="lightgbm", gaps=True, **others):
    """A frame, and a model with another answer for each category, which is saved as m.wlot."""
    codes = np.arange(400) % (len(categories) + gaps) - gaps
    x = np.random.default_rng(0).normal(size=400)
    frame = pd.DataFrame({"x": x, "c": pd.Categorical.from_codes(codes, categories), **others})
    options = {"enable_categorical": True} if family == "xgboost" else {}
    model = REGRESSORS[family](**options).fit(frame, codes**3 + codes)
    assert len(np.unique(model.predict(frame).round(2))) >= len(categories)
    woodlot.compile(model).save("m.wlot")
    return frame, model


def answers(capsys, *options):
    assert main(["run", "m.wlot", "rows.csv", "--json", *options]) == 0, capsys.readouterr().err
    return pytest.approx(json.loads(capsys.readouterr().out)["predictions"], abs=1e-4)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("style", [{}, {"header": False}, {"sep": ";", "decimal": ","}])
def test_a_category_is_matched_as_it_is_written(name, style, capsys):
    frame, model = trained(AWKWARD[name])
    frame.to_csv("rows.csv", index=False, **style)
    assert model.predict(frame).tolist() == answers(capsys)


@pytest.mark.parametrize("family", ["histogram", "xgboost", "lightgbm"])
def test_a_word_for_a_gap_is_a_category_only_if_the_model_has_it(family, capsys):
    frame, model = trained(["APAC", "EU", "NA"], family)
    frame.to_csv("rows.csv", index=False, na_rep="NULL")
    assert model.predict(frame).tolist() == answers(capsys)
    rows = woodlot.read("rows.csv", categories=["c"]).X
    np.testing.assert_allclose(golden(model).predict(rows), model.predict(frame), atol=1e-4)


@pytest.mark.parametrize("family", ["lightgbm", "histogram"])
def test_an_empty_cell_is_the_empty_category_if_there_is_one(family, capsys):
    frame, model = trained(["", "a", "b"], family, gaps=False)
    frame.to_csv("rows.csv", index=False)
    assert model.predict(frame).tolist() == answers(capsys)


@pytest.mark.parametrize(
    ("categories", "written"),
    [
        ([True, False], ["TRUE", "FALSE"]),
        (["True", "False"], ["TRUE", "FALSE"]),
        ([3, 4], ["3.0", "4.0"]),
        (["3", "04"], ["3.0", "4"]),
        ([2**60 + 1, 2**60 + 2], [f"{2**60 + 1:,}", f"{2**60 + 2:,}"]),
        (["red", "blue"], [" red ", "Blue"]),
    ],
)
def test_a_category_that_a_spreadsheet_respelt_is_found(categories, written, capsys):
    frame, model = trained(categories)
    frame.assign(c=frame.c.cat.rename_categories(written)).to_csv("rows.csv", index=False)
    assert model.predict(frame).tolist() == answers(capsys)


@pytest.mark.parametrize(
    ("categories", "cells", "message"),
    [
        (["red", "RED"], ["Red"], "matches 2"),
        (["01", "1"], ["1.0"], "matches 2"),
        ([2**60 + 1, 2**60 + 2], [float(2**60)], "matches 2"),
        (["1.1", "1.2"], ["1.1", "1.10"], "holds both '1.1' and '1.10'"),
    ],
)
def test_a_cell_that_could_be_two_things_is_refused(categories, cells, message, capsys):
    trained(categories)
    pd.DataFrame({"x": 0.5, "c": cells}).to_csv("rows.csv", index=False)
    assert main(["run", "m.wlot", "rows.csv"]) == 1
    assert message in capsys.readouterr().err


def test_a_new_category_is_named(capsys):
    trained([2**60 + 1, 5])
    pd.DataFrame({"x": 0.5, "c": [2**60 + 2]}).to_csv("rows.csv", index=False)
    assert main(["run", "m.wlot", "rows.csv"]) == 0
    assert f"new to the model: '{2**60 + 2}'" in capsys.readouterr().err


def test_columns_that_the_model_cannot_place_are_found_or_asked_for(capsys):
    frame, model = trained(["NA", "EU"], unused=pd.Categorical(["a"] * 400))
    frame.to_csv("rows.csv", index=False)
    assert model.predict(frame).tolist() == answers(capsys)
    frame, model = trained(["01", "1"], unused=pd.Categorical([7] * 400))
    frame.to_csv("rows.csv", index=False)
    assert main(["run", "m.wlot", "rows.csv"]) == 1
    assert "--categories" in capsys.readouterr().err
    assert model.predict(frame).tolist() == answers(capsys, "--categories", "c,unused")


def test_the_check_gives_the_library_the_categories_of_the_file(monkeypatch):
    frame, model = trained(["APAC", "EU", "NA"])
    frame.to_csv("rows.csv", index=False)
    model.booster_.save_model("m.txt")
    asked, predict = [], type(model.booster_).predict
    monkeypatch.setattr(
        type(model.booster_), "predict", lambda self, X: asked.append(X) or predict(self, X)
    )
    assert main(["compile", "m.txt", "--check", "rows.csv"]) == 0
    pd.testing.assert_frame_equal(asked[0], frame)


def test_naming_another_column_of_categories_leaves_the_models_own(capsys):
    frame, model = trained(["APAC", "EU", "NA"])
    frame.assign(note="01").to_csv("rows.csv", index=False)
    assert model.predict(frame).tolist() == answers(capsys, "--categories", "note")
    assert main(["run", "m.wlot", "rows.csv", "--categories", "absent"]) == 1
    assert "no column absent" in capsys.readouterr().err
