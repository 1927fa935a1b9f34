import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from gestures import waves
from saved_files import recording, save, table
from sklearn.datasets import load_wine

import woodlot
from woodlot.cli import main

MARKUP = '<script>alert("x")</script>&amp;'


@pytest.fixture
def train(tmp_path, capsys, monkeypatch):
    """Save recordings, with any further arrays, and run the command on them."""
    monkeypatch.chdir(tmp_path)
    X, y = waves()

    def run(*options, **arrays):
        saved = {"y": np.array(["left", "right", "up"])[y], "channel_names": ["x", "y", "z"]}
        np.savez("data.npz", X=np.concatenate(X), lengths=list(map(len, X)), **saved | arrays)
        status = main(["train", "data.npz", "-o", "m.wlot", "--trees", "5", *options])
        return status, *capsys.readouterr()

    return run


def test_it_judges_on_unseen_people_and_trains_on_everyone(train):
    status, out, _ = train("--json", subject=np.arange(24) % 4)
    figures = json.loads(out)
    assert status == 0
    assert (figures["evaluation"], figures["trained_on"]) == ("unseen people", 24)
    assert figures["accuracy"] > 0.9
    assert list(figures["accuracy_per_person"]) == ["0", "1", "2", "3"]
    X, y = waves()
    model = woodlot.GestureForest(5, channel_names=["x", "y", "z"])
    model.fit(X, np.array(["left", "right", "up"])[y])
    assert bytes(woodlot.Image.load("m.wlot")) == bytes(woodlot.compile(model))


def test_it_says_which_channels_it_used_and_that_people_are_unknown(train):
    _, out, _ = train("--ignore", "y")
    assert "x, z" in out
    assert "accuracy on unseen people is unknown" in out


def test_the_files_test_split_is_kept_out_of_training(train):
    figures = json.loads(train("--json", split=["train", "train", "train", "test"] * 6)[1])
    assert (figures["trained_on"], figures["tested_on"]) == (18, 6)


def test_options_reach_the_image(train):
    options = ["--reject", "--paper", "--guides", "Z", "--frames", "8", "--no-evaluation", "--json"]
    figures = json.loads(train(*options)[1])
    image = woodlot.Image.load("m.wlot")
    assert figures["accuracy"] is None
    assert (image.about["labels"], image.outline.inputs) == (["left", "right", "up", "none"], 24)


def test_max_bytes_limits_the_file(train, tmp_path):
    budget = json.loads(train("--json")[1])["bytes"] - 50
    assert train("--max-bytes", str(budget))[0] == 0
    assert (tmp_path / "m.wlot").stat().st_size <= budget


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.texts.append(text)


def test_the_report_is_self_contained_and_users_text_stays_text(train, tmp_path):
    train(
        *("--report", "out.html"),
        y=np.repeat([MARKUP, '" onload="x', "手"], 8),
        subject=["<i>ann", "bo"] * 12,
        channel_names=["<img src=x>", "y", "z"],
    )
    page = Page((tmp_path / "out.html").read_text(encoding="utf-8"))
    assert {MARKUP, '" onload="x', "手", "<i>ann", "<img src=x>"} <= set(page.texts)
    assert {"table", "polyline"} <= page.tags
    assert page.tags.isdisjoint({"script", "img", "i", "link"})
    assert page.attributes.isdisjoint({"src", "href", "onload"})


@pytest.mark.parametrize(
    ("options", "arrays", "message"),
    [
        ([], {"y": ["up"] * 24}, "at least two classes"),
        (["--frames", "99"], {}, "from 2 to 32"),
        (["--guides", "w"], {}, "no column w"),
        (["--paper"], {}, "--guides"),
        (["--none-label", "idle"], {}, "add --reject"),
        (["--max-bytes", "10"], {}, "the smallest takes"),
        (["--leave-one-person-out"], {}, "does not say who is who"),
        (["--report", "data.npz"], {}, "already reads or writes"),
        (["--report", "absent/out.html"], {}, "there is no folder absent"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(train, tmp_path, options, arrays, message):
    status, out, err = train(*options, **arrays)
    assert (status, out) == (1, "")
    assert message in err
    assert not (tmp_path / "m.wlot").exists()


def test_a_recording_is_never_taken_for_the_output(tmp_path, capsys):
    save(tmp_path, {f"{name}/1.csv": table(recording(0)) for name in ("tap", "wave")})
    assert main(["train", str(tmp_path), "-o", str(tmp_path / "tap/1.csv")]) == 1
    assert "seems to hold data" in capsys.readouterr().err
    assert (tmp_path / "tap/1.csv").read_text() == table(recording(0))


def test_the_help_gives_the_estimators_defaults(capsys):
    with pytest.raises(SystemExit):
        main(["train", "--help"])
    text, model = " ".join(capsys.readouterr().out.split()), woodlot.GestureForest()
    defaults = model.n_estimators, model.max_depth, model.n_frames, model.random_state
    assert tuple(map(int, re.findall(r"\(default: (\d+)\)", text)[:4])) == defaults
    assert text.startswith("usage: woodlot train [options] -o M.wlot DATA [DATA ...] train a")


@pytest.mark.parametrize("order", ["sorted", "sorted twice", "shuffled"])
def test_a_plain_table_is_not_taken_for_recordings(order, tmp_path, capsys):
    wine = load_wine(as_frame=True).frame
    rows = {
        "sorted": wine.index,
        "sorted twice": [*wine.index[::2], *wine.index[1::2]],
        "shuffled": np.random.default_rng(0).permutation(wine.index),
    }
    wine.loc[rows[order]].to_csv(tmp_path / "wine.csv", index=False)
    assert main(["train", str(tmp_path / "wine.csv"), "-o", str(tmp_path / "m.wlot")]) == 1
    assert "--kind deep-forest" in capsys.readouterr().err
    assert not (tmp_path / "m.wlot").exists()


def test_a_log_that_only_its_labels_part_is_recordings(tmp_path):
    moves = {"up": np.linspace(0, 1, 20), "down": np.linspace(1, 0, 20)}
    rows = [f"{name},{x + n}\n" for n in range(4) for name in moves for x in moves[name]]
    (tmp_path / "log.csv").write_text("label,x\n" + "".join(rows))
    words = [str(tmp_path / "log.csv"), "-o", str(tmp_path / "m.wlot"), "--no-evaluation"]
    assert main(["train", *words, "--trees", "2", "--jobs", "1"]) == 0
