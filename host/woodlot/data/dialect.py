"""Work out, from a few of its lines, how a text file separates and names its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..errors import DataError
from ..names import numbered
from .categories import category_columns
from .cells import decimal_marks, is_number, plain, tidy
from .headers import HeaderSearch, are_units
from .options import Options
from .text import SEPARATORS, is_blank, is_comment, split

_SAMPLES = 6
_MAX_TITLE_LINES = 200
_DIGIT = re.compile(r"\d")


class Dialect(NamedTuple):
    """Files of one dialect can be parsed together."""

    separator: str
    names: tuple[str, ...]
    #: None if the lines that were looked at do not tell.
    decimal: str | None


class Opening(NamedTuple):
    """How a file begins."""

    dialect: Dialect
    #: The lines before the data, and the one of them that is the header.
    above: list[str]
    header: str | None
    #: The first line of data, less its digits and signs.
    pattern: str

    def fits(self, lines: list[str], text: str) -> bool:
        """Whether another file begins in the same way, and has no other decimal mark."""
        start = len(self.above)
        if lines[:start] != self.above or _pattern(lines, start) != self.pattern:
            return False
        marks = "." if self.dialect.separator == "," and '"' not in text else ".,"
        return not any(mark in text for mark in marks if mark != self.dialect.decimal)


def sniff(path: Path, lines: list[str], options: Options) -> Opening:
    """Find a file's dialect, and where its data starts."""
    top = list(islice((n for n, line in enumerate(lines) if not is_blank(line)), _MAX_TITLE_LINES))
    if not top:
        raise DataError(f"{path} is empty")
    sample = _sample(lines, top)
    separator = options.separator or _separator([lines[n] for n in top[:_SAMPLES]], sample)
    rows = [[plain(cell) for cell in split(line, separator)] for line in sample]
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    rows = [row for row in rows if len(row) == width]

    if options.header:
        header: int | None = options.header - 1
        if options.header > len(lines) or is_blank(lines[options.header - 1]):
            raise DataError(f"{path}, line {options.header}: there is no header here")
    else:
        header, start = HeaderSearch(path, lines, separator, rows).find(top, options.header is None)
    if header is None:
        names, heading = tuple(numbered(width)), None
        start = 0 if start == top[0] else start  # Empty rows at the top are rows too.
    else:
        names, heading = _names(split(lines[header], separator), width, separator), lines[header]
        start = header + 1
        below = next((n for n in top if n > header), None)
        if below is not None and are_units(split(lines[below], separator), rows):
            start = below + 1
    texts = category_columns(names, options, path)
    cells = (c for row in rows for name, c in zip(names, row, strict=False) if name not in texts)
    marks = decimal_marks(cell for cell in cells if not cell.isdigit() and is_number(cell))
    dialect = Dialect(separator, names, options.decimal or (marks if len(marks) == 1 else None))
    return Opening(dialect, lines[:start], heading, _pattern(lines, start))


def _pattern(lines: list[str], start: int) -> str:
    return re.sub(r"[-\d]", "", next(filter(None, islice(lines, start, None)), ""))


def _sample(lines: Sequence[str], top: list[int]) -> list[str]:
    """Some lines from late in the file, which are surely data."""
    # An odd step, since every other line may be blank.
    late = lines[len(lines) // 2 :: len(lines) // (2 * _SAMPLES) | 1]
    late = [*late, *(lines[n] for n in top[len(top) // 2 :][-2:])]
    late = [line for line in late if not is_blank(line) and not is_comment(line)]
    return [line for line in late if _DIGIT.search(line)] or late or [lines[top[0]]]


def _separator(first: list[str], sample: list[str]) -> str:
    """The one that gives lines the most equal widths, and then the most numbers."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [split(line, separator) for line in sample]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        words = [cell for cell in rows[-1] if not is_number(plain(cell))]
        has_another = re.search("[,;|]", "".join(words)) or ", " in sample[-1]
        if width == 1 or (separator == " " and has_another):
            return 0, 0
        rows += [split(line, separator) for line in first]
        return sum(len(row) == width for row in rows), width - len(words)

    present = [separator for separator in SEPARATORS if separator in "".join(sample)]
    if len(present) < 2:
        return (present or [";"])[0]
    return max(present, key=merit)


def _names(cells: list[str], width: int, separator: str) -> tuple[str, ...]:
    """Empty and repeated names are completed as pandas does, since models learn them so."""
    if cells[0].strip() == "#" and separator == " ":
        cells = cells[1:]
    cells = [cell.removeprefix("# ") for cell in cells[:1]] + cells[1:]
    if len(cells) == width - 1:
        cells = [*cells, ""]
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(cells):
        name = tidy(cell) or f"Unnamed: {place}"
        while seen[name]:
            seen[name] += 1
            name = f"{name}.{seen[name] - 1}"
        seen[name] += 1
        names.append(name)
    return tuple(names)
