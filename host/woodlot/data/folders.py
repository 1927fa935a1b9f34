"""Find the data files under a path, and the train and test folders among them."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import DataError
from ..names import listing

MAX_FILES = 200_000
MAX_BYTES = 1 << 30

DATA_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".dat", ".data", ".log"),
    *(".json", ".npy", ".npz", ".ts", ".arff"),
)
_LITTER = re.compile(
    r"[.~].*|__macosx|__pycache__|\$recycle\.bin|system volume information|thumbs\.db|desktop\.ini"
    r"|(readme|licen[cs]e)\b.*|notes\.txt|.*\.labels",
    re.IGNORECASE,
)
SPLIT = re.compile(r"(train)(ing)?|(test)(ing)?|val(id|idation)?", re.IGNORECASE)


class Source(NamedTuple):
    """A file, and the folders between it and the path that the user gave."""

    path: Path
    folders: tuple[str, ...] = ()
    split: str | None = None


def find_sources(roots: Sequence[Path], notes: list[str]) -> list[Source]:
    """The files to read, in natural order: ``rep2`` comes before ``rep10``."""
    sources: list[Source] = []
    scattered = len({root.parent for root in roots}) > 1
    for root in dict.fromkeys(roots):
        if root.is_dir():
            found = _in_folder(root, notes)
            above = (root.resolve().name,) if len(roots) > 1 else ()
            sources += [_source(path, above + folders) for path, folders in found]
        elif root.is_file():
            sources.append(_source(root, (root.resolve().parent.name,) if scattered else ()))
        else:
            raise DataError(f"{root} {'is not a file' if root.exists() else 'does not exist'}")
    sources = list({source.path: source for source in sources}.values())
    if sum(source.path.stat().st_size for source in sources) > MAX_BYTES:
        raise DataError(f"{listing(roots)} holds over {MAX_BYTES >> 20} MiB, the most that is read")
    return sources


def _in_folder(root: Path, notes: list[str]) -> list[tuple[Path, tuple[str, ...]]]:
    found: dict[Path, tuple[str, ...]] = {}
    for path, folders in _walk(root, (), frozenset()):
        found[path] = folders
        if len(found) > MAX_FILES:
            raise DataError(f"{root} holds over {MAX_FILES:,} files, the most that are read")
    usable = {path for path in found if path.suffix.lower() in DATA_SUFFIXES}
    # The time-series archives ship each set in both formats.
    usable -= {path.with_suffix(".arff") for path in usable if path.suffix == ".ts"}
    # Beside folders of recordings, a few loose files are lists and summaries.
    loose = {path for path in usable if not found[path]}
    if 2 * len(loose) < len(usable):
        usable -= loose
    if not usable:
        raise DataError(f"{root} holds no data files ({', '.join(DATA_SUFFIXES)})")
    if skipped := [path.relative_to(root) for path in found if path not in usable]:
        notes.append(f"skipped {listing(skipped, 3)}")
    return [(path, folders) for path, folders in found.items() if path in usable]


def _walk(
    folder: Path, folders: tuple[str, ...], above: frozenset[Path]
) -> Iterator[tuple[Path, tuple[str, ...]]]:
    if (real := folder.resolve()) in above:
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: _natural(entry.name)):
        if _LITTER.fullmatch(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, (*folders, entry.name), above | {real})
        elif entry.is_file():
            yield folder / entry.name, folders


def _natural(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def _source(path: Path, folders: tuple[str, ...]) -> Source:
    words = (*folders, re.split(r"[-_ ]", path.stem)[-1])
    split = next(filter(None, map(SPLIT.fullmatch, words)), None)
    folders = tuple(name for name in folders if not SPLIT.fullmatch(name))
    return Source(path, folders, split and ("test" if split[3] else "train"))
