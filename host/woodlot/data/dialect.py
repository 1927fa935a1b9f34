"""Work out, from a few of its lines, how a text file separates and names its columns."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..errors import DataError
from .cells import NO_NUMBER, decimal_marks, is_number, plain, tidy
from .names import numbered
from .options import Options
from .roles import named_role

#: In order of preference: ``1,5;2,5`` and ``1,5 2,5`` have decimal commas.
_SEPARATORS = "\t;| ,"
_SAMPLES = 6
_MAX_TITLE_LINES = 200
_COMMENTS = ("#", "//", "%", "```")
_UNIT = re.compile(
    r"|-+|[\[(].*[\])]|%|°.?|([mnuμk]?[sgmtv]|sec|deg|rad|dps|hz|db|lsb|h?pa|cm)([/^]\w+)*", re.I
)
_DIGIT = re.compile(r"\d")


class Dialect(NamedTuple):
    """Files of one dialect can be parsed together."""

    separator: str
    names: tuple[str, ...]
    #: None if the lines that were looked at do not tell.
    decimal: str | None


def split(line: str, separator: str) -> list[str]:
    """The cells of a line."""
    if '"' in line:
        line = line.strip(" ") if separator == " " else line
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(None if separator == " " else separator)


def is_blank(line: str) -> bool:
    """Whether a line holds nothing but separators."""
    return not line.strip(_SEPARATORS + "\N{NO-BREAK SPACE}\x1a")


def is_comment(line: str) -> bool:
    """Whether a line starts as comments do."""
    return line.lstrip().startswith(_COMMENTS)


def sniff(path: Path, lines: Sequence[str], options: Options) -> tuple[Dialect, int, str | None]:
    """A file's dialect, the index of its first line of data, and its header line if it has one."""
    top = list(islice((n for n, line in enumerate(lines) if not is_blank(line)), _MAX_TITLE_LINES))
    if not top:
        raise DataError(f"{path} is empty")
    sample = _sample(lines, top)
    separator = options.separator or _separator([lines[n] for n in top[:_SAMPLES]], sample)
    rows = [[plain(cell) for cell in split(line, separator)] for line in sample]
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    rows = [row for row in rows if len(row) == width]
    numbers = (cell for row in rows for cell in row if not cell.isdigit() and is_number(cell))
    marks = decimal_marks(numbers)
    decimal = options.decimal or (marks if len(marks) == 1 else None)

    if options.header:
        header: int | None = options.header - 1
        if options.header > len(lines) or is_blank(lines[options.header - 1]):
            raise DataError(f"{path}, line {options.header}: there is no header here")
    else:
        header, start = _Top(path, lines, separator, rows).find(top, options.header is None)
    if header is None:
        return Dialect(separator, tuple(numbered(width)), decimal), start, None
    names = _names(split(lines[header], separator), width, separator)
    start = next((n for n in top if n > header), len(lines))
    if start < len(lines) and _are_units(split(lines[start], separator), rows):
        start += 1
    return Dialect(separator, names, decimal), start, lines[header]


def _sample(lines: Sequence[str], top: list[int]) -> list[str]:
    """Some lines from late in the file, which are surely data."""
    late = lines[len(lines) // 2 :: max(1, len(lines) // (2 * _SAMPLES)) | 1]
    late = [*late, *(lines[n] for n in top[len(top) // 2 :][-2:])]
    late = [line for line in late if not is_blank(line) and not is_comment(line)]
    return [line for line in late if _DIGIT.search(line)] or late or [lines[top[0]]]


def _separator(first: list[str], sample: list[str]) -> str:
    """The one that gives lines the most equal widths, and then the most numbers."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [split(line, separator) for line in sample]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        words = [cell for cell in rows[-1] if not is_number(plain(cell))]
        if width == 1 or (separator == " " and re.search("[,;|]", "".join(words))):
            return 0, 0
        rows += [split(line, separator) for line in first]
        return sum(len(row) == width for row in rows), width - len(words)

    present = [separator for separator in _SEPARATORS if separator in "".join(sample)]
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


def _are_units(cells: list[str], rows: list[list[str]]) -> bool:
    texts = [plain(cell) for cell in cells]
    above_numbers = (
        text and not is_number(text) and is_number(below)
        for text, below in zip(texts, rows[-1], strict=False)
    )
    return any(above_numbers) and all(map(_UNIT.fullmatch, texts))


class _Top:
    """Tells the titles, the header and the data apart, by how lines compare with sampled rows."""

    def __init__(self, path: Path, lines: Sequence[str], separator: str, rows: list[list[str]]):
        self.path, self.lines, self.separator, self.rows = path, lines, separator, rows
        columns = [[c for c in column if c not in NO_NUMBER] for column in zip(*rows, strict=True)]
        self.filled = [place for place, column in enumerate(columns) if column]
        self.numeric = [
            place
            for place in self.filled
            if 2 * sum(map(is_number, columns[place])) >= len(columns[place])
        ]

    def find(self, top: list[int], named: bool) -> tuple[int | None, int]:
        """The index of the header, if any, and of the first line that is no title."""
        kinds: dict[int, str] = {}
        for n in top:
            kinds[n] = self._kind(self._cells(n))
            if kinds[n] == "data" or (kinds[n] == "names" and not self.numeric):
                break
        names = [n for n, kind in kinds.items() if kind == "names"]
        if named and names:
            return self._best(names), 0
        start = next((n for n in kinds if kinds[n] not in ("title", "narrow")), top[0])
        above = [n for n in kinds if n < start and not is_comment(self.lines[n])]
        if named and above and kinds[above[-1]] == "narrow":
            raise DataError(
                f"{self.path}, line {above[-1] + 1}: the names here do not match the "
                f"{len(self.rows[0])} values of line {start + 1}. Pass --separator if "
                f"{self.separator!r} is not the separator, or --header 0 if this is a title"
            )
        if named and kinds[start] == "doubtful":
            raise DataError(
                f"{self.path}, line {start + 1}: this could be the header or data; "
                f"pass --header {start + 1}, or --header 0 if it is data"
            )
        return None, start

    def _cells(self, n: int) -> list[str]:
        line = self.lines[n].removeprefix("# ")
        return [plain(cell) for cell in split(line, self.separator)]

    def _kind(self, cells: list[str]) -> str:
        width = len(self.rows[0])
        words = {cell for cell in cells if cell not in NO_NUMBER and not is_number(cell)}
        if len(cells) <= max(self.filled, default=0) or any(cells[width:]):
            if not words:
                return "sparse"
            alike = words == set(cells) and (len(cells) > 1 or self._could_be_decimals())
            return "narrow" if alike and self.separator != " " else "title"
        numbers = [cells[place] for place in self.numeric if is_number(cells[place])]
        misfits = [cells[place] for place in self.numeric if cells[place] in words]
        empty = sum(not cells[place] for place in self.filled[1:])
        if not numbers:
            if not self.numeric:
                return "title" if empty else "names"
            if not misfits or 2 * empty >= len(self.filled) or _are_units(cells, self.rows):
                return "names" if misfits and not empty else "title"
            return "names"
        if len(numbers) > 2 and numbers == [str(n) for n in range(len(numbers))]:
            fractions = any("." in cell for row in self.rows for cell in row)
            return "names" if fractions or not cells[0] else "doubtful"
        if not empty and any(named_role(word) == "label" for word in words):
            recurring = any(word in row for word in words for row in self.rows)
            return "data" if recurring else "names"
        if misfits:
            return "title" if empty else "doubtful"
        return "data" if 2 * len(numbers) > len(self.numeric) else "sparse"

    def _could_be_decimals(self) -> bool:
        return self.separator == "," and all(is_number(",".join(row)) for row in self.rows)

    def _best(self, candidates: list[int]) -> int:
        """Of the last adjoining lines that could be the header, the one with most names."""
        run = [n for back, n in enumerate(reversed(candidates)) if n == candidates[-1] - back][::-1]
        if len(run) > 1:
            run = [n for n in run if not is_comment(self.lines[n])] or run[-1:]
            run = run[:1] + [n for n in run[1:] if not self._is_below_header(self._cells(n))]
        variety = {n: len(set(self._cells(n)) - {""}) for n in run}
        best = [n for n in run if variety[n] == max(variety.values())]
        if len({self.lines[n] for n in best}) > 1:
            raise DataError(
                f"{self.path}, line {best[0] + 1}: this or line {best[1] + 1} could be the "
                "header; pass --header with its number"
            )
        return best[0]

    def _is_below_header(self, cells: list[str]) -> bool:
        recurring = (a and a == b for row in self.rows for a, b in zip(cells, row, strict=False))
        return _are_units(cells, self.rows) or any(recurring)
