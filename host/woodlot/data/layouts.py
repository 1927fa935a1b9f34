"""Read gestures and people from the names of files and folders."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..errors import DataError
from ..names import listing
from .folders import SPLIT, Source

PERSON = re.compile(r"(person|subject|subj|user|participant|[psu])[-_ ]?\d+", re.IGNORECASE)
#: The number that ends a name, with one separator: the sign in ``x-_1`` belongs to the name.
NUMBERING = re.compile(r"( - |[_ ]+|[-.])?\(?\d+\)?$")
#: Folders that say when recordings were made, not by whom.
_OCCASION = re.compile(
    r"(day|week|session|sess|run|take|trial|round|batch|set)[-_ ]?\d+|\d{4}-?\d\d-?\d\d.*"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day",
    re.IGNORECASE,
)
#: The date and time with which phone apps end the name of a recording's folder.
_MOMENT = re.compile(r"[-_ ]*\d{4}-?\d\d-?\d\d[-_ T]\d\d.*")

#: A name for each file, or None if the paths give none.
Names = list[str] | None


def names_by_path(sources: Sequence[Source], several: bool) -> tuple[Names, Names]:
    """The gesture and the person of each file, as far as the paths tell.

    ``several`` says that the files mostly hold more than one recording each.
    """
    depth = len(sources[0].folders)
    for source in sources:
        if len(source.folders) != depth:
            raise DataError(
                f"{source.path} and {sources[0].path} lie at different depths, so it is unclear "
                "which folders name gestures; move one, or pass --layout, such as '{gesture}/**'"
            )
    if not depth:
        return _by_file_name(sources, several), None
    if not several and _is_folder_per_recording(sources):
        return _by_recording_folder(sources)
    inner = [source.folders[-1] for source in sources]
    outer = [source.folders[-2] for source in sources] if depth > 1 else None
    if all(map(PERSON.fullmatch, inner)):
        if outer and len(set(outer)) > 1:
            return outer, inner
        if gestures := _by_file_name(sources, several):
            return gestures, inner
    stems = [source.path.stem for source in sources]
    shared = len(set(stems)) < len(stems) and not any(map(NUMBERING.search, stems))
    if several and all(map(PERSON.fullmatch, stems)):
        return inner, stems
    if several and shared and depth == 1:
        raise DataError(
            f"{sources[0].path}: the gesture could be {inner[0]!r} or {stems[0]!r}; "
            "pass --layout '{gesture}/{person}' or --layout '{person}/{gesture}'"
        )
    return inner, outer


def _is_folder_per_recording(sources: Sequence[Source]) -> bool:
    """Whether each recording has a folder, with the same few files in each, as phone apps save."""
    folders, stems = {s.folders for s in sources}, {s.path.stem for s in sources}
    if len(folders) < 2 or not all(folders) or len(sources) != len(folders) * len(stems):
        return False
    names = [folder[-1] for folder in folders]
    if any(map(NUMBERING.search, stems)) or any(map(PERSON.fullmatch, [*names, *stems])):
        return False
    are_serial = len(set(names)) == len(names) and all(re.search(r"\d", name) for name in names)
    return all(map(_MOMENT.search, names)) or (are_serial and len({f[:-1] for f in folders}) > 1)


def _by_recording_folder(sources: Sequence[Source]) -> tuple[Names, Names]:
    """The gesture is the folder above each recording's or, at the top, the start of its name."""
    first, depth = sources[0], len(sources[0].folders)
    titles = [NUMBERING.sub("", _MOMENT.sub("", source.folders[-1])) for source in sources]
    if depth == 1:
        return titles if all(titles) else None, None
    outer = [source.folders[-2] for source in sources]
    if crosses(titles, outer):
        above, after = "*/" * (depth - 2), first.folders[-1][len(titles[0]) :][:1]
        ending = "{number}*" if after.isdigit() else f"{after}*"
        raise DataError(
            f"{first.path}: the gesture could be {outer[0]!r} or {titles[0]!r}; pass --layout "
            f"'{above}{{gesture}}/*/{first.path.stem}' for the first, or --layout "
            f"'{above}{{person}}/{{gesture}}{ending}/{first.path.stem}'"
        )
    return outer, [source.folders[-3] for source in sources] if depth > 2 else None


def crosses(names: list[str], gestures: list[str]) -> bool:
    """Whether names could be gestures, and group the files in another way than ``gestures``."""
    distinct = set(names)
    if "" in distinct or all(map(PERSON.fullmatch, distinct)):
        return False
    pairs = len(set(zip(names, gestures, strict=True)))
    return len(distinct) > 1 and pairs > max(len(distinct), len(set(gestures)))


def chosen_files(sources: Sequence[Source], layout: str | None, notes: list[str]) -> list[Source]:
    """The files to read: all, or those of the one name with which ``layout`` ends.

    Raises if the folder of each recording holds a file for each of several sensors.
    """
    last = (layout or "*").rpartition("/")[2]
    named = [source for source in sources if last in (source.path.stem, source.path.name)]
    if 0 < len(named) < len(sources):
        notes.append(f"skipped {len(sources) - len(named):,} files that are not called {last}")
        return named
    stems = list(dict.fromkeys(source.path.stem for source in sources))
    if len(stems) > 1 and "{" not in last and _is_folder_per_recording(sources):
        depth = len(sources[0].folders)
        # At the top, the folder is named for its gesture and then the year.
        above = "*/" * (depth - 2) + "{gesture}/*" if depth > 1 else "{gesture}-{number}-*"
        raise DataError(
            f"{sources[0].path.parent} and the folders like it each hold {listing(stems)}. If "
            "those are the sensors of one recording, join them into one file, or choose one with "
            f"--layout '{above}/{stems[0]}'. If they are gestures, pass --layout '**/{{gesture}}'"
        )
    return list(sources)


def unless_occasions(people: Names, notes: list[str]) -> Names:
    """Folders that were taken for people, unless they are named like days or sessions."""
    names = list(dict.fromkeys(people or []))
    if names and all(map(_OCCASION.fullmatch, names)):
        notes.append(
            f"took {listing(names, 3)} for sessions, not people; to hold them out in turn, give "
            "their place as {person} in --layout"
        )
        return None
    return people


def _by_file_name(sources: Sequence[Source], several: bool) -> Names:
    """``wave.csv`` with many repetitions, ``wave_07.csv`` among others, or ``wave.3fa9.json``."""
    if all(source.path.suffix.lower() == ".json" for source in sources):
        if all("." in source.path.stem for source in sources):
            return [source.path.name.split(".")[0] for source in sources]
        several = True
    stems = [re.sub(r"(?i)[-_ ](train|test)(ing)?$", "", source.path.stem) for source in sources]
    bare = [NUMBERING.sub("", stem) for stem in stems]
    counts = Counter(bare)
    if all(bare) and 1 < len(counts) < len(bare):
        return bare
    return stems if several and not any(map(SPLIT.fullmatch, stems)) else None


def people_by_path(sources: Sequence[Source], files: NDArray[Any], labels: NDArray[Any]) -> Names:
    """The person of each file, given each sample's file and the label in its column.

    That is a folder or file named like ``user3``, or else a folder that holds several gestures.
    """
    found = [
        next(filter(PERSON.fullmatch, (*source.folders, source.path.stem)), "")
        for source in sources
    ]
    if all(found):
        return found
    depth = min(len(source.folders) for source in sources)
    pairs = set(zip(files.tolist(), labels.tolist(), strict=True)) if depth else set()
    for level in range(1, depth + 1):
        found = [source.folders[-level] for source in sources]
        if 1 < len(set(found)) <= len({(found[file], label) for file, label in pairs}) / 2:
            return found
    return None


def are_single_recordings(paths: Sequence[Path]) -> bool:
    """Whether files are numbered within their gestures: ``wave/3.csv``, or ``wave_3.csv``."""
    kinds = {(path.parent, NUMBERING.sub("", path.stem)) for path in paths}
    sittings = all(PERSON.fullmatch(path.stem) or "session" in path.stem for path in paths)
    numbered = all(NUMBERING.search(path.stem) for path in paths)
    return 1 < len(kinds) < len(paths) and numbered and not sittings


def names_by_pattern(sources: Sequence[Source], layout: str) -> tuple[Names, Names]:
    """The gesture and the person of each file, where the option ``layout`` puts them."""
    wildcards = {"{gesture}": "(?P<gesture>[^/]+?)", "{person}": "(?P<person>[^/]+?)"}
    wildcards |= {"**": ".*", "*": "[^/]*", "{number}": r"\d+"}
    pieces = re.split(r"(\{gesture\}|\{person\}|\{number\}|\*\*?)", layout)
    if pieces.count("{gesture}") > 1 or pieces.count("{person}") > 1 or len(pieces) > 15:
        raise DataError(f"the layout {layout!r} repeats a name, or has over 7 names and stars")
    pattern = re.compile("".join(wildcards.get(piece) or re.escape(piece) for piece in pieces))
    found = []
    for source in sources:
        name = "/".join((*source.folders, source.path.stem))
        if not (parts := pattern.fullmatch(name) or pattern.fullmatch(name + source.path.suffix)):
            raise DataError(f"{source.path}: {name!r} does not fit the layout {layout!r}")
        found.append(parts)
    gestures, people = (
        [parts[role] for parts in found] if role in pattern.groupindex else None
        for role in ("gesture", "person")
    )
    return gestures, people
