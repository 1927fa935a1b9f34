"""Find the columns that hold a model's categories, which are read as text, as they are written."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import DataError
from ..names import is_numbered, key
from .options import Options


def category_columns(names: Sequence[str], options: Options, path: Path) -> list[str]:
    """Those of a file's columns that the option ``categories`` means."""
    wanted = {key(name) for name in options.categories}
    if not wanted or not all(map(is_numbered, names)):
        exact = [name for name in names if name in options.categories]
        wanted -= set(map(key, exact))
        return exact + [name for name in names if key(name) in wanted]
    if not options.features or wanted.isdisjoint(map(key, options.features)):
        return [name for name in names if name in _by_number(options.categories)]
    # With no header, the model's features are the columns in order.
    others = _by_number([options.label, options.person, *options.ignore])
    features = _by_number(options.columns) or [name for name in names if name not in others]
    if len(features) != len(options.features):
        raise DataError(
            f"{path} has {len(features)} unnamed columns, but the model takes "
            f"{len(options.features)}; give the number of any other with --label or --ignore"
        )
    pairs = zip(features, options.features, strict=True)
    numbered = _by_number([name for name in options.categories if name not in options.features])
    return [column for column, feature in pairs if key(feature) in wanted or column in numbered]


def _by_number(given: Sequence[str | None]) -> list[str]:
    return [name if is_numbered(name) else f"column {name}" for name in map(str, given)]
