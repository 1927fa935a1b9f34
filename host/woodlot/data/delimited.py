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
from .cells import MISSING
from .dialect import Dialect, is_blank, is_comment, sniff, split
from .names import key
from .numbers import with_numbers
from .options import Options
from .roles import named_role
from .table import Table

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


def read_text(path: Path, encoding: str) -> str:
    """The text of a file."""
    advice = "pass --encoding with the file's own, such as cp1252 or utf-16"
    try:
        text = path.read_text(encoding=encoding)
    except LookupError as error:
        raise DataError(f"{encoding!r} is not an encoding") from error
    except UnicodeError as error:
        raise DataError(f"{path} is not {encoding.removesuffix('-sig')} text; {advice}") from error
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise DataError(f"{path}, line {line}: text has no NUL characters; remove it, or {advice}")
    return text


def read_delimited(
    paths: Sequence[Path], options: Options, advance: Callable[[float], None]
) -> list[Table]:
    """One table for each dialect among the files."""
    files = []
    for path in paths:
        try:
            files.append(_read_body(path, options))
        except csv.Error as error:
            raise DataError(f"{path} is not a table: {error}") from error
        advance(1)
    # A file too short to show its decimal mark has that of its neighbours.
    marks = {dialect.separator: dialect.decimal for dialect, _ in files if dialect.decimal}
    groups: dict[Dialect, list[_Body]] = {}
    for dialect, body in files:
        decimal = dialect.decimal or marks.get(dialect.separator)
        groups.setdefault(dialect._replace(decimal=decimal), []).append(body)
    return [_parse(dialect, bodies, options) for dialect, bodies in groups.items()]


def _read_body(path: Path, options: Options) -> tuple[Dialect, _Body]:
    text = read_text(path, options.encoding)
    if " ->" in text:
        text = _TIME_STAMP.sub("", text)
    quoted = '"' in text
    lines = text.split("\n")
    del text
    dialect, start, header = sniff(path, lines, options)
    separator, width = dialect.separator, len(dialect.names)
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
    blank = np.array([line == header or is_blank(line) for line in lines], bool)
    kept = ~blank
    for n in np.flatnonzero(kept & ((np.array(widths) != width) | (width == 1))):
        cells = split(lines[n], separator)
        if is_comment(lines[n]):
            kept[n] = False
        elif "".join(cells[width:]).strip() or not all(
            name.startswith("Unnamed: ") for name in dialect.names[len(cells) :]
        ):
            raise DataError(
                f"{path}, line {numbers[n]}: {lines[n][:40]!r} has {len(cells)} "
                f"value{'s' * (len(cells) != 1)}, but the table has {width} columns"
            )
        else:
            lines[n] = lines[n].rstrip(separator + " ") if len(cells) > width else lines[n]
            lines[n] += separator * (width - len(split(lines[n], separator)))
    if not kept.any():
        raise DataError(f"{path} has no rows of data")
    last = np.flatnonzero(kept)[-1]
    total = _TOTAL.match(lines[last])
    if total and last and not any(line.startswith(total[0]) for line in lines[:last]):
        raise DataError(f"{path}, line {numbers[last]}: a row of totals is no sample; remove it")
    blanks = np.diff(np.cumsum(blank, dtype=np.int32)[kept], prepend=np.int32(0))
    body = "\n".join(compress(lines, kept.tolist())).encode()
    return dialect, _Body(path, body, numbers[kept], blanks)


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
    missing = {
        name: [""] if named_role(name) in ("label", "person") or key(name) in stated else MISSING
        for name in dialect.names
    }
    counts = [len(body.lines) for body in bodies]
    text = b"\n".join(body.text for body in bodies)
    only_points = dialect.separator == "," and b'"' not in text
    try:
        frame = pd.read_csv(
            BytesIO(text),
            sep=dialect.separator,
            names=dialect.names,
            decimal=dialect.decimal or ("." if only_points else _NO_MARK),
            skipinitialspace=True,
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
    return with_numbers(table, dialect.separator, dialect.decimal)
