"""Edge Impulse's JSON recordings, and the ``info.labels`` lists that its exports come with."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import DataError
from .cells import tidy
from .table import Table
from .text import read_text


def read_edge_impulse(path: Path, encoding: str) -> Table:
    """One recording: a row for each of ``payload.values``, a column for each sensor."""
    document = _load(path, encoding)
    try:
        names = [sensor["name"].strip() for sensor in document["payload"]["sensors"]]
        rows = [row if isinstance(row, list) else [row] for row in document["payload"]["values"]]
    except (KeyError, TypeError, AttributeError) as error:
        raise DataError(
            f"{path} is not an Edge Impulse recording, which has payload.values and a name "
            "for each of payload.sensors"
        ) from error
    if not rows or not names or not all(names) or len(set(names)) < len(names):
        raise DataError(f"{path} has no values, or a sensor without a name of its own")
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise DataError(f"{path}, row {number}: {len(row)} values for {len(names)} sensors")
    try:
        values = np.array(rows, float).reshape(len(rows), len(names))
    except (ValueError, TypeError, OverflowError) as error:
        raise DataError(f"{path}: payload.values holds more than numbers: {error}") from error
    return Table.of(path, dict(zip(map(tidy, names), values.T, strict=True)))


def with_listed_labels(table: Table, encoding: str) -> Table:
    """Add the labels that ``info.labels`` gives, to whole files or to stretches of them."""
    listed = _listed(table.paths, encoding)
    if not listed or "label" in table.columns:
        return table
    labels = np.full(len(table), np.nan, object)
    edges = np.searchsorted(table.file, np.arange(len(table.paths) + 1))
    for path, first, end in zip(table.paths, edges, edges[1:], strict=False):
        for stretch, label in listed.get(path, []):
            labels[first:end][stretch] = label
    return replace(table, columns=table.columns | {"label": labels})


def _listed(paths: Sequence[Path], encoding: str) -> dict[Path, list[tuple[slice, str]]]:
    folders = {path.parent for path in paths}
    listed = {}
    for folder in sorted(folders | {folder.parent for folder in folders}):
        if not (index := folder / "info.labels").is_file():
            continue
        try:
            for file in _load(index, encoding)["files"]:
                whole, parts = file["label"].get("label"), file["label"].get("labels") or []
                listed[folder / file["path"]] = [(slice(None), str(whole))] * bool(whole) + [
                    (slice(int(part["startIndex"]), int(part["endIndex"]) + 1), str(part["label"]))
                    for part in parts
                ]
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise DataError(f"{index} is not an Edge Impulse list of labels: {error}") from error
    return listed if any(listed.get(path) for path in paths) else {}


def _load(path: Path, encoding: str) -> Any:
    text = read_text(path, encoding)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise DataError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise DataError(f"{path} is not JSON that can be read: {error}") from error
