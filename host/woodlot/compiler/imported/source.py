"""A model from any library, described in one way, still in floating point."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.nodes import MAX_OUTPUTS, MAX_TREES

from ...errors import ModelError
from ...features.conventions import Conventions
from .trees import Trees

#: By link, the margin at which a binary model changes its label.
FENCES = {"identity": 0.5, "sigmoid": 0.0, "step": 0.0}


class Residues(NamedTuple):
    """What the library's additions can still be off by, as (trees, columns of a leaf) arrays.

    Both are NaN for a tree whose leaves were not rounded.
    """

    #: The most for each tree.
    alone: NDArray[np.float64]
    #: Their sum is the most for any one row, which cannot meet every tree's worst.
    together: NDArray[np.float64]


@dataclass(frozen=True, eq=False, kw_only=True)
class Source:
    """A prediction is ``link(base + the leaves reached)``.

    A classifier with a single margin is *binary*: the link gives its second label's probability.
    """

    name: str
    trees: Trees
    #: Per margin, its value before any tree.
    base: NDArray[np.float64]
    #: A key of ``features.links.LINKS``.
    link: str
    #: None for a regressor.
    labels: NDArray[Any] | None = None
    #: A binary model exactly on the fence answers with its second label.
    tie_goes_second: bool = False
    #: Leaves are shares of a vote, and each margin is the mean over this many of them.
    voters: int | None = None
    #: The type in which the library adds up leaves and applies the link.
    sums_in: type[np.floating[Any]] = np.float64
    #: The library weights each leaf as it predicts, which rounds once more.
    weights_leaves: bool = False
    #: Set once leaves have been rounded as the library's sum rounds them.
    residues: Residues | None = None

    width: int
    names: list[str] | None
    #: The type to which the library converts a value before it compares it.
    compares_in: type[np.floating[Any]]
    refuses_missing: bool = False
    #: Per feature, the least and the greatest value that count as missing.
    missing: dict[int, tuple[float, float]] = field(default_factory=dict)
    #: Per feature, its sorted categories, where any other value counts as missing.
    known: dict[int, NDArray[np.float64]] = field(default_factory=dict)
    conventions: Conventions = field(default_factory=Conventions)
    #: Fitted scalers that rows pass through first.
    scalers: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        margins, count = self.trees.margins, len(self.base)
        if not np.isfinite(self.base).all():
            raise ModelError(f"{self.name} has a base score that is infinite or NaN")
        if margins is not None and (margins.min() < 0 or margins.max() >= count):
            raise ModelError(f"{self.name} is damaged: a tree adds to an output that it lacks")
        if self.labels is None:
            return
        if not all(isinstance(label, str | int | float) for label in self.labels.tolist()) or (
            self.labels.dtype.kind in "mM"
        ):
            raise ModelError(f"labels must be numbers, text or booleans, not {self.labels[0]!r}")

    @property
    def is_binary(self) -> bool:
        """Whether one margin decides between two labels."""
        return self.labels is not None and len(self.labels) == 2 and len(self.base) == 1


def check_size(name: str, *, trees: int, outputs: int) -> None:
    """Refuse a model past the format's limits, before any time is spent on its trees."""
    if outputs > MAX_OUTPUTS:
        raise ModelError(f"{name} has {outputs} classes or outputs; the limit is {MAX_OUTPUTS}")
    if trees > MAX_TREES:
        raise ModelError(f"{name} has {trees:,} trees; the limit is {MAX_TREES:,}")
    if not trees:
        raise ModelError(f"{name} has no trees")


def as_classifier(source: Source, labels: NDArray[Any], objective: str) -> Source:
    """A booster with labels, if its objective gives the probabilities that choose among them."""
    if len(labels) < 2:
        raise ModelError(f"{source.name} was fitted on one class only")
    classifier = replace(source, labels=labels)
    if not (source.link in FENCES if classifier.is_binary else len(labels) == len(source.base)):
        raise ModelError(f"{source.name} is a classifier, but has the objective {objective!r}")
    return classifier
