"""CSV and its relatives. Files of one dialect are parsed together, in one call of pandas."""

import csv
import re
from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import compress, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError
from ..features.spellings import MISSING
from ..names import key
from .categories import category_columns
from .dialect import Dialect, Opening, sniff
from .numbers import with_numbers
from .options import Options
from .roles import named_role
from .table import Table
from .text import is_blank, is_comment, read_text, split

_TOTAL = re.compile(r'"?(grand )?(totals?|sum)"?[,;|\t]', re.IGNORECASE)
#: What the Arduino IDE's serial monitor puts before each line, when it shows the time.
_TIME_STAMP = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} -> ?", re.MULTILINE)
#: Given to pandas as the decimal mark, this leaves every fraction as text.
_NO_MARK = "\x01"


class _Body(NamedTuple):
    """The rows of one file, each as wide as its header."""

    path: Path
    text: bytes
    lines: NDArray[np.int32]
    blanks: NDArray[np.int32]


def read_delimited(
    paths: Sequence[Path], options: Options, advance: Callable[[float], None]
) -> list[Table]:
    """One table for each dialect among the files."""
    files, opening = [], None
    for path in paths:
        try:
            opening, body = _read_body(path, options, opening)
        except csv.Error as error:
            raise DataError(f"{path} is not a table: {error}") from error
        files.append((opening.dialect, body))
        advance(1)
    # A file too short to show its decimal mark has that of its neighbours.
    marks = {dialect.separator: dialect.decimal for dialect, _ in files if dialect.decimal}
    groups: dict[Dialect, list[_Body]] = {}
    for dialect, body in files:
        decimal = dialect.decimal or marks.get(dialect.separator)
        groups.setdefault(dialect._replace(decimal=decimal), []).append(body)
    return [_parse(dialect, bodies, options) for dialect, bodies in groups.items()]


def _read_body(path: Path, options: Options, previous: Opening | None) -> tuple[Opening, _Body]:
    text = read_text(path, options.encoding)
    if " ->" in text:
        text = _TIME_STAMP.sub("", text)
    quoted = '"' in text
    lines = text.split("\n")
    # Sniffing a short file takes longer than parsing it, and most are like the one before.
    opening = previous if previous and previous.fits(lines, text) else sniff(path, lines, options)
    del text
    separator, start = opening.dialect.separator, len(opening.above)
    width = len(opening.dialect.names)
    del lines[:start]
    numbers = np.arange(start + 1, start + 1 + len(lines), dtype=np.int32)
    if quoted:
        lines, numbers = _join_quoted(path, lines, numbers, separator)
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    if quoted or separator == " ":
        widths = [len(split(line, separator)) for line in lines]
    else:
        widths = [line.count(separator) + 1 for line in lines]

    # A sketch that is reset prints its header again, which parts recordings as a blank line does.
    blank = np.array([line == opening.header or is_blank(line) for line in lines], bool)
    kept, keeps_rows = ~blank, options.blank_lines == "keep"
    # In a lone column, "#N/A" or "#1" cannot be told from a comment.
    for n in np.flatnonzero(kept & ((np.array(widths) != width) | (width == 1 and not keeps_rows))):
        if is_comment(lines[n]):
            kept[n], blank[n] = False, keeps_rows
        else:
            lines[n] = _to_width(lines[n], opening.dialect, f"{path}, line {numbers[n]}")
    if not kept.any():
        raise DataError(f"{path} has no rows of data")
    last = np.flatnonzero(kept)[-1]
    total = _TOTAL.match(lines[last])
    if total and last and not any(line.startswith(total[0]) for line in lines[:last]):
        raise DataError(f"{path}, line {numbers[last]}: a row of totals is no sample; remove it")
    if keeps_rows:
        # Spreadsheets pad the end of a table with empty rows, and no answer comes after those.
        for n in np.flatnonzero(blank[:last]):
            if widths[n] > 1 and is_blank(lines[n]):
                lines[n], kept[n], blank[n] = separator * (width - 1), True, False
    blanks = np.diff(np.cumsum(blank, dtype=np.int32)[kept], prepend=np.int32(0))
    body = "\n".join(compress(lines, kept.tolist())).encode()
    return opening, _Body(path, body, numbers[kept], blanks)


def _to_width(line: str, dialect: Dialect, where: str) -> str:
    """Drop empty cells from the end of a row, or add those of columns that have no name."""
    separator, width = dialect.separator, len(dialect.names)
    cells = split(line, separator)
    lacks_named = any(not name.startswith("Unnamed: ") for name in dialect.names[len(cells) :])
    if lacks_named or "".join(cells[width:]).strip():
        raise DataError(
            f"{where}: {line[:40]!r} has {len(cells)} value{'s' * (len(cells) != 1)}, "
            f"but the table has {width} columns"
        )
    if len(cells) > width:
        line = line.rstrip(separator + " ")
    return line + separator * (width - len(split(line, separator)))


def _join_quoted(
    path: Path, lines: list[str], numbers: NDArray[np.int32], separator: str
) -> tuple[list[str], NDArray[np.int32]]:
    """Put each row on one line, though a cell in quotes may span several."""
    # An open quote swallows the extra line, which gives it away.
    reader = csv.reader([*lines, ""], delimiter=separator, skipinitialspace=True)
    edges = [0]
    try:
        edges.extend(reader.line_num for _ in reader)
    except csv.Error:
        edges.append(-1)
    if edges[-2] != len(lines):
        raise DataError(f"{path}, line {numbers[edges[-2]]}: a quotation mark is never closed")
    rows = [" ".join(lines[a:b]) for a, b in pairwise(edges[:-1])]
    return rows, numbers[edges[:-2]]


def _parse(dialect: Dialect, bodies: list[_Body], options: Options) -> Table:
    # A gesture may be called "null", and a person "NA".
    stated = {key(options.label), key(options.person)}
    texts = category_columns(dialect.names, options, bodies[0].path)
    names = [n for n in dialect.names if named_role(n) in ("label", "person") or key(n) in stated]
    missing = dict.fromkeys(dialect.names, MISSING) | dict.fromkeys(names + texts, frozenset({""}))
    counts = [len(body.lines) for body in bodies]
    text = b"\n".join(body.text for body in bodies)
    only_points = dialect.separator == "," and b'"' not in text
    # A space before a category is part of it, unless spaces only pad the cells.
    padded = not texts or dialect.separator == " " or f'{dialect.separator} "'.encode() in text
    try:
        frame = pd.read_csv(
            BytesIO(text),
            sep=dialect.separator,
            names=dialect.names,
            decimal=dialect.decimal or ("." if only_points else _NO_MARK),
            dtype=dict.fromkeys(texts, object),
            skipinitialspace=padded,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=missing,
            low_memory=False,
        )
    except (ValueError, OverflowError) as error:
        raise DataError(f"{bodies[0].path} is not a table: {error}") from error
    table = Table(
        {str(name): column.to_numpy() for name, column in frame.items()},
        [body.path for body in bodies],
        np.repeat(np.arange(len(bodies), dtype=np.int32), counts),
        np.concatenate([body.lines for body in bodies]),
        np.concatenate([body.blanks for body in bodies]),
    )
    return with_numbers(table, dialect.separator, dialect.decimal, texts)
