"""However a table is spelt, it reads as the clean one does, or the message says why not."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saved_files import assert_holds, lines, read_file, recording, table

from woodlot import DataError

VALUES = recording(0)
CLEAN = table(VALUES)
BODY = lines(VALUES)
SPELLINGS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas between spaces": CLEAN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": pd.DataFrame(VALUES, columns=["ax", "ay", "az"]).to_csv(decimal=","),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "capitals": table(VALUES, " AX , A_Y ,a z"),
    "other order": table(VALUES[:, ::-1], "az,ay,ax"),
    "title": "Wrist test, left hand\n\n" + CLEAN,
    "title as wide as the table": "Wrist test,,\n,,\n" + CLEAN,
    "settings": "Rate,100\nDevice,Nano 33\n# calibrated\n" + CLEAN,
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names": "wrist,wrist,wrist\n" + CLEAN,
    "units": "ax,ay,az\nm/s2,g,[mg]\n" + BODY,
    "numpy's header": "# ax ay az\n" + lines(VALUES, " "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "ax,ay,az\n" + BODY.replace("\n", ",\n"),
    "blank rows": "\nax,ay,az\n\n" + BODY.replace("\n", "\n , ,\n", 1) + "\n,,\n",
    "the serial monitor's times": "".join(f"09:41:07.250 -> {row}\n" for row in CLEAN.split()),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_result(tmp_path, spelling):
    data = read_file(tmp_path, SPELLINGS[spelling], kind="recordings")
    assert data.width == 3
    assert_holds(data.select(["ax", "ay", "az"]), [VALUES])


@pytest.mark.parametrize("top", ["", "Sample rate = 119 Hz\n", "0,1,2\n"])
def test_a_file_without_names_keeps_its_first_row(tmp_path, top):
    np.testing.assert_array_equal(read_file(tmp_path, top + BODY).X, VALUES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\n1.234,5;2\n7;0,25\n", [[1234.5, 2], [7, 0.25]]),
        ('a,b\n"1,234.5",2\n"7,000",0.25\n', [[1234.5, 2], [7000, 0.25]]),
        ("a;b\n1 234,5;1,250\n7;3,500\n", [[1234.5, 1.25], [7, 3.5]]),
        ("a\tb\n8.192\t1.250\n9.500\t3.125\n", [[8.192, 1.25], [9.5, 3.125]]),
        ("a,b\nTRUE,n/a\nfalse,?\n1,2\n", [[1, np.nan], [0, np.nan], [1, 2]]),
    ],
)
def test_numbers_are_read_in_their_own_locale(tmp_path, text, expected):
    np.testing.assert_array_equal(read_file(tmp_path, text).X, expected)


@pytest.mark.parametrize("separator", "\t;|,")
def test_one_decimal_comma_anywhere_makes_points_the_marks_of_thousands(tmp_path, separator):
    text = lines([["a", "b"], ["8.192", '"0,5"'], *[["9.000", "7"]] * 40], separator)
    assert read_file(tmp_path, text).X[:2].tolist() == [[8192, 0.5], [9000, 7]]


@pytest.mark.parametrize("cell", ["Accel: 0.25", "x=3", "0x1F"])
def test_a_channel_of_numbers_in_disguise_is_not_left_out_as_text(tmp_path, cell):
    text = "".join(f"{cell},{row}\n" for row in BODY.split())
    with pytest.raises(DataError, match=f"line 1: '{cell}' in column 1 is not a number"):
        read_file(tmp_path, text, kind="recordings")


@pytest.mark.parametrize(
    ("text", "message", "option", "expected"),
    [
        ("a;b\n1,234;2\n5;6\n", r"line 2: .*'1,234'.*--decimal", {"decimal": ","}, [1.234, 2]),
        ("a;b\n1,234;2\n5;6\n", r"line 2: .*'1,234'.*--decimal", {"decimal": "."}, [1234, 2]),
        ("a;b\n8.192;2\n5;6\n", r"line 2: .*'8.192'.*--decimal", {"decimal": ","}, [8192, 2]),
        ("a\tb\n8.192\t2\n5\t6\n", r"line 2: .*'8.192'.*--decimal", {"decimal": ","}, [8192, 2]),
        ("a\n1,5\n2,25\n", r"line 1: .*--separator", {"separator": ";"}, [1.5]),
        ("age,2019\n1,2\n3,4\n", r"line 1: .*--header 1", {"header": 1}, [1, 2]),
        ("Wrist,left\na,b\n1,2\n3,4\n", r"line 1: .*--header", {"header": 2}, [1, 2]),
        ("0,1,2\n5,6,7\n8,9,1\n", r"line 1: .*--header", {"header": 0}, [0, 1, 2]),
        ("é,b\n1,2\n".encode("cp1252"), "--encoding", {"encoding": "cp1252"}, [1, 2]),
        ("a,b\n1,2\n".encode("utf-16-le"), "--encoding", {"encoding": "utf-16-le"}, [1, 2]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(
    tmp_path, text, message, option, expected
):
    with pytest.raises(DataError, match=f"data.csv.*{message}"):
        read_file(tmp_path, text)
    assert read_file(tmp_path, text, **option).X[0].tolist() == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2", "has 2 values, but the table has 3"),
        ("1,2,3,4", "has 4 values"),
        ("1,2x?,3", "'2x\\?' in ay is not a number"),
        ("1,#DIV/0!,3", "in ay is not a number"),
        ("1,,3", "ay has no value"),
        ("1,inf,3", "ay is infinite"),
        ('1,"2,3', "never closed"),
        ("1,2\0,3", "NUL"),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, row, cause):
    with pytest.raises(DataError, match=f"data.csv, line 24: .*{cause}"):
        read_file(tmp_path, f"Title\n\n{CLEAN}{row}\n{BODY}", kind="recordings")


def test_a_row_of_totals_is_not_a_sample(tmp_path):
    with pytest.raises(DataError, match="line 4: a row of totals"):
        read_file(tmp_path, "city,a\nOslo,1\nLima,2\nTotal,3\n")
    assert len(read_file(tmp_path, "label,a\nsum,1\nproduct,2\nsum,3\n")) == 3


def test_lines_are_counted_through_a_cell_that_spans_several(tmp_path):
    with pytest.raises(DataError, match="line 5: "):
        read_file(tmp_path, 'a,b,note\n1,2,"one\n\ntwo"\n3,4\n5,6,x\n7,8,y\n')


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), ("ax,ay\n", "no rows")])
def test_a_file_without_data_is_refused(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        read_file(tmp_path, text)


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}, {"na_rep": "NA"}])
def test_every_float64_comes_back_exactly(tmp_path, style):
    values = np.random.default_rng(1).integers(0, 2**64, (500, 4), np.uint64).view(float)
    values[:4, 0] = 5e-324, 1.7976931348623157e308, np.nan, 0.1 + 0.2
    text = pd.DataFrame(values, columns=list("abcd")).to_csv(index=False, **style)
    np.testing.assert_array_equal(read_file(tmp_path, text).X, values)


PIECES = [
    *',,,;\t "\n\n\n.-#',
    "1",
    "2",
    "0.5",
    "1,000",
    "NaN",
    "ax",
    "label",
    "time",
    "frame",
    "id",
]


@settings(max_examples=300)
@given(
    pieces=st.lists(st.sampled_from(PIECES), max_size=30),
    kind=st.sampled_from([None, "rows", "recordings"]),
)
def test_any_text_gives_samples_or_a_message(tmp_path_factory, pieces, kind):
    try:
        data = read_file(tmp_path_factory.getbasetemp(), "".join(pieces), kind=kind)
    except DataError as error:
        assert "data.csv" in str(error)
    else:
        assert len(data) > 0
        assert data.kind == (kind or data.kind)


def test_a_space_after_a_comma_is_no_separator(tmp_path):
    assert read_file(tmp_path, "w, x\n1, 0.5\n, 0.25\n2, 1.5\n3, 2.5\n").channels == ["w", "x"]
    assert read_file(tmp_path, 'x, c\n1, NA\n2, "EU"\n').channels == ["x", "c"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_byte_order_mark_settles_the_encoding(tmp_path, encoding):
    data = read_file(tmp_path, "\ufeffé\tb\r\n1\t2\r\n".encode(encoding))
    assert (data.channels, data.X.tolist()) == (["é", "b"], [[1, 2]])
