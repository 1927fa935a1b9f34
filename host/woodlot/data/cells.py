"""What the text of a cell means: a number in some locale's spelling, a gap, or a name."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..features.spellings import MISSING
from ..names import label_key

#: Missing among numbers. In a column of text, the last three may be categories.
NO_NUMBER = MISSING | {"None", "na", "?"}

_TRUTHS = {"true": "1", "false": "0"}
_WHOLE = r"(\d+|[1-9]\d{0,2}([GROUP' ]\d{3})+)"
_NUMBER = rf"[-+]?(({_WHOLE}([POINT]\d*)?|[POINT]\d+)(e[-+]?\d+)?|inf(inity)?)"
#: By the decimal mark. The other mark, an apostrophe or a space may group the thousands.
_NUMBERS = {
    point: re.compile(_NUMBER.replace("POINT", point).replace("GROUP", group), re.IGNORECASE)
    for point, group in ((".", ","), (",", "."))
}
_TO_PYTHON = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_DECORATED = re.compile(
    r"""
    ([^\W\d]\w*\ ?[:=]\ ?)?              # a name
    \W{0,2} \d[\d.,]* \W{0,2}            # digits among signs or brackets
    ([^\W\d]{1,4}([/^]\w{1,3}){0,2})?    # a unit
    | 0x[\da-fA-F]+
    """,
    re.VERBOSE,
)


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
    """Whether plain text is a number, or holds one as ``(1.5)``, ``2 kg`` and ``x:3`` do."""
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
    or spacing are one, the commonest.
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
            numbers[place], usual = known.setdefault(label_key(text), (len(known), text))
            if text != usual:
                notes.append(f"took {text!r} for {usual!r}")
    return numbers[codes], np.array([usual for _, usual in known.values()], str)
