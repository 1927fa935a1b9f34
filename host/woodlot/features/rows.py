"""Read arrays, data frames and sparse matrices as the library that trained a model reads them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """The categories of one column, in the order of their codes."""

    #: None where the library only knows that this is the n-th category column of a data frame.
    feature: int | None
    categories: list[Any]
    #: Further categories, whose names the library did not keep.
    unnamed: int = 0


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """The ways in which libraries differ when they turn input into numbers."""

    #: What an entry that a sparse matrix leaves out stands for.
    absent: Literal["zero", "missing", "refused"] = "zero"
    #: An array of integers is rounded to float32, although the model compares in float64.
    rounds_integers: bool = False
    #: The model starts with a scaler, which would do its arithmetic in float16 if given that.
    refuses_halves: bool = False
    #: An array holds the categories themselves, and a category column with no vocabulary stands for
    #: its values. Otherwise both hold codes.
    by_value: bool = True
    #: A category that is not in the vocabulary is an error rather than a missing value.
    refuses_unseen: bool = False
    vocabularies: list[Vocabulary] = field(default_factory=list)


def as_floats(
    X: Any, conventions: Conventions, *, width: int, names: Sequence[str] | None, single: bool
) -> NDArray[np.floating[Any]]:
    """A (rows, width) array of float32 or, unless ``single``, of float64."""
    if hasattr(X, "columns"):
        return _from_frame(_select(X, width, names), conventions, single)
    if hasattr(X, "tocsr"):
        X = _densify(X, conventions)
    try:
        rows = np.asarray(X)
    except ValueError as error:
        raise DataError("the rows are not all of the same length") from error
    if rows.ndim != 2:
        raise DataError(f"expected a table of (rows, {width} features), got shape {rows.shape}")
    _check_width(rows.shape[1], width)
    if rows.dtype.kind in "OU" and conventions.by_value and conventions.vocabularies:
        import pandas as pd

        return _from_frame(pd.DataFrame(np.asarray(X, object)), conventions, single)
    single = single or (conventions.rounds_integers and rows.dtype != np.float64)
    return _cast(rows, _precision(rows.dtype, conventions, single), "the rows")


def with_names(X: Any, names: Sequence[str] | None) -> Any:
    """A table from a file as a data frame, so that its categories are not mistaken for codes."""
    if names is None or hasattr(X, "columns"):
        return X
    import pandas as pd

    return pd.DataFrame(X, columns=list(names), copy=False)


def with_categories(frame: Any, conventions: Conventions) -> Any:
    """The frame with the category dtypes that XGBoost and LightGBM insist on."""
    if conventions.by_value or not hasattr(frame, "columns"):
        return frame
    import pandas as pd

    typed = frame.copy()
    for feature, vocabulary in _place_vocabularies(list(frame.dtypes), conventions).items():
        codes = np.nan_to_num(_codes(frame.iloc[:, feature], vocabulary, conventions), nan=-1)
        typed.isetitem(feature, pd.Categorical.from_codes(codes.astype(int), vocabulary.categories))
    return typed


def _check_width(found: int, width: int) -> None:
    if found != width:
        raise DataError(f"the model takes {width} features, but the rows have {found}")


def _precision(dtype: Any, conventions: Conventions, single: bool) -> type[np.floating[Any]]:
    if dtype == np.float16 and conventions.refuses_halves:
        raise DataError("a pipeline scales float16 in float16: convert the rows to float32")
    return np.float32 if single or dtype == np.float32 else np.float64


def _cast(values: Any, precision: type[np.floating[Any]], what: str) -> NDArray[np.floating[Any]]:
    if values.dtype.kind in "cmM":
        raise DataError(f"{what} must hold real numbers, not {values.dtype}")
    try:
        # A value too large for float32 becomes infinite, which is still beyond every threshold.
        with np.errstate(over="ignore"):
            if isinstance(values, np.ndarray):
                return values.astype(precision, copy=False)
            return np.asarray(values.to_numpy(precision, na_value=np.nan))
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"{what} must hold numbers: {error}") from error


def _densify(matrix: Any, conventions: Conventions) -> NDArray[Any]:
    if conventions.absent == "refused":
        raise DataError("a scaler rounds sparse and dense rows differently: pass a dense array")
    if conventions.absent == "zero":
        return np.asarray(matrix.toarray())
    entries = matrix.tocsr().tocoo()
    rows = np.full(entries.shape, np.nan, np.float32)
    rows[entries.coords] = entries.data
    return rows


def _select(frame: Any, width: int, names: Sequence[str] | None) -> Any:
    """The model's columns, in its order. A frame with no names of its own goes by position."""
    if not hasattr(frame, "iloc"):
        import pandas as pd

        frame = pd.DataFrame({name: np.asarray(frame[name]) for name in frame.columns})
    own = [str(name) for name in frame.columns]
    if names is None or own == list(names):
        _check_width(len(own), width)
        return frame
    # LightGBM stores a name with underscores in place of its spaces.
    spellings = [name if name in names else name.replace(" ", "_") for name in own]
    absent = [name for name in names if name not in spellings]
    if absent and list(frame.columns) == list(range(width)):
        return frame
    if absent:
        raise DataError(f"the rows have no column named {', '.join(map(repr, absent[:10]))}")
    if repeated := [name for name in names if spellings.count(name) > 1]:
        raise DataError(f"the rows have more than one column named {repeated[0]!r}")
    return frame.iloc[:, [spellings.index(name) for name in names]]


def _from_frame(frame: Any, conventions: Conventions, single: bool) -> NDArray[np.floating[Any]]:
    dtypes = list(frame.dtypes)
    vocabularies = _place_vocabularies(dtypes, conventions)
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes)
    common = np.result_type(*(_number_type(dtype) for dtype in set(dtypes)))
    precision = _precision(common, conventions, single)
    if is_plain and not vocabularies:
        return _cast(frame.to_numpy(common), precision, "the rows")
    rows = np.empty(frame.shape, precision, order="F")
    for feature, (name, column) in enumerate(frame.items()):
        if feature in vocabularies:
            rows[:, feature] = _codes(column, vocabularies[feature], conventions)
        elif column.dtype == "category" and not conventions.by_value:
            rows[:, feature] = column.cat.codes.where(column.notna())
        else:
            rows[:, feature] = _cast(column, precision, f"column {name!r}")
    return rows


def _number_type(dtype: Any) -> Any:
    """What a column counts as when scikit-learn picks one type for a whole frame."""
    return dtype if isinstance(dtype, np.dtype) and dtype.kind in "biuf" else np.float64


def _place_vocabularies(dtypes: list[Any], conventions: Conventions) -> dict[int, Vocabulary]:
    known = conventions.vocabularies
    placed = {entry.feature: entry for entry in known if entry.feature is not None}
    if len(placed) == len(known):
        return placed
    features = [feature for feature, dtype in enumerate(dtypes) if dtype.kind == "O"]
    if len(features) != len(known):
        raise DataError(
            f"the model was trained with {len(known)} category columns, but the rows have "
            f"{len(features)}: give those columns the dtype 'category'"
        )
    return dict(zip(features, known, strict=True))


def _codes(column: Any, vocabulary: Vocabulary, conventions: Conventions) -> NDArray[np.float64]:
    names = vocabulary.categories
    places, found = column.factorize()
    if vocabulary.unnamed and column.dtype == "category":
        own = list(column.cat.categories)
        if own[: len(names)] == names and len(own) == len(names) + vocabulary.unnamed:
            names = own
    by_name = {name: code for code, name in enumerate(names)}
    by_spelling = {_spelling(name): code for name, code in by_name.items()}
    codes = [by_name.get(name, by_spelling.get(_spelling(name), np.nan)) for name in found]
    if conventions.refuses_unseen and np.isnan(codes).any():
        unseen = found[np.isnan(codes).argmax()]
        raise DataError(f"column {column.name!r} holds {unseen!r}, which the model does not know")
    result = np.array([*codes, np.nan])[places]
    if None in by_name and column.dtype == object:
        result[np.equal(column.to_numpy(), np.array(None))] = by_name[None]
    return result


def _spelling(category: Any) -> Any:
    """A file cannot tell the category "2" from the number 2.0, so neither does this."""
    with suppress(TypeError, ValueError):
        return float(category)
    return category
