"""Where one recording ends and the next begins: blank lines, numbering columns and clocks."""

import numpy as np
import pandas as pd
import pytest
from saved_files import assert_holds, lines, read_file, recording, repetitions, save, table

import woodlot
from woodlot import DataError

EQUAL = [recording(n, 30) for n in range(5)]
UNEQUAL = [recording(n, frames) for n, frames in enumerate([30, 36, 28, 41, 33])]


def with_blank(text, line):
    rows = text.split("\n")
    return "\n".join([*rows[: line - 1], "", *rows[line - 1 :]])


@pytest.mark.parametrize("takes", [EQUAL, UNEQUAL, EQUAL[:2]])
@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text,
        lambda text: text.replace("\n\n", "\n\n\n", 1),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n\n", "\n,,\n"),
        lambda text: text.replace("\n\n", "\nax,ay,az\n"),
        lambda text: with_blank(text, 2),
    ],
)
def test_blank_lines_part_repetitions(tmp_path, takes, respell):
    data = read_file(tmp_path, respell(repetitions(takes)), "punch.csv", kind="recordings")
    assert_holds(data, takes)
    assert data.y.tolist() == ["punch"] * len(takes)


@pytest.mark.parametrize(("takes", "line"), [(EQUAL, 3), (EQUAL, 48), (UNEQUAL, 3)])
def test_a_stray_blank_line_does_not_split_a_repetition(tmp_path, takes, line):
    data = read_file(tmp_path, with_blank(repetitions(takes), line))
    assert_holds(data, takes)
    assert (
        f"ignored 1 stray blank lines, from {tmp_path / 'data.csv'}, line {line + 1}" in data.notes
    )


@pytest.mark.parametrize(
    ("text", "line"),
    [(repetitions(UNEQUAL), 35), (repetitions(UNEQUAL), 50), (table(EQUAL[0]), 14)],
)
def test_a_blank_line_that_could_be_either_is_named(tmp_path, text, line):
    text = with_blank(text, line)
    with pytest.raises(DataError, match=f"line {line + 1}[:)].*--blank-lines"):
        read_file(tmp_path, text, kind="recordings")
    assert len(read_file(tmp_path, text, kind="recordings", blank_lines="ignore")) == 1
    assert len(read_file(tmp_path, text, blank_lines="split")) == text.strip().count("\n\n") + 1


@pytest.mark.parametrize("spoilt", [1, 4])
def test_blank_lines_in_files_of_one_recording_are_stray(tmp_path, spoilt):
    texts = [with_blank(table(one), 17 if n < spoilt else 1) for n, one in enumerate(EQUAL[:4])]
    save(tmp_path, dict(zip(["a/1.csv", "a/2.csv", "b/1.csv", "b/2.csv"], texts, strict=True)))
    assert_holds(woodlot.read(tmp_path), EQUAL[:4])


def test_the_clock_tells_a_pause_from_a_stray_blank_line(tmp_path):
    timed = [np.c_[1000 * n + np.arange(len(one)), one] for n, one in enumerate(UNEQUAL)]
    text = with_blank(repetitions(timed, "millis,ax,ay,az"), 50)
    assert_holds(read_file(tmp_path, text), UNEQUAL)


def test_a_clock_that_starts_again_begins_a_recording(tmp_path):
    timed = np.concatenate([np.c_[np.arange(len(one)) / 50, one] for one in UNEQUAL])
    assert_holds(read_file(tmp_path, table(timed, "Time (s),ax,ay,az")), UNEQUAL)


def long_table():
    keys = [(1, "tap", "ann"), (2, "tap", "ann"), (1, "None", "ann"), (1, "None", "bob")]
    return pd.concat(
        pd.DataFrame(one, columns=["ax", "ay", "az"]).assign(
            Trial=trial, gesture=gesture, subject_id=person, t=np.arange(len(one)) * 20
        )
        for one, (trial, gesture, person) in zip(UNEQUAL, keys, strict=False)
    )


@pytest.mark.parametrize(
    "write",
    [
        lambda frame: frame.to_csv(),
        lambda frame: with_blank(frame.to_csv(index=False), 15),
        lambda frame: frame.sort_values("t", kind="stable").to_csv(index=False),
        lambda frame: frame.to_csv().replace("tap", " TAP ", 1),
        lambda frame: frame.rename(columns={"Trial": "id"}).to_csv(),
        lambda frame: frame.drop(columns="Trial").to_csv(),
    ],
)
def test_a_long_table_is_gathered_by_recording_label_and_person(tmp_path, write):
    data = read_file(tmp_path, write(long_table()))
    assert_holds(data, UNEQUAL[:4])
    assert data.y.tolist() == ["tap", "tap", "None", "None"]
    assert data.subjects.tolist() == ["ann", "ann", "ann", "bob"]


def test_a_long_table_without_labels_is_not_labelled_by_its_name(tmp_path):
    data = read_file(tmp_path, long_table()[:66].drop(columns=["gesture", "subject_id"]).to_csv())
    assert_holds(data, UNEQUAL[:2])
    assert data.y is None


def test_columns_of_any_name_can_be_given_their_roles(tmp_path):
    text = long_table().set_axis(["a", "b", "c", "lauf", "geste", "wer", "zeit"], axis=1).to_csv()
    data = read_file(tmp_path, text, recording="lauf", label="Geste", person="wer", ignore="zeit")
    assert_holds(data, UNEQUAL[:4])
    assert data.subjects.tolist() == ["ann", "ann", "ann", "bob"]


def test_a_slip_in_one_rows_label_is_named(tmp_path):
    with pytest.raises(DataError, match="line 2: this row alone"):
        read_file(tmp_path, long_table().to_csv().replace("tap", "tpa", 1))


def test_unlabelled_stretches_of_a_log_are_dropped(tmp_path):
    labels = ["a", "", "A", "", "a"]
    rows = "".join(
        lines(one).replace("\n", f",{y}\n") for one, y in zip(EQUAL, labels, strict=True)
    )
    data = read_file(tmp_path, "ax,ay,az,label\n" + rows, kind="recordings")
    assert_holds(data, EQUAL[::2])
    assert data.y.tolist() == ["a", "A", "a"]


@pytest.mark.parametrize(
    "sizes",
    [
        [20, 30, 30, 30, 4],
        [9, 120, 45, 14, 60, 170],
        [22, 22, 22, 22, 12, 10, 25, 39],
        [6, 9, 170, 11, 8],
    ],
)
def test_repetitions_that_really_differ_in_length_are_kept(tmp_path, sizes):
    takes = [recording(n, size) for n, size in enumerate(sizes)]
    assert_holds(read_file(tmp_path, repetitions(takes)), takes)


@pytest.mark.parametrize(
    "movement",
    [
        lambda size: np.sin(np.linspace(0, np.pi, size)[:, None] * [1, 2, 3]),
        lambda size: np.linspace(0, size / 40, size)[:, None] * [1, 2, 3],
    ],
    ids=["back to rest", "ending anywhere"],
)
def test_a_blank_line_in_mid_movement_is_named_among_uneven_repetitions(tmp_path, movement):
    takes = [movement(size) + recording(size, size) / 50 for size in (25, 120, 45, 30, 70)]
    data = read_file(tmp_path, repetitions(takes))
    assert_holds(data, takes)
    assert f"they have 25 to 120 rows, fewest at {tmp_path / 'data.csv'}, line 2" in data.notes
    with pytest.raises(DataError, match=r"line 81: the blank line above"):
        read_file(tmp_path, with_blank(repetitions(takes), 80))


def test_a_gesture_may_be_called_null(tmp_path):
    data = read_file(tmp_path, long_table().to_csv().replace("None", "null").replace("bob", "NA"))
    assert (data.y[-1], data.subjects[-1]) == ("null", "NA")
