"""Rank tables, and the reading of rows."""

import numpy as np
import pandas as pd
import pytest
from rank_tables import awkward_rows, ranks_of

from woodlot import DataError, ImageError
from woodlot.features.ranks import Ranks
from woodlot_hw.format.nodes import MISSING
from woodlot_hw.format.ranks import COLUMN_EDGES


@pytest.mark.parametrize("count", [0, 1, 2, 7, 8, 300, COLUMN_EDGES, COLUMN_EDGES + 1, 140_000])
def test_a_features_columns_add_up_to_its_rank(count):
    ranks = Ranks.from_bytes(bytes(ranks_of({1: count}, features=3)))
    rows = awkward_rows(ranks)
    codes, is_nan = ranks.encode(rows), np.isnan(rows[:, 1])
    assert (codes[is_nan] == MISSING).all()
    assert (codes[~is_nan] < MISSING).all()
    expected = np.searchsorted(ranks.singles, rows[~is_nan, 1])
    np.testing.assert_array_equal(codes[~is_nan].sum(axis=1), expected)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (np.zeros((4, 3)), "takes 2 features, but the rows have 3"),
        (np.zeros(2), r"got shape \(2,\)"),
        ([[1, 2], [3]], "same length"),
        ([["1", "a"]], "must hold numbers"),
        (np.zeros((1, 2), complex), "real numbers"),
        (pd.DataFrame({"a": [1], "b": ["x"]}), "column 'b' must hold numbers"),
        (pd.DataFrame({"a": [1], "c": [1]}), "no column named 'b'"),
        (pd.DataFrame([[1, 2, 3]], columns=list("abb")), "more than one column named 'b'"),
    ],
)
def test_rows_that_do_not_suit_are_refused(rows, message):
    with pytest.raises(DataError, match=message):
        ranks_of({0: 3}, features=2).encode(rows, names=["a", "b"])


def test_no_rows_give_no_codes():
    assert ranks_of({0: 3}, features=2).encode(np.empty((0, 2))).shape == (0, 1)


def test_nullable_columns_are_numbers_with_missing_values():
    frame = pd.DataFrame({"a": pd.array([1, None], "Int64"), "b": pd.array([None, 0], "boolean")})
    ranks = ranks_of({0: 9, 1: 9}, features=2)
    np.testing.assert_array_equal(ranks.encode(frame), ranks.encode([[1, np.nan], [np.nan, 0]]))


def test_a_section_cut_short_is_refused():
    section = bytes(ranks_of({0: 3, 1: 5}, features=2))
    for length in range(len(section)):
        with pytest.raises(ImageError, match="rank tables"):
            Ranks.from_bytes(section[:length])
