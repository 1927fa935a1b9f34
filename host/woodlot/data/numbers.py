"""Columns of numbers that pandas left as text: convert them, or name the cell at fault."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError
from .cells import NO_NUMBER, decimal_marks, is_number, plain, resembles_number, to_number
from .table import Table

_FEW_CATEGORIES = 12


class _Column(NamedTuple):
    #: For each row, its place among the distinct ``texts``.
    codes: NDArray[np.intp]
    texts: list[str]
    #: The decimal marks with which they are all numbers.
    marks: str


def with_numbers(table: Table, separator: str, decimal: str | None, kept: list[str]) -> Table:
    """Convert cells such as ``1 234,5`` or ``n/a``, except in the columns ``kept`` as text.

    ``1,234`` and ``1.234`` go by ``decimal``, or else by the mark that other numbers show.
    """
    found = {}
    for name, cells in table.columns.items():
        if cells.dtype == object and name not in kept and decimal_marks(map(plain, cells[:100])):
            codes, distinct = pd.factorize(cells)
            texts = [plain(cell) for cell in distinct]
            # With no number beside it, "None" or "?" may be a category.
            if (marks := decimal_marks(texts)) and not NO_NUMBER.issuperset(texts):
                found[name] = _Column(codes, texts, marks)
    shown = {decimal} if decimal else {each.marks for each in found.values()} - {".,"}
    columns = dict(table.columns)
    for name, column in found.items():
        if len(column.marks) == 1:
            mark = column.marks
        elif len(shown) == 1:
            (mark,) = shown
        else:
            _refuse_unclear(table, column, separator, both_shown=bool(shown))
            mark = "."
        values = [to_number(text, mark) for text in column.texts]
        columns[name] = np.array([*values, np.nan])[column.codes]
    return replace(table, columns=columns)


def _refuse_unclear(table: Table, column: _Column, separator: str, *, both_shown: bool) -> None:
    """A comma before three digits is always unclear, and a point where there is cause for doubt.

    Semicolons come from the locales that write 8192 as ``8.192``. And a program that prints three
    decimals does not print ``512`` in the same column.
    """
    some_whole = separator != "," and any(text.lstrip("+-").isdigit() for text in column.texts)
    doubts_points = both_shown or separator == ";" or some_whole
    for code, text in enumerate(column.texts):
        if "," in text or (doubts_points and "." in text):
            raise DataError(
                f"{table.where(np.argmax(column.codes == code))}: the mark in {text!r} could be "
                "for decimals or thousands; pass --decimal , or --decimal ."
            )


def refuse_spoilt_numbers(table: Table, name: str, *, categories: bool) -> None:
    """Raise if a column of text is really one of numbers, with some that cannot be read.

    With ``categories``, codes such as 1, 2 and 3+ pass, and so do numbers mixed with much text.
    """
    codes, cells = pd.factorize(table.columns[name])
    if not any(resembles_number(plain(cell)) for cell in cells[:1000]):
        return
    texts = [plain(cell) for cell in cells]
    counts = np.bincount(codes + 1)[1:] * np.array([text not in NO_NUMBER for text in texts])
    unlike = counts[[not resembles_number(text) for text in texts]].sum()
    numbers = [text for text in texts if is_number(text)]
    if categories:
        few = len(numbers) <= _FEW_CATEGORIES and all(text.isdigit() for text in numbers)
        if few or unlike > max(1, counts.sum() / 10):
            return
    elif 2 * unlike > counts.sum():
        return
    odd = [n for n, text in enumerate(texts) if counts[n] and not is_number(text)]
    cause = "is not a number"
    if not odd:
        marks = [decimal_marks([text]) for text in texts]
        rarer = min(".,", key=marks.count)
        odd = [n for n, mark in enumerate(marks) if mark == rarer]
        cause = "has another decimal mark than the rest"
    if odd:
        raise DataError(
            f"{table.where(np.argmax(codes == odd[0]))}: {str(cells[odd[0]])[:40]!r} in {name} "
            f"{cause}; correct it, or leave the column out with --ignore"
        )
