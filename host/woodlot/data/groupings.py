"""Judge from the recordings themselves which part of their paths names the gestures.

``ann/wave/1.csv`` and ``wave/ann/1.csv`` have the same form. But two gestures usually differ more
than two people who make the same one.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from .folders import Source
from .layouts import NUMBERING, crosses

_MOST_RECORDINGS = 2000
_SHAPE_PARTS = 6


class _Rival(NamedTuple):
    """Another part of the paths that could name the gestures, and the layout that says so."""

    names: list[str]
    layout: str
    #: Whether the paths alone make it as likely as the folder.
    is_even: bool = False


def refuse_rival_gestures(
    sources: Sequence[Source], gestures: list[str], recordings: Any, files: NDArray[Any]
) -> None:
    """Raise if the innermost folders were taken for ``gestures``, but other names may be those.

    ``files`` gives each recording's place in ``sources``.
    """
    if gestures != [source.folders[-1] if source.folders else None for source in sources]:
        return
    rivals = [rival for rival in _rivals(sources) if crosses(rival.names, gestures)]
    if not rivals:
        return
    some = np.random.default_rng(0).permutation(len(files))[:_MOST_RECORDINGS]
    shapes = np.array([_shape(np.asarray(recordings[n])) for n in some])
    # Ranks put every value on one scale, and a wild one counts for little.
    ranks = np.column_stack([np.searchsorted(np.sort(column), column) for column in shapes.T])
    ranks = (ranks - ranks.mean(axis=0)) / np.maximum(ranks.std(axis=0), 1)

    def merit(names: list[str]) -> float:
        return _explained(ranks, np.array(names)[files[some]])

    def is_clearly_better(one: list[str], other: list[str]) -> bool:
        # The fewer the recordings, the more of a lead may be luck.
        return merit(one) > 1.25 * max(merit(other), 0) + 0.01 + 1 / len(some)

    depth = len(sources[0].folders)
    layout = "*/" * (depth - 2) + "{person}/" * (depth > 1) + "{gesture}/*"
    for rival in sorted(rivals, key=lambda rival: -merit(rival.names)):
        stays_open = rival.is_even and not is_clearly_better(gestures, rival.names)
        if stays_open or is_clearly_better(rival.names, gestures):
            raise DataError(
                f"{sources[0].path}: the gesture could be {gestures[0]!r} or {rival.names[0]!r}; "
                f"pass --layout {layout!r} for the first, or --layout {rival.layout!r}"
            )


def _rivals(sources: Sequence[Source]) -> Iterator[_Rival]:
    """The folders one level up; the files' names less their numbers; and their first words."""
    depth = len(sources[0].folders)
    if depth > 1:
        outer = [source.folders[-2] for source in sources]
        yield _Rival(outer, "*/" * (depth - 2) + "{gesture}/{person}/*")
    stems = [source.path.stem for source in sources]
    bare = [NUMBERING.sub("", stem) for stem in stems]
    for names in bare, [re.split("[-_ .]", name)[0] for name in bare]:
        after = stems[0][len(names[0]) :][:1]
        ending = "{number}" if after.isdigit() else after and f"{after}*"
        are_words = all(len(name) > 1 and not re.search(r"\d", name) for name in names)
        layout = "{person}/" + "*/" * (depth - 1) + "{gesture}" + ending
        yield _Rival(names, layout, is_even=depth == 1 and are_words)


def _shape(recording: NDArray[Any]) -> NDArray[Any]:
    """Each channel's level, its share of the movement, and how it rises and falls."""
    level, spread = recording.mean(axis=0), recording.std(axis=0)
    moves = (recording - level) / np.where(spread > 0, spread, 1) / len(recording)
    parts = [part.sum(axis=0) for part in np.array_split(moves, _SHAPE_PARTS)]
    return np.concatenate([level, spread / (spread.sum() or 1), *parts])


def _explained(values: NDArray[Any], names: NDArray[Any]) -> float:
    """The share of the variance of centred values that lies between the groups, beyond chance."""
    _, groups, sizes = np.unique(names, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), values.shape[1]))
    np.add.at(sums, groups, values)
    between = (sums**2 / sizes[:, None]).sum() / max((values**2).sum(), 1)
    chance = (len(sizes) - 1) / (len(values) - 1)
    return float(between - chance)
