"""A text file, its lines, and their cells."""

import codecs
import csv
from pathlib import Path

import webencodings

from ..errors import DataError

#: In order of preference: ``1,5;2,5`` and ``1,5 2,5`` have decimal commas.
SEPARATORS = "\t;| ,"

_BLANKS = SEPARATORS + "\N{NO-BREAK SPACE}\x1a"
_COMMENTS = ("#", "//", "%", "```")


def read_text(path: Path, encoding: str) -> str:
    """The text of a file."""
    advice = "pass --encoding with the file's own, such as cp1252 or utf-16-le"
    try:
        "a".encode(encoding)  # Refuses the codecs that are not for text, such as hex.
        # A byte-order mark overrides the encoding.
        stated = webencodings.Encoding(encoding, codecs.lookup(encoding))
        text, _ = webencodings.decode(path.read_bytes(), stated, errors="strict")
    except LookupError as error:
        raise DataError(f"{encoding!r} is not an encoding") from error
    except UnicodeError as error:
        raise DataError(f"{path} is not {encoding} text; {advice}") from error
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise DataError(f"{path}, line {line}: text has no NUL characters; remove it, or {advice}")
    return str(text)


def split(line: str, separator: str) -> list[str]:
    """The cells of a line."""
    if '"' in line:
        line = line.strip(" ") if separator == " " else line
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(None if separator == " " else separator)


def is_blank(line: str) -> bool:
    """Whether a line holds nothing but separators."""
    return not line.strip(_BLANKS)


def is_comment(line: str) -> bool:
    """Whether a line starts as comments do."""
    return line.lstrip().startswith(_COMMENTS)
