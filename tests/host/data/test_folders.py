"""Gestures, people and splits come from how files are named and nested."""

import numpy as np
import pytest
from saved_files import assert_holds, lines, recording, repetitions, save, table

import woodlot
from woodlot import DataError
from woodlot.data import folders
from woodlot.demo import RECORDINGS

TAKES = [recording(n, 20 + n) for n in range(4)]


def one_each(tmp_path, names):
    return save(tmp_path, {name: table(one) for name, one in zip(names, TAKES, strict=True)})


@pytest.mark.parametrize(
    ("names", "people"),
    [
        ("tap/2.csv tap/10.csv wave/a.csv wave/b.CSV", None),
        ("tap_1.csv tap_2.csv wave-01.txt wave-02.txt", None),
        ("ann/tap/1.csv bob/tap/1.csv cy/wave/1.csv di/wave/1.csv", "ann bob cy di"),
        ("tap/user1/a.csv tap/user2/a.csv wave/user1/a.csv wave/user2/a.csv", "user1 user2 " * 2),
        ("p1/tap_1.csv p1/tap_2.csv p2/wave_1.csv p2/wave_2.csv", "p1 p1 p2 p2"),
    ],
)
def test_paths_name_gestures_and_people(tmp_path, names, people):
    data = woodlot.read(one_each(tmp_path, names.split()))
    assert_holds(data, TAKES)
    assert data.y.tolist() == ["tap", "tap", "wave", "wave"]
    assert (data.subjects is None) if people is None else data.subjects.tolist() == people.split()


def test_train_and_test_folders_are_the_split(tmp_path):
    names = ["Test/tap/1.csv", "Test/wave/1.csv", "training/tap/1.csv", "training/wave/1.csv"]
    data = woodlot.read(one_each(tmp_path, names))
    assert data.split.tolist() == ["test", "test", "train", "train"]
    assert data.y.tolist() == ["tap", "wave"] * 2
    assert data.subjects is None


def test_litter_and_loose_files_are_not_recordings(tmp_path):
    one_each(tmp_path, ["tap/1.csv", "tap/2.csv", "wave/1.csv", "wave/2.csv"])
    litter = ".DS_Store tap/._1.csv tap/Thumbs.db tap/README.txt __MACOSX/tap/1.csv .git/a.txt"
    save(tmp_path, dict.fromkeys([*litter.split(), "index.csv", "wave/plot.png"], b"\xff\0"))
    (tmp_path / "tap/loop").symlink_to(tmp_path)
    data = woodlot.read(tmp_path)
    assert_holds(data, TAKES)
    assert "skipped index.csv, wave/plot.png" in data.notes


@pytest.mark.parametrize("names", ["rep1 rep2 rep3 rep4", "a b c d"])
def test_a_folder_of_unlabelled_recordings_has_no_labels(tmp_path, names):
    data = woodlot.read(one_each(tmp_path, [f"{name}.csv" for name in names.split()]))
    assert_holds(data, TAKES)
    assert data.y is None


def test_files_in_different_spellings_are_matched_by_column_name(tmp_path):
    files = {
        "tap/1.csv": table(TAKES[0]),
        "tap/2.csv": table(TAKES[1][:, ::-1], "AZ,Ay,a x").replace(",", ";").replace(".", ","),
        "wave/1.csv": lines(TAKES[2], " "),
        "wave/2.csv": table(TAKES[3]).replace("\n", ",fine\n"),
    }
    data = woodlot.read(save(tmp_path, files))
    assert data.channels == ["ax", "ay", "az"]
    assert_holds(data, TAKES)


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace(".", ","),
        lambda text: text.replace("az\n", "az\ng;g;g\n"),
        lambda text: text.replace("\n", ";\n").replace("az;", "az"),
    ],
)
def test_a_file_may_differ_from_the_one_before_below_the_same_header(tmp_path, respell):
    first, second = (table(one).replace(",", ";") for one in TAKES[:2])
    save(tmp_path, {"a/1.csv": first, "b/1.csv": respell(second)})
    assert_holds(woodlot.read(tmp_path), TAKES[:2])


def test_a_file_that_lacks_a_channel_is_named(tmp_path):
    save(tmp_path, {"a/1.csv": table(TAKES[0]), "b/1.csv": table(TAKES[1][:, :2], "ax,ay")})
    with pytest.raises(DataError, match=r"b/1\.csv has no column az"):
        woodlot.read(tmp_path)
    assert woodlot.read(tmp_path, ignore="az").channels == ["ax", "ay"]


@pytest.mark.parametrize(("header", "has"), [("", "3 unnamed columns"), ("a,b,c", "the columns a")])
def test_a_file_of_another_width_and_no_header_is_named(tmp_path, header, has):
    save(tmp_path, {"a/1.csv": table(TAKES[0], header), "b/1.csv": lines(TAKES[1][:, :2])})
    with pytest.raises(
        DataError, match=rf"b/1\.csv has 2 unnamed columns, but .*a/1\.csv has {has}"
    ):
        woodlot.read(tmp_path)


def test_several_paths_are_read_together(tmp_path):
    save(tmp_path, {"punch.csv": repetitions(TAKES), "flex.csv": repetitions(TAKES[:3])})
    data = woodlot.read([tmp_path / "punch.csv", tmp_path / "flex.csv"])
    assert data.y.tolist() == ["punch"] * 4 + ["flex"] * 3
    assert [path.stem for path in data.files] == data.y.tolist()
    assert data.lines.tolist() == [2, 23, 45, 68, 2, 23, 45]


def test_a_layout_settles_whether_the_folder_or_the_file_is_the_gesture(tmp_path):
    names = ["ann/tap.csv", "ann/wave.csv", "bob/tap.csv", "bob/wave.csv"]
    save(tmp_path, dict.fromkeys(names, repetitions(TAKES[:3])))
    with pytest.raises(DataError, match=r"'ann' or 'tap'.*--layout"):
        woodlot.read(tmp_path)
    data = woodlot.read(tmp_path, layout="{person}/{gesture}")
    assert data.y[::3].tolist() == ["tap", "wave"] * 2
    assert data.subjects[::3].tolist() == ["ann", "ann", "bob", "bob"]
    with pytest.raises(DataError, match=r"tap\.csv.*does not fit"):
        woodlot.read(tmp_path, layout="{gesture}_*")


def test_folders_are_people_when_a_column_gives_the_gestures(tmp_path):
    text = "label,ax,ay,az\n" + "".join(f"{g},1,2,{n}\n" for g in ("tap", "wave") for n in range(6))
    data = woodlot.read(save(tmp_path, {"ann/log.csv": text, "bob/log.csv": text}))
    assert data.subjects.tolist() == ["ann", "ann", "bob", "bob"]


def test_what_cannot_be_read_is_refused_by_name(tmp_path, monkeypatch):
    with pytest.raises(DataError, match="absent does not exist"):
        woodlot.read(tmp_path / "absent")
    with pytest.raises(DataError, match="holds no data files"):
        woodlot.read(save(tmp_path, {"book.xlsx": "PK"}))
    with pytest.raises(DataError, match="save it as CSV"):
        woodlot.read(tmp_path / "book.xlsx")
    one_each(tmp_path, ["a/1.csv", "a/2.csv", "b/1.csv", "b/old/1.csv"])
    with pytest.raises(DataError, match="different depths"):
        woodlot.read(tmp_path)
    monkeypatch.setattr(folders, "MAX_BYTES", 100)
    with pytest.raises(DataError, match="the most that is read"):
        woodlot.read(tmp_path)


def exercises(folder, pattern):
    """Save three real exercises by three people, and return the gesture and person of each file."""
    data, truth = woodlot.read(RECORDINGS), {}
    people = dict(zip(np.unique(data.subjects), ["ann", "bob", "cy"], strict=False))
    for n, (one, gesture, person) in enumerate(zip(data.X, data.y, data.subjects, strict=True)):
        if person in people and gesture in ("ABD", "ER", "FEL"):
            name = pattern.format(gesture=gesture, person=people[person], n=n, day=n % 2) + ".csv"
            save(folder, {name: lines(one)})
            truth[folder / name] = gesture, people[person]
    return truth


@pytest.mark.parametrize(
    "pattern", ["{gesture}/{n}", "{person}/{gesture}/{n}", "{gesture}/{person}_{n}"]
)
def test_a_folder_for_each_gesture_needs_no_option(tmp_path, pattern):
    truth, data = exercises(tmp_path, pattern), woodlot.read(tmp_path)
    assert data.y.tolist() == [truth[file][0] for file in data.files]


@pytest.mark.parametrize(
    "pattern",
    [
        "{person}/{gesture}_{n}",
        "{person}/{gesture}{n}",
        "{person}/{gesture}-{n}-left",
        "{person}/day{day}/{gesture} ({n})",
        "{gesture}/{person}/{n}",
    ],
)
def test_people_are_not_taken_for_gestures_and_the_suggested_layout_works(tmp_path, pattern):
    truth = exercises(tmp_path, pattern)
    with pytest.raises(DataError, match=r"could be '(ann|day0)' or 'ABD'") as refusal:
        woodlot.read(tmp_path)
    data = woodlot.read(tmp_path, layout=str(refusal.value).split("'")[-2])
    assert list(zip(data.y, data.subjects, strict=True)) == [truth[file] for file in data.files]


def test_a_sign_at_the_end_of_a_name_is_part_of_the_label(tmp_path):
    names = ["x+_1.csv", "x+_2.csv", "x-_1.csv", "x-_2.csv"]
    assert woodlot.read(one_each(tmp_path, names)).y.tolist() == ["x+", "x+", "x-", "x-"]


def test_days_are_not_people_unless_the_layout_says_so(tmp_path):
    one_each(tmp_path, [f"day{n}/{name}/1.csv" for n in (1, 2) for name in ("tap", "wave")])
    assert woodlot.read(tmp_path).subjects is None
    assert woodlot.read(tmp_path, layout="{person}/{gesture}/*").subjects[-1] == "day2"


@pytest.mark.parametrize(
    "folder", ["{}/2024-05-01_10-00-0{}", "{}/rec {}", "{}-2024-05-01_10-00-0{}"]
)
def test_a_phone_saves_a_folder_for_each_recording_and_a_file_for_each_sensor(tmp_path, folder):
    labels = ["tap", "tap", "wave", "wave"]
    places = [folder.format(label, n) for n, label in enumerate(labels)]
    one_each(tmp_path, [f"{place}/Accelerometer.csv" for place in places])
    assert woodlot.read(tmp_path).y.tolist() == labels
    save(tmp_path, {f"{place}/Gyroscope.csv": table(TAKES[0]) for place in places})
    for layout in (None, "{gesture}/**"):
        with pytest.raises(DataError, match="sensors of one recording") as refusal:
            woodlot.read(tmp_path, layout=layout)
    data = woodlot.read(tmp_path, layout=str(refusal.value).split("'")[1])
    assert_holds(data, TAKES)
    assert data.y.tolist() == labels


def test_a_persons_folder_of_named_recordings_is_not_taken_for_a_gesture(tmp_path):
    places = ["ann/tap", "ann/wave", "bob/tap", "bob/wave"]
    one_each(tmp_path, [f"{at} 2024-05-01 10-00-0{n}/Raw Data.csv" for n, at in enumerate(places)])
    with pytest.raises(DataError, match="could be 'ann' or 'tap'") as refusal:
        woodlot.read(tmp_path)
    data = woodlot.read(tmp_path, layout=str(refusal.value).split("'")[-2])
    assert data.y.tolist() == ["tap", "wave"] * 2
