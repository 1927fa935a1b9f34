"""Read arrays, data frames and sparse matrices as the library that trained a model reads them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from .conventions import Conventions

_FROM_FILE = "woodlot_from_file"


def as_floats(
    X: Any, conventions: Conventions, *, width: int, names: Sequence[str] | None, single: bool
) -> NDArray[np.floating[Any]]:
    """A (rows, width) array of float32 or, unless ``single``, of float64."""
    if hasattr(X, "in_order") and X.channels:
        # These rows are from woodlot.read, which keeps their file's names and categories.
        names = names or X.channels
        X = X.in_order(names, "the data")
        X = with_names(X, names) if conventions.vocabularies else X
    if hasattr(X, "columns"):
        frame = X if hasattr(X, "iloc") else _to_pandas(X)
        return _from_frame(_select(frame, width, names), conventions, single)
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
    is_double = rows.dtype == np.float64 or (rows.dtype == object and conventions.widens_objects)
    single = single or (conventions.rounds_integers and not is_double)
    # A scaler works in float64 on a list, even on a list of float32 arrays.
    dtype = rows.dtype if hasattr(X, "dtype") else np.float64
    return _cast(rows, _precision(dtype, conventions, single), "the rows")


def with_names(X: Any, names: Sequence[str] | None) -> Any:
    """A table from a file as a data frame, so that its categories are not mistaken for codes."""
    if names is None:
        return X
    import pandas as pd

    frame = pd.DataFrame(X, columns=list(names), copy=False)
    frame.attrs[_FROM_FILE] = True
    return frame


def with_categories(frame: Any, conventions: Conventions) -> Any:
    """A table from a file with its categories spelt and typed as the model's library has them."""
    if not hasattr(frame, "columns"):
        return frame
    import pandas as pd

    typed = frame.copy()
    typed.attrs.clear()
    vocabularies = conventions.place_vocabularies(list(frame.dtypes), from_file=True)
    for feature, vocabulary in vocabularies.items():
        codes = conventions.codes(frame.iloc[:, feature], vocabulary, from_file=True)
        names = [name for name in vocabulary.categories if name is not None]
        codes = np.where(codes < len(names), codes, -1).astype(int)
        typed.isetitem(feature, pd.Categorical.from_codes(codes, names))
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


def densify(matrix: Any, conventions: Conventions, *, width: int, kept: NDArray[Any]) -> Any:
    """Some columns of a sparse matrix, as an array. The whole of it might not fit in memory."""
    _check_width(matrix.shape[-1], width)
    matrix = matrix.reshape(-1, width).tocsr()[:, kept]
    if conventions.absent == "refused":
        raise DataError("a scaler rounds sparse and dense rows differently: pass a dense array")
    if conventions.absent == "zero":
        return np.asarray(matrix.toarray())
    entries = matrix.tocoo()
    rows = np.full(entries.shape, np.nan, np.float32)
    rows[entries.coords] = entries.data
    return rows


def _to_pandas(table: Any) -> Any:
    """A table of Polars or Arrow. A scaler works on these in float64, whatever they hold."""
    import pandas as pd

    names = table.column_names if hasattr(table, "column_names") else table.columns
    try:
        frame = pd.DataFrame({name: np.asarray(table[name]) for name in names})
    except TypeError as error:
        raise DataError(f"cannot read the columns of a {type(table).__name__}: {error}") from error
    return frame.astype(dict.fromkeys(frame.select_dtypes(np.floating), np.float64))


def _select(frame: Any, width: int, names: Sequence[str] | None) -> Any:
    """The model's columns, in its order. A frame with no names of its own goes by position."""
    # XGBoost joins the levels of a column's name with spaces.
    own = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    if names is None or own == list(names):
        _check_width(len(own), width)
        return frame
    # LightGBM stores a name with underscores in place of its spaces.
    wanted, places = set(names), defaultdict(list)
    for place, name in enumerate(own):
        places[name if name in wanted else name.replace(" ", "_")].append(place)
    absent = [name for name in names if not places[name]]
    if absent and list(frame.columns) == list(range(width)):
        return frame
    if absent:
        raise DataError(f"the rows have no column named {', '.join(map(repr, absent[:10]))}")
    if repeated := [name for name in names if len(places[name]) > 1]:
        raise DataError(f"the rows have more than one column named {repeated[0]!r}")
    return frame.iloc[:, [places[name][0] for name in names]]


def _from_frame(frame: Any, conventions: Conventions, single: bool) -> NDArray[np.floating[Any]]:
    dtypes, from_file = list(frame.dtypes), _FROM_FILE in frame.attrs
    vocabularies = conventions.place_vocabularies(dtypes, from_file=from_file)
    is_plain = all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes)
    common = np.result_type(*(_number_type(dtype) for dtype in set(dtypes)))
    precision = _precision(common, conventions, single)
    if is_plain and not vocabularies:
        return _cast(frame.to_numpy(common), precision, "the rows")
    rows = np.empty(frame.shape, precision, order="F")
    for feature, (name, column) in enumerate(frame.items()):
        if feature in vocabularies:
            rows[:, feature] = conventions.codes(column, vocabularies[feature], from_file=from_file)
        elif column.dtype == "category" and not conventions.by_value:
            rows[:, feature] = column.cat.codes.where(column.notna())
        else:
            rows[:, feature] = _cast(column, precision, f"column {name!r}")
    return rows


def _number_type(dtype: Any) -> Any:
    """What a column counts as when scikit-learn picks one type for a whole frame."""
    return dtype if isinstance(dtype, np.dtype) and dtype.kind in "biuf" else np.float64
