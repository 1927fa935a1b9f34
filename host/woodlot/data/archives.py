"""The formats of the UEA and UCR time-series archives: .ts, and Weka's .arff."""

import re
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import DataError
from ..names import numbered
from .cells import tidy
from .table import Table
from .text import read_text

_Lines = list[tuple[int, str]]
_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.*?)'|"(.*?)"|(\S+))""", re.IGNORECASE)
_TIME_STAMPED = re.compile(r"\([^()]*,([^(),]*)\)")


def read_archive(path: Path, encoding: str) -> Table:
    """Recordings, with a ``recording`` column; or the rows of a flat .arff file."""
    lines = [(n, line.strip()) for n, line in enumerate(read_text(path, encoding).split("\n"), 1)]
    lines = [(n, line) for n, line in lines if line and line[0] not in "#%"]
    start = next((at for at, (_, line) in enumerate(lines) if line.lower() == "@data"), None)
    if start is None or start + 1 == len(lines):
        raise DataError(f"{path} has no @data line, or nothing after it")
    header, body = "\n".join(line for _, line in lines[:start]), lines[start + 1 :]
    if path.suffix.lower() == ".ts":
        labelled = re.search(r"(?im)^@(class|target)label\s+true", header) is not None
        return _recordings(
            path, [(n, _TIME_STAMPED.sub(r"\1", line)) for n, line in body], labelled
        )
    if not re.search(r"(?im)^@attribute.*\srelational$", header):
        return _rows(path, ["".join(name) for name in _ATTRIBUTE.findall(header)], body)
    # A relational row is a .ts row in other punctuation: 'channel\nchannel',label
    labelled = not header.splitlines()[-1].lower().startswith("@end")
    body = [(n, re.sub(r"""\\n|['"]\s*,""", ":", line)) for n, line in body]
    return _recordings(path, [(n, re.sub("['\"]", "", line)) for n, line in body], labelled)


def _recordings(path: Path, body: _Lines, labelled: bool) -> Table:
    recordings: list[np.ndarray] = []
    labels = []
    for number, line in body:
        channels = line.split(":")
        labels.append(tidy(channels.pop()) if labelled else "")
        values = [channel.replace("?", "nan").split(",") for channel in channels]
        if len(set(map(len, values))) != 1:
            raise DataError(f"{path}, line {number}: the channels are missing or differ in length")
        try:
            frames = np.array(values, float).T
        except ValueError as error:
            raise DataError(f"{path}, line {number}: {error}") from error
        if recordings and len(values) != recordings[0].shape[1]:
            raise DataError(
                f"{path}, line {number}: {len(values)} channels, but line {body[0][0]} "
                f"has {recordings[0].shape[1]}"
            )
        # Short recordings are padded to the longest with missing values.
        recordings.append(frames[: len(frames) - np.argmin(np.isnan(frames).all(axis=1)[::-1])])
    sizes = [len(recording) for recording in recordings]
    frames = np.concatenate(recordings)
    lines = np.repeat([number for number, _ in body], sizes)
    columns = dict(zip(numbered(frames.shape[1]), frames.T, strict=True)) | {"recording": lines}
    if labelled:
        columns["label"] = np.repeat(np.array(labels, object), sizes)
    return Table.of(path, columns, lines)


def _rows(path: Path, names: list[str], body: _Lines) -> Table:
    for number, line in body:
        if re.sub(r"'.*?'|\".*?\"", "", line).count(",") + 1 != len(names) or line[0] == "{":
            raise DataError(f"{path}, line {number}: not one value for each of the attributes")
    text = "\n".join(line for _, line in body)
    try:
        frame = pd.read_csv(
            StringIO(text),
            names=names,
            quotechar="'" if "'" in text else '"',
            skipinitialspace=True,
            keep_default_na=False,
            na_values=["?"],
            low_memory=False,
        )
    except ValueError as error:
        raise DataError(f"{path} is not an ARFF table: {error}") from error
    return Table.of(path, {name: frame[name].to_numpy() for name in names}, [n for n, _ in body])
