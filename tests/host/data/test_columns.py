"""Which columns are channels or features, and finding a model's among them."""

import numpy as np
import pandas as pd
import pytest
from saved_files import assert_holds, lines, read_file, recording, table
from sklearn.datasets import load_iris

import woodlot
from woodlot import DataError

VALUES = recording(0)
MILLIS = 1433108163612 + 50 * np.arange(20) + np.arange(20) % 3
PATIENTS = """id,age,time,city,class,target
1,61.5,40,Oslo,2,yes
2,,7,New York,1,no
3,48,113,,3,no
4,52,9,None,1,yes
5,70,85,Oslo,2,no
"""


@pytest.mark.parametrize(
    "name", ["t", "tRel", "Time (s)", "timestamp_ms", "index", "Sample #", "", "Zeit"]
)
def test_a_clock_is_not_a_channel_and_the_notes_say_so(tmp_path, name):
    data = read_file(tmp_path, table(np.c_[MILLIS, VALUES], f"{name},ax,ay,az"), kind="recordings")
    assert_holds(data, [VALUES])
    assert data.notes[:2] == ["used ax, ay, az", f"left out {name or 'Unnamed: 0'}"]


def test_an_unnamed_clock_is_known_by_its_pace(tmp_path):
    assert_holds(read_file(tmp_path, lines(np.c_[MILLIS, VALUES]), kind="recordings"), [VALUES])


def test_a_finger_and_a_temperature_are_channels(tmp_path):
    data = read_file(tmp_path, table(VALUES, "thumb,index,T"), kind="recordings")
    assert data.channels == ["thumb", "index", "T"]


def test_a_plain_table_keeps_gaps_and_text(tmp_path):
    data = read_file(tmp_path, PATIENTS)
    assert data.y.tolist() == ["yes", "no", "no", "yes", "no"]
    assert data.channels == ["age", "time", "city"]
    np.testing.assert_array_equal(data.X["age"], [61.5, np.nan, 48, 52, 70])
    assert data.X["city"].fillna("-").tolist() == ["Oslo", "New York", "-", "None", "Oslo"]


def test_any_column_can_be_selected_by_its_name(tmp_path):
    data = read_file(tmp_path, PATIENTS).select(["Class", "TIME", "id"])
    assert data.X[:2].tolist() == [[2, 40, 1], [1, 7, 2]]
    assert data.channels == ["Class", "TIME", "id"]
    assert data.notes[:2] == ["used Class, TIME, id", "left out age, city"]
    assert data.select(["age", "target"]).y is None


def test_a_clock_can_be_selected_from_recordings(tmp_path):
    data = read_file(tmp_path, table(np.c_[MILLIS, VALUES], "time,ax,ay,az"))
    assert_holds(data.select(["az", "time"]), [np.c_[VALUES[:, 2], MILLIS]])


def test_selecting_names_what_is_missing_or_unclear(tmp_path):
    data = read_file(tmp_path, table(VALUES, "x,X,a_b"))
    np.testing.assert_array_equal(data.select(["X", "x"]).X, VALUES[:, [1, 0]])
    with pytest.raises(DataError, match="no column y, z; it has x, X, a_b"):
        data.select(["x", "y", "z"])
    with pytest.raises(DataError, match="2 columns that could be x_"):
        data.select(["x_"])
    with pytest.raises(DataError, match="one column a_b, but two"):
        data.select(["ab", "AB"])


def test_unnamed_columns_are_taken_in_order(tmp_path):
    data = read_file(tmp_path, lines(VALUES))
    np.testing.assert_array_equal(data.select(["a", "b", "c"]).X, VALUES)
    np.testing.assert_array_equal(
        read_file(tmp_path, lines(VALUES), columns="3,1").X, VALUES[:, ::-2]
    )
    with pytest.raises(DataError, match="3 unnamed columns, but 2"):
        data.select(["a", "b"])


def test_a_flaw_in_a_column_that_the_model_does_not_use_is_harmless(tmp_path):
    text = PATIENTS.replace("48", "4 8?")
    with pytest.raises(DataError, match=r"line 4: .* in age is not a number"):
        read_file(tmp_path, text)
    assert read_file(tmp_path, text, features=["time"]).X.ravel().tolist() == [40, 7, 113, 9, 85]


def test_categories_that_look_like_numbers_stay_text(tmp_path):
    data = read_file(tmp_path, "doors,price\n2,1.5\n4,2.5\n5+,3.5\n2,4.5\n")
    assert data.X["doors"].tolist() == ["2", "4", "5+", "2"]


@pytest.mark.parametrize("header", [True, False])
def test_a_table_sorted_by_class_is_still_rows(tmp_path, header):
    iris = load_iris()
    frame = pd.DataFrame(iris.data, columns=iris.feature_names)
    frame["class"] = iris.target_names[iris.target]
    data = read_file(tmp_path, frame.to_csv(index=False, header=header))
    np.testing.assert_array_equal(data.X, iris.data)
    assert data.y.tolist() == frame["class"].tolist()


def test_rows_are_not_taken_for_recordings_of_one_frame(tmp_path):
    with pytest.raises(DataError, match=r"single row.*--channels"):
        read_file(tmp_path, "a,b,label\n1,2,p\n3,4,q\n5,6,p\n", kind="recordings")


@pytest.mark.parametrize(
    "option", [{"kind": "row"}, {"window": 0}, {"step": 2}, {"separator": "::"}, {"label": "no"}]
)
def test_a_senseless_option_is_refused(tmp_path, option):
    with pytest.raises(DataError, match=f"{next(iter(option))}|no column no"):
        read_file(tmp_path, PATIENTS, **option)


@pytest.mark.parametrize(
    "option", [{"lable": "city"}, {"layout": 1}, {"encoding": 8}, {"ignore": 1.5}]
)
def test_a_misspelt_or_mistyped_keyword_raises_woodlots_own_error(tmp_path, option):
    with pytest.raises(woodlot.Error, match=next(iter(option))):
        read_file(tmp_path, PATIENTS, **option)


@pytest.mark.parametrize("path", [None, 3, b"a.csv", [], "", np.zeros((2, 2))])
def test_what_is_no_path_raises_woodlots_own_error(path):
    with pytest.raises(DataError, match=r"a path|no files"):
        woodlot.read(path)


@pytest.mark.parametrize("columns", ["3, 1", [3, 1], np.array(["3", "1"])])
def test_columns_are_listed_in_any_usual_way(tmp_path, columns):
    data = read_file(tmp_path, lines(VALUES), columns=columns, encoding=None)
    np.testing.assert_array_equal(data.X, VALUES[:, ::-2])


@pytest.mark.parametrize("clock", ["uptime_ms", "SampleTimeFine", "time_since_boot_us", "ticks_ms"])
def test_the_clocks_of_common_loggers_are_not_channels(tmp_path, clock):
    text = f"{clock},ax\n" + "".join(f"{900 + 10 * n},{n % 3}\n" for n in range(12))
    assert read_file(tmp_path, text, kind="recordings").channels == ["ax"]


def test_a_row_of_empty_cells_keeps_its_place_unless_the_table_has_labels(tmp_path):
    assert read_file(tmp_path, "a,b\n1,2\n,\n3,4\n,\n").lines.tolist() == [2, 3, 4]
    assert read_file(tmp_path, "a,label\n1,2\n,\n3,4\n,\n").y.tolist() == [2, 4]


def test_the_numbers_that_pandas_names_columns_with_are_no_row_above_text(tmp_path):
    assert read_file(tmp_path, "0,1\nred,0.5\nblue,0.7\n").lines.tolist() == [2, 3]


def with_column(tmp_path, name, value):
    """Read four recordings of two gestures, with a column of ``value(recording, frame)``."""
    rows = [
        f"{n},{'ab'[n % 2]},{frame * 7 % 5},{value(n, frame)}\n"
        for n in range(4)
        for frame in range(12)
    ]
    return read_file(tmp_path, f"recording,label,ax,{name}\n" + "".join(rows))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("accelerometerTimestamp_sinceReboot(s)", lambda n, frame: 40 * n + frame / 12),
        ("loggingSample(N)", lambda n, frame: 12 * n + frame),
        ("Laufzeit", lambda n, frame: 900 * n + 20 * frame + frame % 2),
        ("phoneTime", lambda n, frame: 9 * n + frame // 5),
        ("activity_code", lambda n, frame: 3 + n % 2),
    ],
)
def test_a_column_that_gives_the_label_away_is_no_channel(tmp_path, name, value):
    data = with_column(tmp_path, name, value)
    assert data.channels == ["ax"]
    assert data.notes[1].startswith("left out") and name in data.notes[1]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("position", lambda n, frame: frame**2),
        ("position", lambda n, frame: frame * (1 + 2 * (n % 2))),
        ("time_of_flight", lambda n, frame: abs(frame - 6)),
        ("grip", lambda n, frame: n // 2),
    ],
)
def test_a_measurement_that_only_rises_or_rests_is_a_channel(tmp_path, name, value):
    assert with_column(tmp_path, name, value).channels == ["ax", name]
