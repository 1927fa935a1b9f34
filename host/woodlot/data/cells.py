"""What the text of a cell means: a number in some locale's spelling, a gap, or a name."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .dataset import key

#: Missing anywhere; and missing only among numbers, since elsewhere they may be categories.
MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "<NA>", "NULL", "null"})
NO_NUMBER = MISSING | {"None", "na", "?"}

_TRUTHS = {"true": "1", "false": "0"}
_NUMBER = (
    r"[-+]?(((\d+|[1-9]\d{{0,2}}([{0}' ]\d{{3}})+)([{1}]\d*)?|[{1}]\d+)(e[-+]?\d+)?|inf(inity)?)"
)
_NUMBERS = {
    ".": re.compile(_NUMBER.format(",", "."), re.IGNORECASE),
    ",": re.compile(_NUMBER.format(".", ","), re.IGNORECASE),
}
_TO_PYTHON = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_DECORATED = re.compile(r"\W{0,2}\d[\d.,]*\W{0,2}([^\W\d]{1,4}([/^]\w{1,3}){0,2})?")


def plain(cell: object) -> str:
    """A cell with its digits, signs and truth values as Python spells them."""
    text = str(cell).strip()
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    return _TRUTHS.get(text.lower(), text)


def is_number(text: str) -> bool:
    """Whether plain text is a number, with either decimal mark."""
    return bool(_NUMBERS["."].fullmatch(text) or _NUMBERS[","].fullmatch(text))


def resembles_number(text: str) -> bool:
    """Whether plain text is a number, or one with a unit or brackets, such as ``(1.5)``."""
    return is_number(text) or bool(_DECORATED.fullmatch(text))


def decimal_marks(texts: Iterable[str]) -> str:
    """The decimal marks with which all of these plain texts are numbers: ``1,234`` allows both."""
    marks = ".,"
    for text in texts:
        if text not in NO_NUMBER:
            marks = "".join(mark for mark in marks if _NUMBERS[mark].fullmatch(text))
            if not marks:
                break
    return marks


def to_number(text: str, decimal: str) -> float:
    """The value of plain text that :func:`decimal_marks` allows."""
    return np.nan if text in NO_NUMBER else float(text.translate(_TO_PYTHON[decimal]))


def tidy(cell: object) -> str:
    """A name without the spaces around it, and with accents composed as keyboards type them."""
    return unicodedata.normalize("NFC", str(cell).strip())


def categories(column: NDArray[Any]) -> NDArray[Any]:
    """A column of text as tidy strings, with NaN for the missing ones."""
    codes, cells = pd.factorize(column)
    texts = [np.nan if text in MISSING else text for text in map(tidy, cells)]
    return np.array([*texts, np.nan], object)[codes]


def identities(column: NDArray[Any], notes: list[str]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Number the labels, people or recordings of a column, with -1 for an empty cell.

    Returns each row's number and what each number stands for. Spellings that differ only in case
    or spacing are one, the commonest, except single letters: ``a`` and ``A`` are different signs.
    """
    codes, values = pd.factorize(column)
    if values.dtype.kind == "f" and np.all(np.abs(values) < 2**53) and not np.any(values % 1):
        return codes, values.astype(np.int64)
    if values.dtype.kind in "biuf":
        return codes, values
    counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
    texts = [tidy(f"{value:.17g}" if isinstance(value, float) else value) for value in values]
    numbers = np.full(len(values) + 1, -1)
    known: dict[str, tuple[int, str]] = {}
    for place in np.argsort(-counts, kind="stable"):
        if text := texts[place]:
            same = key(text) if len(text) > 1 else text
            numbers[place], usual = known.setdefault(same, (len(known), text))
            if text != usual:
                notes.append(f"took {text!r} for {usual!r}")
    return numbers[codes], np.array([usual for _, usual in known.values()], str)
