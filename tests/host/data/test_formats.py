"""Edge Impulse exports, .ts and .arff files, and NumPy's own."""

import json

import numpy as np
import pytest
from saved_files import assert_holds, lines, read_file, recording, save

import woodlot
from woodlot import DataError

TAKES = [recording(n, 8 + n) for n in range(3)]
NAMES = ["accX", "accY", "accZ"]


def impulse(values, names=NAMES):
    sensors = [{"name": name, "units": "m/s2"} for name in names]
    payload = {"interval_ms": 10, "sensors": sensors, "values": np.asarray(values).tolist()}
    return json.dumps({"protected": {"ver": "v1"}, "signature": "0", "payload": payload})


def test_an_edge_impulse_file_is_labelled_by_its_name(tmp_path):
    data = read_file(tmp_path, impulse(TAKES[0]), "circle.json.6600p2qi.ingestion-57-mxkss.json")
    assert_holds(data, TAKES[:1])
    assert (data.y.tolist(), data.channels) == (["circle"], NAMES)


def test_an_edge_impulse_export_gives_its_split_and_listed_labels(tmp_path):
    names = ["testing/a.1x.json", "training/b.2x.json", "training/c.3x.json"]
    save(tmp_path, {name: impulse(one) for name, one in zip(names, TAKES, strict=True)})
    assert woodlot.read(tmp_path).y.tolist() == ["a", "b", "c"]
    parts = [
        {"label": "up", "startIndex": 0, "endIndex": 3},
        {"label": "down", "startIndex": 4, "endIndex": 9},
    ]
    files = [
        {"path": "b.2x.json", "label": {"type": "label", "label": "wave"}},
        {"path": "c.3x.json", "label": {"type": "multi-label", "labels": parts}},
    ]
    data = woodlot.read(save(tmp_path, {"training/info.labels": json.dumps({"files": files})}))
    assert_holds(data, [*TAKES[:2], TAKES[2][:4], TAKES[2][4:]])
    assert data.y.tolist() == ["a", "wave", "up", "down"]
    assert data.split.tolist() == ["test", "train", "train", "train"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n[", "line 2: not JSON"),
        ("[1, 2]", "not an Edge Impulse recording"),
        (impulse([[1, 2]]), "row 1: 2 values for 3 sensors"),
        (impulse([[1, 2, 3], [1, None, 3]]), "row 2: accY has no value"),
    ],
)
def test_a_bad_json_file_is_refused(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        read_file(tmp_path, text, "a.json")


def series(takes, row):
    channels = [lines(one.T).split() for one in takes]
    return "".join(
        row(one, label) for one, label in zip(channels, ["Up", "Down", "Up"], strict=False)
    )


def ts(takes):
    header = "#A note\n@problemName Arms\n@classLabel true Up Down\n@data\n"
    return header + series(takes, lambda channels, label: ":".join([*channels, label]) + "\n")


def test_a_pair_of_ts_files_is_a_split_set(tmp_path):
    save(
        tmp_path, {"Arms_TEST.ts": ts(TAKES[:2]), "Arms_TRAIN.ts": ts(TAKES), "Arms_TEST.arff": ""}
    )
    data = woodlot.read(tmp_path)
    assert_holds(data, TAKES[:2] + TAKES)
    assert data.y.tolist() == ["Up", "Down", "Up", "Down", "Up"]
    assert data.split.tolist() == ["test"] * 2 + ["train"] * 3


def test_a_ts_file_may_have_time_stamps_padding_and_no_labels(tmp_path):
    text = "@timeStamps true\n@classLabel false\n@data\n(0,1.5),(1,2),(2,?):(0,3),(1,4),(2,?)\n"
    data = read_file(tmp_path, text, "a.ts")
    assert_holds(data, [[[1.5, 3], [2, 4]]])
    assert data.y is None
    with pytest.raises(DataError, match=r"a\.ts, line 5: 1 channels, but line 4 has 2"):
        read_file(tmp_path, text + "1,2\n", "a.ts")


def test_a_relational_arff_file_holds_recordings(tmp_path):
    header = "@relation a\n@attribute x relational\n@end x\n@attribute arm {Up,Down}\n@data\n"
    rows = series(TAKES, lambda channels, label: "'" + "\\n".join(channels) + f"',{label}\n")
    data = read_file(tmp_path, header + rows, "a.arff")
    assert_holds(data, TAKES)
    assert data.y.tolist() == ["Up", "Down", "Up"]


def test_a_flat_arff_file_holds_rows(tmp_path):
    header = "@attribute 'a b' real\n@ATTRIBUTE c real\n@attribute class {p,'q, r'}\n@DATA\n"
    data = read_file(tmp_path, header + "1,?,p\n% note\n3,4,'q, r'\n", "a.arff")
    np.testing.assert_array_equal(data.X, [[1, np.nan], [3, 4]])
    assert (data.channels, data.y.tolist()) == (["a b", "c"], ["p", "q, r"])


def npz(tmp_path, **arrays):
    np.savez(tmp_path / "a.npz", **arrays)
    return tmp_path / "a.npz"


def test_an_npz_file_holds_concatenated_recordings(tmp_path):
    arrays = {"X": np.concatenate(TAKES), "lengths": [8, 9, 10], "channel_names": NAMES}
    data = woodlot.read(npz(tmp_path, **arrays, y=[3, 1, 3], subject=[-1] * 3, split=[""] * 3))
    assert_holds(data, TAKES)
    assert (data.y.tolist(), data.channels) == ([3, 1, 3], NAMES)
    assert data.subjects is None
    assert data.split is None
    data = woodlot.read(npz(tmp_path, **arrays, y=[3, 1, 3], subject=[7, 7, 8]), window=9)
    assert_holds(data, [TAKES[1], TAKES[2][:9]])
    assert (data.y.tolist(), data.subjects.tolist()) == ([1, 3], [7, 8])


def test_a_matrix_is_rows_or_one_recording_as_the_caller_says(tmp_path):
    for name, one in zip(["tap/1", "tap/2", "wave/1"], TAKES, strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        np.save(tmp_path / name, one)
    np.testing.assert_array_equal(woodlot.read(tmp_path / "tap/1.npy").X, TAKES[0])
    assert_holds(woodlot.read(tmp_path / "tap/1.npy", kind="recordings"), TAKES[:1])
    assert_holds(woodlot.read(tmp_path), TAKES)
    assert woodlot.read(tmp_path).y.tolist() == ["tap", "tap", "wave"]


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"X": np.array(TAKES, object)}, "never unpickled"),
        ({"Z": TAKES[0]}, "no array X; it has Z"),
        ({"X": TAKES[0], "lengths": [3, 4]}, "add up to X's 8 rows"),
        ({"X": TAKES[0], "lengths": [8, 0]}, "recording 1 is empty"),
        ({"X": TAKES[0], "y": [1, 2]}, r"y has shape \(2,\)"),
        ({"X": np.zeros((0, 3))}, "must hold numbers"),
    ],
)
def test_an_unsuitable_npz_file_is_refused(tmp_path, arrays, cause):
    with pytest.raises(DataError, match=cause):
        woodlot.read(npz(tmp_path, **arrays))


def test_a_truncated_npz_file_is_refused(tmp_path):
    whole = npz(tmp_path, X=TAKES[0]).read_bytes()
    for size in range(0, len(whole), 23):
        with pytest.raises(DataError, match="damaged"):
            read_file(tmp_path, whole[:size], "cut.npz")
