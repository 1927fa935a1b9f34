"""How a model's library turns its input into numbers, categories above all."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from .spellings import MISSING, Spellings, trimmed


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """The categories of one column, in the order of their codes."""

    #: None if it is not known.
    feature: int | None
    categories: list[Any]
    #: Further categories, whose names the library did not keep.
    unnamed: int = 0

    def __post_init__(self) -> None:
        """Raises ``TypeError`` for what only a damaged image would hold."""
        if not isinstance(self.feature, int | None) or not isinstance(self.unnamed, int):
            raise TypeError("a vocabulary's numbers are not integers")
        hash(tuple(self.categories))

    @property
    def needs_text(self) -> bool:
        """Whether reading a file's cells as float64 could confuse the categories."""
        return any(not isinstance(c, int | float) or abs(c) >= 2**53 for c in self.categories)


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """The ways in which libraries differ when they turn input into numbers."""

    #: What an entry that a sparse matrix leaves out stands for.
    absent: Literal["zero", "missing", "refused"] = "zero"
    #: An array of any type but float64 is rounded to float32, although the model compares in
    #: float64. With ``widens_objects``, an array of Python objects counts as float64.
    rounds_integers: bool = False
    widens_objects: bool = False
    #: The model starts with a scaler, which would do its arithmetic in float16 if given that.
    refuses_halves: bool = False
    #: An array holds the categories themselves, and a category column with no vocabulary stands for
    #: its values. Otherwise both hold codes.
    by_value: bool = True
    #: A category that is not in the vocabulary is an error rather than a missing value.
    refuses_unseen: bool = False
    #: The n-th vocabulary belongs to a frame's n-th category column, wherever that is.
    in_order: bool = False
    vocabularies: list[Vocabulary] = field(default_factory=list)

    def place_vocabularies(self, dtypes: list[Any], *, from_file: bool) -> dict[int, Vocabulary]:
        """By feature, the vocabularies of a frame with these column types."""
        features = [feature for feature, dtype in enumerate(dtypes) if dtype.kind == "O"]
        placed = {entry.feature: entry for entry in self.vocabularies if entry.feature is not None}
        all_placed = len(placed) == len(self.vocabularies)
        # A file has no types, so what the model says of its columns comes first.
        by_order = self.in_order and not (from_file and all_placed)
        if by_order and len(features) == len(self.vocabularies):
            return dict(zip(features, self.vocabularies, strict=True))
        if not all_placed:
            fix = "name them with --categories" if from_file else "give them the dtype 'category'"
            raise DataError(
                f"the model was trained with {len(self.vocabularies)} category columns, but the "
                f"rows have {len(features)}: {fix}"
            )
        return placed

    def codes(self, column: Any, vocabulary: Vocabulary, *, from_file: bool) -> NDArray[np.float64]:
        """The code of each value in a pandas column, or NaN.

        Values that the library would take must match a category exactly. Others, and those from a
        file, may be spelt a little differently.
        """
        names, is_typed = vocabulary.categories, column.dtype == "category"
        if vocabulary.unnamed and is_typed:
            own = list(column.cat.categories)
            if own[: len(names)] == names and len(own) == len(names) + vocabulary.unnamed:
                names = own
        exact = {name: code for code, name in enumerate(names)}
        is_loose = from_file or not (is_typed or self.by_value)
        spellings = Spellings(names if is_loose else [])

        def code_of(value: Any) -> float:
            matches = [exact[value]] if value in exact else spellings.find(value)
            is_gap = from_file and trimmed(str(value)) in MISSING
            if len(matches) > 1 or (self.refuses_unseen and not matches and not is_gap):
                raise DataError(
                    f"column {column.name!r} holds {value!r}, which matches "
                    f"{len(matches) or 'none'} of the model's categories"
                )
            return matches[0] if matches else np.nan

        places, values = column.factorize()
        empty = code_of("") if from_file and (places < 0).any() else np.nan
        codes = np.array([*map(code_of, values), empty])[places]
        if None in exact and column.dtype == object:
            codes[np.equal(column.to_numpy(), np.array(None))] = exact[None]
        return np.asarray(codes)
