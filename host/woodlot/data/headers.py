"""Tell a file's titles, header and data apart, by comparing its first lines with later rows."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path

from ..errors import DataError
from .cells import NO_NUMBER, is_number, plain
from .roles import named_role
from .text import is_comment, split

_UNIT = re.compile(
    r"|-+|[\[(].*[\])]|%|°.?|([mnuμk]?[sgmtv]|sec|deg|rad|dps|hz|db|lsb|h?pa|cm)([/^]\w+)*", re.I
)


class _Line(Enum):
    TITLE = auto()
    NAMES = auto()
    #: Words alone, but fewer or more than a row has values.
    MISFIT = auto()
    #: Words in some columns of numbers, and numbers in others.
    DOUBTFUL = auto()
    #: Data, unless a header follows.
    SPARSE = auto()
    DATA = auto()


def are_units(cells: list[str], rows: list[list[str]]) -> bool:
    """Whether a line gives the units of the numbers in ``rows``."""
    texts = [plain(cell) for cell in cells]
    above_numbers = (
        text and not is_number(text) and is_number(below)
        for text, below in zip(texts, rows[-1], strict=False)
    )
    return all(map(_UNIT.fullmatch, texts)) and any(above_numbers)


class HeaderSearch:
    """Looks through ``lines``, given the cells of some ``rows`` that are surely data."""

    def __init__(self, path: Path, lines: Sequence[str], separator: str, rows: list[list[str]]):
        self.path, self.lines, self.separator, self.rows = path, lines, separator, rows
        columns = [[c for c in column if c not in NO_NUMBER] for column in zip(*rows, strict=True)]
        self.filled = [place for place, column in enumerate(columns) if column]
        self.numeric = [
            place
            for place in self.filled
            if 2 * sum(map(is_number, columns[place])) >= len(columns[place])
        ]

    def find(self, top: list[int], may_have_header: bool) -> tuple[int | None, int]:
        """Among the lines ``top``: the header or, if there is none, where the data starts."""
        kinds: dict[int, _Line] = {}
        for n in top:
            kinds[n] = self._kind(self._cells(n))
            # In a table of words alone, every row looks like names.
            if kinds[n] is _Line.DATA or (kinds[n] is _Line.NAMES and not self.numeric):
                break
        start = next((n for n in kinds if kinds[n] not in (_Line.TITLE, _Line.MISFIT)), top[0])
        if not may_have_header:
            return None, start
        if candidates := [n for n in kinds if kinds[n] is _Line.NAMES]:
            return self._best(candidates), 0
        above = [n for n in kinds if n < start and not is_comment(self.lines[n])]
        if above and kinds[above[-1]] is _Line.MISFIT:
            raise DataError(
                f"{self.path}, line {above[-1] + 1}: the names here do not match the "
                f"{len(self.rows[0])} values of line {start + 1}. Pass --separator if "
                f"{self.separator!r} is not the separator, or --header 0 if this is a title"
            )
        if kinds[start] is _Line.DOUBTFUL:
            raise DataError(
                f"{self.path}, line {start + 1}: this could be the header or data; "
                f"pass --header {start + 1}, or --header 0 if it is data"
            )
        return None, start

    def _cells(self, n: int) -> list[str]:
        line = self.lines[n].removeprefix("# ")
        return [plain(cell) for cell in split(line, self.separator)]

    def _kind(self, cells: list[str]) -> _Line:
        words = {cell for cell in cells if cell not in NO_NUMBER and not is_number(cell)}
        if len(cells) <= max(self.filled, default=0) or any(cells[len(self.rows[0]) :]):
            return self._kind_of_another_width(cells, words)
        numbers = [cells[place] for place in self.numeric if is_number(cells[place])]
        word_for_number = any(cells[place] in words for place in self.numeric)
        gaps = sum(not cells[place] for place in self.filled[1:])
        if not numbers:
            if not gaps:
                return _Line.NAMES if word_for_number or not self.numeric else _Line.TITLE
            # A header may leave a few columns unnamed; a title leaves most.
            few_gaps = word_for_number and 2 * gaps < len(self.filled)
            return _Line.NAMES if few_gaps and not are_units(cells, self.rows) else _Line.TITLE
        # pandas names columns 0, 1, 2, ... when it is given no names.
        texts = [place for place in self.filled if place not in self.numeric]
        above_words = any(not any(is_number(row[place]) for row in self.rows) for place in texts)
        if above_words and len(cells) > 1 and cells == [str(n) for n in range(len(cells))]:
            return _Line.NAMES
        if len(numbers) > 2 and numbers == [str(n) for n in range(len(numbers))]:
            has_fractions = any("." in cell for row in self.rows for cell in row)
            return _Line.NAMES if has_fractions or not cells[0] else _Line.DOUBTFUL
        if not gaps and any(named_role(word) == "label" for word in words):
            recurs = any(word in row for word in words for row in self.rows)
            return _Line.DATA if recurs else _Line.NAMES
        if word_for_number:
            return _Line.TITLE if gaps else _Line.DOUBTFUL
        return _Line.DATA if 2 * len(numbers) > len(self.numeric) else _Line.SPARSE

    def _kind_of_another_width(self, cells: list[str], words: set[str]) -> _Line:
        if not words:
            return _Line.SPARSE
        if self.separator == " " or words != set(cells):
            return _Line.TITLE
        # A lone word above "1,5" may name one column with decimal commas.
        is_one_column = self.separator == "," and all(is_number(",".join(r)) for r in self.rows)
        return _Line.MISFIT if len(cells) > 1 or is_one_column else _Line.TITLE

    def _best(self, candidates: list[int]) -> int:
        """Of the last adjoining lines that could be the header, the one with most names."""
        run = candidates[-1:]
        while run[0] - 1 in candidates:
            run.insert(0, run[0] - 1)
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
        return are_units(cells, self.rows) or any(recurring)
