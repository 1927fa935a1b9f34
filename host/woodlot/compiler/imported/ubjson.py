"""Read the part of Universal Binary JSON that XGBoost writes.

No library does: py-ubjson fails on these files unless a C compiler was there to build its
extension, and bjdata takes their numbers for little-endian.
"""

from struct import Struct
from typing import Any

import numpy as np

#: By marker, the type of a number, as ``struct`` and NumPy both spell it.
_NUMBERS = dict(zip(b"iUIlLdD", (">b", ">B", ">h", ">i", ">q", ">f", ">d"), strict=True))
_STRUCTS = {marker: Struct(code) for marker, code in _NUMBERS.items()}
_CONSTANTS = dict(zip(b"ZTF", (None, True, False), strict=True))
_STRING, _OBJECT, _OBJECT_END, _ARRAY, _ARRAY_END, _TYPE, _COUNT = b"S{}[]$#"


def loads(raw: bytes) -> Any:
    """The document, with NumPy arrays for its typed arrays. Raises what bad bytes run into."""
    return _value(raw, 0)[0]


def _value(raw: bytes, at: int) -> tuple[Any, int]:
    marker, at = raw[at], at + 1
    if number := _STRUCTS.get(marker):
        return number.unpack_from(raw, at)[0], at + number.size
    if marker == _STRING:
        return _text(raw, at)
    if marker == _ARRAY:
        return _array(raw, at)
    if marker != _OBJECT:
        return _CONSTANTS[marker], at
    members = {}
    while raw[at] != _OBJECT_END:
        key, at = _text(raw, at)
        members[key], at = _value(raw, at)
    return members, at + 1


def _length(raw: bytes, at: int) -> tuple[int, int]:
    length, at = _value(raw, at)
    if not 0 <= length <= len(raw) - at:
        raise ValueError("it is cut short")
    return length, at


def _text(raw: bytes, at: int) -> tuple[str, int]:
    length, at = _length(raw, at)
    return raw[at : at + length].decode(), at + length


def _array(raw: bytes, at: int) -> tuple[Any, int]:
    if raw[at] == _TYPE:
        count, start = _length(raw, at + 3)
        numbers = np.frombuffer(raw, _NUMBERS[raw[at + 1]], count, start)
        return numbers, start + numbers.nbytes
    length = None
    if raw[at] == _COUNT:
        length, at = _length(raw, at + 1)
    items: list[Any] = []
    while raw[at] != _ARRAY_END if length is None else len(items) < length:
        item, at = _value(raw, at)
        items.append(item)
    return items, at + (length is None)
