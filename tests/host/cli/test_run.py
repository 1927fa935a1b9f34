"""The commands that take an image: run, info, verify and bench."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier

import woodlot
from woodlot.cli import main, parse
from woodlot.demo import RECORDINGS

LABELS = np.array(["Barolo, DOCG", 'the "other"', "Barbera"])


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """An image, a table whose columns are in another order, and the source model's answers."""
    folder, (X, y) = tmp_path_factory.mktemp("wine"), load_wine(return_X_y=True, as_frame=True)
    model = RandomForestClassifier(20, random_state=0).fit(X[::2], LABELS[y[::2]])
    woodlot.compile(model).save(folder / "m.wlot")
    X.iloc[:, ::-1].assign(label=LABELS[y]).to_csv(folder / "wine.csv", index=False)
    return str(folder / "m.wlot"), str(folder / "wine.csv"), model.predict(X), LABELS[y]


def figures_of(capsys, *words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_run_prints_a_label_a_row_as_csv(wine, capsys):
    image, table, expected, truth = wine
    assert main(["run", image, table]) == 0
    out, err = capsys.readouterr()
    assert [label for (label,) in csv.reader(io.StringIO(out))] == list(expected)
    assert f"{np.mean(expected == truth):.1%} agree" in err


def test_run_says_which_file_of_a_folder_each_label_is_for(wine, tmp_path, capsys):
    image, table, expected, _ = wine
    header, *rows = Path(table).read_text().splitlines()
    paths = [str(tmp_path / name) for name in ("a, b.csv", "c.csv")]
    for path, row in zip(paths, (0, -1), strict=True):
        Path(path).write_text(f"{header}\n{rows[row]}\n")
    assert main(["run", image, str(tmp_path)]) == 0
    printed = dict(csv.reader(io.StringIO(capsys.readouterr().out)))
    assert printed == {paths[0]: expected[0], paths[1]: expected[-1]}
    figures = figures_of(capsys, "run", image, str(tmp_path))
    assert (figures["files"], figures["lines"]) == (paths, [2, 2])


def test_a_capital_and_a_small_letter_are_different_answers(tmp_path, capsys):
    model = RandomForestClassifier(3, random_state=0).fit([[0], [1]] * 9, ["a", "A"] * 9)
    woodlot.compile(model).save(tmp_path / "m.wlot")
    np.savez(tmp_path / "rows.npz", X=[[0], [1]], y=["a", "a"])
    figures = figures_of(capsys, "run", str(tmp_path / "m.wlot"), str(tmp_path / "rows.npz"))
    assert figures["accuracy"] == 0.5


def test_a_name_that_is_no_text_is_printed_with_escapes(wine, tmp_path, capsys):
    (tmp_path / os.fsdecode(b"caf\xe9.csv")).write_bytes(Path(wine[1]).read_bytes())
    assert main(["run", wine[0], str(tmp_path)]) == 0
    assert "caf\\udce9.csv," in capsys.readouterr().out


def test_run_prints_a_regressors_values(tmp_path, capsys):
    X = np.random.default_rng(0).normal(size=(50, 3))
    model = GradientBoostingRegressor(n_estimators=5, random_state=0).fit(X, X.sum(axis=1))
    woodlot.compile(model).save(tmp_path / "m.wlot")
    np.save(tmp_path / "rows.npy", X)
    figures = figures_of(capsys, "run", str(tmp_path / "m.wlot"), str(tmp_path / "rows.npy"))
    assert figures["predictions"] == pytest.approx(model.predict(X), abs=1e-6)
    assert figures["accuracy"] is figures["mean_cycles"] is None


def test_the_simulated_soc_keeps_within_what_info_promised(wine, capsys):
    image, table, expected, _ = wine
    promised = figures_of(capsys, "info", image)["boards"]["nexys4"]
    figures = figures_of(capsys, "run", image, table, "--on", "sim", "--schedule", "all")
    assert figures["predictions"] == list(expected)
    assert (promised["fits"], promised["on_chip"], figures["mean_trees"]) == (True, 1, 20)
    assert figures["worst_cycles"] <= promised["cycles"]["worst"]
    assert figures["mean_cycles"] == pytest.approx(promised["cycles"]["expected"], rel=0.25)


def test_info_names_the_labels_and_every_board(wine, capsys):
    assert main(["info", wine[0]]) == 0
    out = capsys.readouterr().out
    assert all(word in out for word in [*LABELS, "nexys4", "ulx3s", "alcohol", "at worst"])


def test_bench_measures_every_schedule_and_placement(wine, tmp_path, capsys):
    plot = tmp_path / "latency.png"
    counts = "--samples", "10", "--flash-samples", "2"
    runs = figures_of(capsys, "bench", *wine[:2], *counts, "--plot", str(plot))["runs"]
    assert [(run["samples"], run["mismatches"]) for run in runs] == [(10, 0)] * 3 + [(2, 0)] * 3
    assert [run["mean_flash_bytes"] > 0 for run in runs] == [False] * 3 + [True] * 3
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_verify_runs_the_traversal_bench_on_the_users_image(wine, capsys):
    figures = figures_of(capsys, "verify", *wine[:2], "--samples", "1")
    # Under each of three schedules, more than half of the 20 trees are needed.
    assert figures["words"] > 3 * 10


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["info", "{table}"], "not a woodlot image"),
        (["run", "{table}", "{table}"], "woodlot compile"),
        (["info", "{image}.gone"], "No such file"),
        (["run", "{image}", "{table}.gone"], "wine.csv.gone"),
        (["run", "{image}", "{table}", "--trace", "w.fst"], "add --on sim"),
        (["run", "{image}", str(RECORDINGS)], "recordings"),
        (["run", "{image}", "{table}", "--on", "sim", "--trace", "{image}"], "already reads"),
        (["verify", "{image}", "{table}", "--trace", "{table}"], "already reads"),
        (["bench", "--plot", "absent/latency.png"], "there is no folder absent"),
        (["bench", "{image}"], "give DATA"),
        (["bench", "--plot", "latency.bmp"], ".png"),
    ],
)
def test_a_mistake_gets_a_message_and_no_output(wine, capsys, words, message):
    assert main([word.format(image=wine[0], table=wine[1]) for word in words]) == 1
    out, err = capsys.readouterr()
    assert (out, message in err) == ("", True), err


def test_an_option_may_stand_between_two_files(wine, capsys):
    image, table, expected, _ = wine
    figures = figures_of(capsys, "run", image, table, "--on", "golden", table)
    assert set(figures["predictions"]) == set(expected)
    assert parse(["flash", "nexys4", "--dry-run", image]).image == Path(image)
    assert parse(["info", "--", "-m.wlot"]).image == "-m.wlot"


def test_a_reader_that_stops_early_causes_no_complaint(wine):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "woodlot", "info", wine[0]]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (128 + signal.SIGPIPE, b"")


def test_a_closed_output_causes_no_complaint(wine, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert main(["run", *wine[:2]]) == 0


def test_the_version_is_the_projects(capsys):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"woodlot {project['version']}\n"


def test_answers_stay_beside_their_rows_whatever_is_blank(wine, tmp_path, capsys):
    image, table, expected, _ = wine
    header, first, *_, last = Path(table).read_text().splitlines()
    empty = "," * header.count(",")
    rows = [header, empty, first, "", "# later", empty, last, empty, ""]
    (tmp_path / "gaps.csv").write_text("\n".join(rows))
    with woodlot.connect("golden") as device:
        device.load(image)
        missing = [*device.predict(np.full((1, 13), np.nan))]

    def printed(*options):
        assert main(["run", image, str(tmp_path / "gaps.csv"), *options]) == 0
        return list(csv.reader(io.StringIO(capsys.readouterr().out)))

    assert printed() == [missing, [expected[0]], [], [], missing, [expected[-1]]]
    assert printed("--blank-lines", "ignore") == [[expected[0]], [expected[-1]]]
