"""record --log, live --send and serve, on logs as people write them."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from listeners import deaf_image
from programs import served, wait_patiently

import woodlot
from woodlot.cli import main, record
from woodlot.stream import listening_of
from woodlot.stream.takes import Takes

LINK = "--sensor link --loud 100"
GRAVITY, LENGTH, REST = 235, 50, 60
QUICK = "-o m.wlot --trees 10 --no-evaluation"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def log_of(gestures, tail=REST):
    """Smooth movements of 200 counts, along x for a push and y for a pull. Rest has no label."""
    swing = 200 * np.sin(np.linspace(0, 2 * np.pi, LENGTH))
    moves, labels = np.zeros((REST + len(gestures) * (LENGTH + REST), 3)), [None] * REST
    for gesture in gestures:
        moves[len(labels) :][:LENGTH, int(gesture == "pull")] = swing
        labels += [gesture] * LENGTH + [None] * REST
    frames = np.random.default_rng(0).normal(moves + np.array([0, 0, GRAVITY]), 1.5).round()
    table = pd.DataFrame(frames.astype(int), columns=list("xyz")).assign(label=labels)
    return table[: len(table) - REST + tail]


def run(command, table=None, columns="x y z"):
    if table is not None:
        table[columns.split()].to_csv("log.csv", index=False)
    return main(command.split())


def saved():
    return Takes.load(Path("r.npz"))


def gravity_axes():
    return [recording.mean(axis=0).argmax() for recording in saved().recordings]


def sent(table, columns, capsys):
    capsys.readouterr()
    assert run("live m.wlot --on sim --send log.csv --json", table, columns) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def train_on_the_link(options=""):
    command = f"record r.npz push pull --log log.csv --repeats 6 {LINK}"
    assert run(command, log_of(["push", "pull"] * 6)) == 0
    assert run(f"train r.npz {QUICK} {options}") == 0


@pytest.mark.parametrize("sensor", ["", LINK])
def test_a_second_log_is_added_by_the_names_of_its_columns(sensor):
    for columns in ("x y z", "z y x"):
        assert run(f"record r.npz pull --log log.csv {sensor}", log_of(["pull"]), columns) == 0
    assert (gravity_axes(), saved().channels) == ([2, 2], list("xyz"))


@pytest.mark.parametrize("form", ["a{}", "Acc_{}", "{}(raw)", "{}-axis"])
def test_the_accelerometers_axes_are_known_by_their_letters(form, capsys):
    table = log_of(["push", "pull"]).rename(columns={axis: form.format(axis) for axis in "xyz"})
    columns = " ".join(map(form.format, "zxy"))
    assert run("record r.npz pull --log log.csv", table, columns) == 0
    assert gravity_axes() == [2, 2]
    assert run(f"train log.csv {QUICK} --sensor accelerometer --rate 50", table, f"{columns} label")
    assert "in order" in capsys.readouterr().err


def test_a_log_that_lacks_one_of_the_files_columns_is_refused(capsys):
    command, table = f"record r.npz pull --log log.csv {LINK}", log_of(["pull"])
    assert run(command, table) == 0
    assert run(command, table.rename(columns={"y": "w"}), "x w z") == 1
    assert "no column y" in capsys.readouterr().err
    assert len(saved().labels) == 1


@pytest.mark.parametrize("rest", [None, "idle", "the gesture before"])
def test_a_logs_own_labels_and_people_are_used(rest):
    done = ["push", "push", "pull", "pull", "pull"]
    table = log_of(done).assign(person=lambda rows: np.where(rows.index < 250, "ann", "bo"))
    if rest:
        table["label"] = table.label.fillna(rest) if rest == "idle" else table.label.ffill().bfill()
    assert run("record r.npz pull push --log log.csv", table, "x y z label person") == 0
    assert (saved().labels, saved().people) == (done, ["ann"] * 2 + ["bo"] * 3)


def test_only_the_gestures_asked_for_are_taken_from_a_labelled_log(capsys):
    table = log_of(["push", "pull", "push"])
    assert run("record r.npz pull wave --log log.csv", table, "x y z label") == 1
    assert "is labelled wave; its labels are pull, push" in capsys.readouterr().err
    assert run("record r.npz pull --log log.csv") == 0
    assert "Left out 2" in capsys.readouterr().err
    assert saved().labels == ["pull"]


@pytest.mark.parametrize("options", ["", LINK, f"{LINK} --slide 20 --longest 40"])
@pytest.mark.parametrize("tail", [3, 14])
def test_a_gesture_just_before_the_end_of_a_log_is_kept(options, tail):
    table = log_of(["push", "pull"], tail)
    assert run(f"record r.npz push pull --repeats 1 --log log.csv {options}", table) == 0
    assert saved().labels[-1] == "pull"
    # No frame is made up.
    assert saved().recordings[-1][-1].tolist() in table[list("xyz")].to_numpy().tolist()


def test_a_gesture_that_the_log_breaks_off_is_left_out_aloud(capsys):
    assert run("record r.npz pull --log log.csv", log_of(["pull"] * 2, -LENGTH // 2)) == 0
    assert "in the middle of a movement" in capsys.readouterr().err
    assert saved().labels == ["pull"]


def test_live_goes_by_names_and_hears_a_log_to_its_end(capsys):
    train_on_the_link()
    done = ["push", "pull", "pull"]
    assert [each["gesture"] for each in sent(log_of(done, 3), "label y x z", capsys)] == done
    assert sent(log_of([]), "x y z", capsys) == []


def test_the_bar_of_a_rejecting_model_is_not_counted_as_votes(capsys):
    train_on_the_link("--reject")
    (event,) = sent(log_of(["push"]), "x y z", capsys)
    votes, needed = event["votes"], event["needed"]
    assert list(votes) == ["pull", "push"] and 0 < needed <= votes["push"]
    assert run("live m.wlot --on sim --send log.csv") == 0
    share = f"{votes['push']} of {votes['push'] + votes['pull']} votes, {needed} needed"
    assert share in capsys.readouterr().out


def test_loud_is_a_distance_from_rest_and_a_miss_says_what_to_aim_for(capsys):
    assert run("record r.npz push --log log.csv --sensor link --loud 400", log_of(["push"] * 3))
    rest, peak = re.search(
        r"about (\d+) at rest and peaks at (\d+)", capsys.readouterr().err
    ).groups()
    assert int(rest) < 10 and int(peak) == pytest.approx(200, rel=0.15)
    assert run(f"record r.npz push --log log.csv {LINK}") == 0
    assert list(map(len, saved().recordings)) == pytest.approx([LENGTH] * 3, abs=10)


def test_loud_means_the_same_to_train_as_to_record(capsys):
    train_on_the_link()
    data = woodlot.read("r.npz")
    np.savez("other.npz", X=np.concatenate(data.X), lengths=list(map(len, data.X)), y=data.y)
    assert run(f"train other.npz {QUICK} {LINK}") == 0
    assert listening_of(woodlot.Image.load("m.wlot")) == saved().listening
    assert run(f"train other.npz {QUICK} --sensor link --settle 4") == 1
    assert "need --loud" in capsys.readouterr().err


def test_someone_who_is_not_loud_enough_is_told(monkeypatch, capsys):
    device = woodlot.connect("sim")
    device.board.sensors.play_accelerations(log_of(["push"])[list("xyz")])
    monkeypatch.setattr(record, "connect", lambda _: device)
    monkeypatch.setattr(record, "_HINT_SECONDS", -1)
    assert run("record r.npz push --loud 900") == 1
    assert re.search(r"reached \d+, and must pass --loud 900", capsys.readouterr().err)


def test_serve_starts_with_a_model_and_plays_a_log_by_its_names(monkeypatch):
    wait_patiently(monkeypatch)
    deaf_image().save("m.wlot")
    log_of(["pull"])[["z", "label", "y", "x"]].to_csv("log.csv", index=False)
    with served("m.wlot", "--accelerometer", "log.csv", "--port", "0") as port:
        assert run(f"record r.npz pull --repeats 1 --on {port}") == 0
        with woodlot.connect(port) as device:
            assert bytes(device.read_image()) == bytes(deaf_image())
    assert gravity_axes() == [2]
