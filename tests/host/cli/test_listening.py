"""train, info, record and live, where sensors are concerned."""

import json
import signal
import threading
from dataclasses import replace

import numpy as np
import pytest
from listeners import EXERCISES, WAVING, deaf_image, exercises, waving, waving_image
from rich.console import Console

import woodlot
from woodlot.cli import main, record
from woodlot.cli.scope import Scope
from woodlot.stream import Fault, Frame, Gesture, Sensor, cut, listening_of
from woodlot.stream.takes import Takes

QUICK = ["-o", "m.wlot", "--trees", "3", "--no-evaluation"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = exercises(0, 4)
    Takes(WAVING, list(X), list(y), ["me"] * len(y)).save(tmp_path / "mine.npz")
    for name, scale in (("counts", 1), ("in_g", 1 / 235), ("in_mg", 4)):
        np.savez(name, X=np.concatenate(X) * scale, lengths=list(map(len, X)), y=y)


def record_from(frames, monkeypatch, *words):
    device = woodlot.connect("sim")
    if frames is not None:
        device.board.sensors.play_accelerations(frames)
    monkeypatch.setattr(record, "connect", lambda _: device)
    return main(["record", *words, "--repeats", "1"])


def test_record_adds_the_golden_cuts_and_asks_again_after_clipping(tmp_path, monkeypatch, capsys):
    frames, done = waving()
    frames[done[0][0][5], 0] = 3000
    assert record_from(frames, monkeypatch, "mine.npz", "ER", "ROW", "--person", "you") == 0
    assert "clipping" in capsys.readouterr().err
    takes = Takes.load(tmp_path / "mine.npz")
    assert (takes.labels[12:], takes.people[11:]) == (["ER", "ROW"], ["me", "you", "you"])
    for saved, expected in zip(takes.recordings[12:], cut(WAVING, frames).values(), strict=True):
        np.testing.assert_array_equal(saved, expected)


def test_ctrl_c_during_a_save_loses_nothing(tmp_path, monkeypatch, capsys):
    save = Takes.save

    def interrupted(takes, path):
        if len(takes.labels) == 14:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        save(takes, path)

    monkeypatch.setattr(Takes, "save", interrupted)
    # A job in the background starts with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert record_from(waving().frames, monkeypatch, "mine.npz", "a", "b", "c", "--json") == 0
    finally:
        signal.signal(signal.SIGINT, handler)
    assert json.loads(capsys.readouterr().out)["added"] == 2
    assert Takes.load(tmp_path / "mine.npz").labels == EXERCISES * 4 + ["a", "b"]


def test_what_another_record_saves_meanwhile_is_kept(tmp_path, monkeypatch):
    path, connect = tmp_path / "mine.npz", woodlot.connect

    def connect_after_the_other(target):
        Takes(WAVING, exercises(0, 1)[0][:1], ["theirs"], ["you"]).add_to(path)
        device = connect("sim")
        device.board.sensors.play_accelerations(waving().frames)
        return device

    monkeypatch.setattr(record, "connect", connect_after_the_other)
    assert main(["record", "mine.npz", "ours", "--repeats", "1"]) == 0
    assert Takes.load(path).labels[12:] == ["theirs", "ours"]


def test_record_keeps_what_it_has_when_the_sensor_stops(tmp_path, monkeypatch, capsys):
    assert record_from(waving().frames, monkeypatch, "new.npz", *"abcd", "--rate", "12.5") == 1
    assert "stopped sending" in capsys.readouterr().err
    assert Takes.load(tmp_path / "new.npz").labels == ["a", "b", "c"]


def test_a_folder_of_recorded_files_gives_a_model_that_listens_and_names_stay_text(tmp_path):
    names = ["007", "7.0", '[red]é $(x),"nan']
    np.save("log.npy", waving().frames)
    (tmp_path / "all").mkdir()
    for person in ("1", "01"):
        options = ["--log", "log.npy", "--rate", "12.5", "--repeats", "1", "--person", person]
        assert main(["record", f"all/{person}.npz", *names, *options]) == 0
    assert main(["train", "all", *QUICK]) == 0
    image = woodlot.Image.load("m.wlot")
    assert (list(image.about["labels"]), listening_of(image)) == (names, WAVING)


@pytest.mark.parametrize("name", ["", " ", "up\x1b[2J", "not UTF-8: \udcff"])
def test_a_name_that_could_not_be_shown_is_refused_before_recording(name, capsys):
    with pytest.raises(SystemExit):
        main(["record", "new.npz", name])
    assert "blank, or cannot be printed" in capsys.readouterr().err


def test_record_says_that_the_sensor_is_absent(tmp_path, monkeypatch, capsys):
    assert record_from(None, monkeypatch, "new.npz", "wave") == 1
    assert "absent" in capsys.readouterr().err
    assert not (tmp_path / "new.npz").exists()


def test_a_log_of_another_sensor_is_cut_and_labelled_in_turn(tmp_path, capsys):
    frames, done = waving()
    np.save("log.npy", frames[:, :2])
    words = ["record", "own.npz", *EXERCISES, "--sensor=link", "--log=log.npy", "--loud=30"]
    assert main(words) == 1
    assert "end in a new pose, lower --settle" in capsys.readouterr().err
    words.append("--settle=1")
    assert main(words) == 1
    assert "has 3 movements" in capsys.readouterr().err
    assert main([*words, "--repeats", "1"]) == 0
    takes = Takes.load(tmp_path / "own.npz")
    assert (takes.labels, takes.listening.sensor) == (EXERCISES, Sensor.LINK)
    lengths = [len(span) for span, _ in done]
    assert list(map(len, takes.recordings)) == pytest.approx(lengths, abs=4)


def test_train_takes_the_sensor_from_what_record_saved(capsys):
    assert main(["train", "mine.npz", *QUICK, "--max-bytes", "4000"]) == 0
    image = woodlot.Image.load("m.wlot")
    assert listening_of(image) == WAVING
    assert len(bytes(image)) <= 4000
    capsys.readouterr()
    assert main(["info", "m.wlot"]) == 0
    assert "the accelerometer at 12.5 Hz" in capsys.readouterr().out
    assert main(["train", "mine.npz", *QUICK, "--sensor", "none"]) == 0
    assert listening_of(woodlot.Image.load("m.wlot")) is None


def test_any_log_can_be_streamed_to_a_model_of_its_own(capsys):
    assert main(["train", "counts.npz", *QUICK, "--sensor", "link"]) == 0
    np.save("log.npy", waving().frames)
    capsys.readouterr()
    assert main(["live", "m.wlot", "--on", "sim", "--send", "log.npy", "--json"]) == 0
    events = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [event["gesture"] for event in events] == EXERCISES
    assert all(max(each["votes"], key=each["votes"].get) == each["gesture"] for each in events)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train in_g.npz --sensor link", "whole numbers"),
        ("train in_mg.npz --sensor accelerometer --rate 12.5", "235 for gravity"),
        ("train counts.npz --sensor accelerometer", "--rate"),
        ("train counts.npz --sensor accelerometer --rate 60", "12.5, 25"),
        ("train counts.npz --sensor ultrasound", "45 channels"),
        ("train counts.npz --pause 3", "--sensor"),
        ("train mine.npz --columns z,y,x", "in order"),
        ("train mine.npz --rate 50", "made at 12.5 Hz"),
        ("train counts.npz --sensor accelerometer --rate 12.5 --longest 9", "movements of 4 to 9"),
        ("record new.npz wave --rate 0", "12.5, 25"),
        ("record mine.npz wave --log narrow.npy", "2 readings, not 3"),
        ("record counts.npz wave", "not made by"),
        ("record mine.npz wave --pause 9", "use a new file"),
        ("record mine.csv wave", ".npz"),
        ("record new.npz wave --on golden", "no sensors"),
        ("record new.npz wave --sensor port", "--readings"),
        ("record new.npz wave --sensor link --readings 2 --loud 9", "--log"),
        ("live deaf.wlot", "listens to no sensor"),
        ("live waving.wlot --send log.npy", "--sensor link"),
        ("live linked.wlot", "with --send"),
        ("live linked.wlot --send narrow.npy", "2 unnamed columns"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(command, cause, capsys):
    deaf_image().save("deaf.wlot")
    waving_image().save("waving.wlot")
    waving_image(sensor=Sensor.LINK).save("linked.wlot")
    np.save("narrow.npy", waving().frames[:, :2])
    assert main(command.split() + QUICK * command.startswith("train")) == 1
    assert cause in capsys.readouterr().err


def test_a_model_of_fractions_cannot_listen():
    X, y = exercises(0, 2)
    image = woodlot.compile(woodlot.GestureForest(2).fit([each / 1e5 for each in X], y))
    with pytest.raises(woodlot.ModelError, match="whole numbers"):
        woodlot.stream.with_listening(image, replace(WAVING, sensor=Sensor.LINK))


def test_the_scope_draws_the_signal_or_the_map_and_keeps_labels_as_text():
    def drawn():
        with (console := Console(width=100)).capture() as capture:
            console.print(scope)
        return capture.get().splitlines()

    scope = Scope({"labels": ["[red]up", "down"], "features": ["x"]})
    for number, value in enumerate([0, 400, 799]):
        scope.take(Frame(number, Fault.NONE, [value]))
    scope.take(Gesture(0, range(3), (40, 7)))
    assert [line.split()[:2] for line in drawn()[:2]] == [["x", "▁▅█"], ["[red]up", "█" * 64]]
    levels = np.zeros((8, 32), np.uint8)
    levels[7, 31] = 255
    scope.take(Frame(3, Fault.NONE, [0], levels))
    assert drawn()[0].split() == ["range", "7", "██"]
