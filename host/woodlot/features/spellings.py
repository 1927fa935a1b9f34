"""Find the category that a cell of a file stands for, however the file spells it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..errors import DataError

#: What programs write for a missing value.
MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "<NA>", "NULL", "null"})
#: A whole number with marks between its thousands. A single mark might be a decimal one.
_GROUPED = re.compile(r"\d{1,3}([,.' ]\d{3}){2,}")


class Spellings:
    """A model's categories, by the ways in which a file may write them."""

    def __init__(self, categories: Sequence[Any]) -> None:
        self._categories = categories
        self._exact = {name: code for code, name in enumerate(categories)}
        self._trimmed: dict[str, list[int]] = defaultdict(list)
        self._loose: dict[Any, list[int]] = defaultdict(list)
        for code, name in enumerate(categories):
            if isinstance(name, str | None):
                self._trimmed[trimmed(name or "")].append(code)
            for meaning in {_meaning(name), _meaning(_as_float32_prints(name))}:
                self._loose[meaning].append(code)

    def find(self, cell: Any) -> list[int]:
        """The codes of the categories that a cell matches best: none, one, or several alike.

        The exact text comes first, then that with other spacing. Failing both, a word such as
        ``NA`` is a gap, and any other may differ in case or in how a number is written.
        """
        if cell in self._exact:
            return [self._exact[cell]]
        if not isinstance(cell, str):
            return self._loose.get(_meaning(cell), [])
        text = trimmed(cell)
        if text in self._trimmed or text in MISSING:
            return self._trimmed.get(text, [])
        if _GROUPED.fullmatch(text):
            text = re.sub(r"\D", "", text)
        codes = self._loose.get(_meaning(text), [])
        # Long whole numbers that round to the same float are still told apart by their digits.
        whole = _whole(text)
        return [c for c in codes if whole is None or _whole(self._categories[c]) in (None, whole)]


def review(column: Any, categories: Sequence[Any]) -> list[str]:
    """Notes on the cells of a file's column that are not the model's categories as it spells them.

    Raises if the file has both a category and a near miss, which may then well be another one.
    """
    spellings, cells = Spellings(categories), column.dropna().unique().tolist()
    texts = {trimmed(str(cell)) for cell in cells}
    unseen, respelt = [], []
    for cell in cells:
        codes, text = spellings.find(cell), trimmed(str(cell))
        name = categories[codes[0]] if len(codes) == 1 else None
        if not codes and text not in MISSING:
            unseen.append(cell)
        elif isinstance(name, str) and trimmed(name) != text:
            if trimmed(name) in texts:
                raise DataError(
                    f"column {column.name!r} holds both {name!r} and {cell!r}, and the model knows "
                    "only the first; spell them alike, or empty the cells of a new category"
                )
            respelt.append(f"{cell!r} for {name!r}")
    notes = [f"took {', '.join(respelt[:3])} in {column.name}"] if respelt else []
    if unseen:
        some = ", ".join(map(repr, unseen[:3]))
        more = f" and {len(unseen) - 3:,} more" if len(unseen) > 3 else ""
        notes.append(f"{column.name} has categories new to the model: {some}{more}")
    return notes


def trimmed(text: str) -> str:
    """Text with its spacing and accents in their usual form."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _meaning(value: Any) -> Any:
    """What is left of a category after a spreadsheet has had its way with it."""
    text = trimmed(unicodedata.normalize("NFKC", str(value))).casefold()
    with suppress(ValueError):
        return float(text)
    return {"true": 1.0, "false": 0.0}.get(text, text)


def _whole(value: Any) -> int | None:
    with suppress(ValueError):
        return int(str(value))
    return None


def _as_float32_prints(value: Any) -> Any:
    """A float32 category is stored as 0.10000000149, but written to a file as 0.1."""
    if isinstance(value, float) and abs(value) < 2**24 and float(np.float32(value)) == value:
        return str(np.float32(value))
    return value
