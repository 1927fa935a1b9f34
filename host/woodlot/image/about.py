"""What an image's description may say. Keys that this woodlot does not know are passed over."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from woodlot_hw.format.nodes import LANES

#: The keys that bound the error of a probability or a value.
BOUNDS = ("error_bound", "relative_error_bound", "worst_case_error")
#: No label takes more bytes than this in an array.
_LABEL_BYTES = 1 << 20
#: Beyond this, integers are no longer floats.
_EXACT = 1 << 53


def fault_in(about: Mapping[str, Any], outputs: int) -> str | None:
    """The first key of a description whose value makes no sense, if there is one."""
    rules: dict[str, Callable[[Any], bool]] = {
        "source": lambda source: isinstance(source, str),
        "features": lambda names: names is None or _all(names, lambda n: isinstance(n, str)),
        "labels": lambda labels: _all(labels, _is_scalar, outputs),
        "label_type": lambda dtype: _holds(dtype, about.get("labels", [])),
        "link": lambda link: isinstance(link, str),
        "offsets": lambda offsets: _all(offsets, _is_number, outputs),
        "scales": lambda scales: _all(scales, _is_number, outputs) and all(scales),
        **dict.fromkeys(BOUNDS, _is_number),
        "pose_values": lambda count: isinstance(count, int),
        "profile": _is_profile,
    }
    return next((key for key, rule in rules.items() if key in about and not rule(about[key])), None)


def bounds_in_words(about: Mapping[str, Any]) -> str:
    """An image's bounds, for people."""
    words = f"at most {about['error_bound']:.2g}"
    if "relative_error_bound" in about:
        words += f", and {about['relative_error_bound']:.2g} of the value"
    if "worst_case_error" in about:
        words += (
            f" (or {about['worst_case_error']:.2g}, if every rounding in the library's own "
            "float32 sums went the same way)"
        )
    return words


def _all(values: Any, rule: Callable[[Any], bool], count: int | None = None) -> bool:
    return isinstance(values, list) and count in (None, len(values)) and all(map(rule, values))


def _is_scalar(value: Any) -> bool:
    return not isinstance(value, list | dict)


def _is_number(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, int) and abs(value) <= _EXACT)


def _is_count(value: Any) -> bool:
    return _is_number(value) and 0 <= value <= _EXACT


def _holds(name: Any, labels: list[Any]) -> bool:
    """Whether the array type of this name keeps the labels as they are."""
    try:
        dtype = np.dtype(str(name))
        return dtype.itemsize <= _LABEL_BYTES and np.array(labels, dtype).tolist() == labels
    except (OverflowError, SyntaxError, TypeError, ValueError):
        return False


def _is_profile(profile: Any) -> bool:
    return (
        isinstance(profile, dict)
        and _all(profile.get("lane_reads"), _is_count, LANES)
        and _all(profile.get("flash"), lambda row: _all(row, _is_count, 3))
        and any(row[0] == 0 for row in profile["flash"])
    )
