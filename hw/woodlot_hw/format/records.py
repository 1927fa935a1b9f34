"""Move between declared layouts and integers, arrays or little-endian bytes."""

from functools import cache
from typing import Any

from amaranth import Shape
from amaranth.lib import data


def size_of(record: Any) -> int:
    """The length of a record in bytes."""
    return (data.Layout.cast(record).size + 7) // 8


@cache
def position(record: Any, name: str) -> tuple[int, int]:
    """The shift and the mask that pick a field out of a record."""
    field = data.Layout.cast(record)[name]
    return field.offset, (1 << Shape.cast(field.shape).width) - 1


def join(record: Any, **fields: Any) -> Any:
    """Put fields in their places. They may be integers or int64 arrays; the rest are zero."""
    bits = 0
    for name, value in fields.items():
        shift, mask = position(record, name)
        bits = bits | (value & mask) << shift
    return bits


def pick(record: Any, name: str, bits: Any) -> Any:
    """Take one field, as an unsigned number, out of an integer or an int64 array."""
    shift, mask = position(record, name)
    return bits >> shift & mask


def pack(record: Any, **fields: Any) -> bytes:
    """The bytes of a record. Nested records are dicts and arrays are lists."""
    bits: int = data.Layout.cast(record).const(fields).as_bits()
    return bits.to_bytes(size_of(record), "little")


def unpack(record: Any, raw: bytes) -> Any:
    """Read a record from the start of ``raw``. Its fields are attributes of the result."""
    layout = data.Layout.cast(record)
    # Spare bits in the last byte mean nothing, as in the gateware.
    return layout.from_bits(int.from_bytes(raw[: size_of(record)], "little") % (1 << layout.size))
