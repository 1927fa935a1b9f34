"""Seeded damage to bytes and to images."""

import copy
import json
import math
import struct
import zlib

from woodlot_hw.format.image import CHECKED_FROM, Header, Section
from woodlot_hw.format.records import size_of, unpack

AWKWARD = (0, 1, 4, 5, 0x7F, 0xFF, 0x800, 0xFFFF, 0xC0_0000, 2**31, 2**32 - 5, 2**32 - 1)
_AWKWARD_JSON = (None, True, 0, -1, 2, 10**400, 1e308, math.nan, "", "x", "<U99999999", "i4,(")
_AWKWARD_JSON += ([], [0], [[]], ["x"], [{}], {}, {"x": 0}, "regressor", "gestures", "cascade")
_EXTENTS = Header.as_shape()["sections"].offset // 8


def mutated(chance, raw, start=0, end=None):
    """With a bit, a byte or a number changed somewhere from ``start`` to ``end``."""
    raw, size = bytearray(raw), chance.choice([1, 1, 1, 2, 4])
    at = chance.randrange(start, end or len(raw)) // size * size
    near = [raw[at] + 1, abs(raw[at] - 1), raw[at] ^ 1 << chance.randrange(8)]
    value = chance.choice([*AWKWARD, *near * 4, chance.getrandbits(32)])
    raw[at : at + size] = value.to_bytes(4, "little")[:size]
    return bytes(raw)


def sealed(raw):
    """With the length and the checksum that these bytes should have."""
    checked = struct.pack("<I", len(raw)) + raw[CHECKED_FROM + 4 :]
    return raw[:4] + struct.pack("<I", zlib.crc32(checked)) + checked


def with_section(raw, section, content):
    """With one section replaced by another at the end, and not yet sealed."""
    at = _EXTENTS + 8 * section
    extent = struct.pack("<II", len(raw), len(content))
    return raw[:at] + extent + raw[at + 8 :] + content + bytes(-len(content) % 4)


def _mutated_json(chance, value):
    if not value or not isinstance(value, list | dict) or chance.random() < 0.1:
        return chance.choice(_AWKWARD_JSON)
    value = copy.copy(value)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.2:
        del value[key]
    else:
        value[key] = _mutated_json(chance, value[key])
    return value


class Mutator:
    """Damages one image. Each of its parts, however small, is hit as often as the others."""

    def __init__(self, raw):
        extents = unpack(Header, raw).sections
        spans = {s: (extents[s].offset, extents[s].offset + extents[s].length) for s in Section}
        self._raw, self._spans = raw, {s: span for s, span in spans.items() if span[0] < span[1]}

    def __call__(self, chance):
        raw = self._raw
        for _ in range(chance.choice([1, 1, 1, 2, 3])):
            raw = self._damage(chance, raw)
        return sealed(raw) if chance.random() < 0.97 else raw[: chance.randrange(2 * len(raw))]

    def _damage(self, chance, raw):
        section = chance.choice([*self._spans, Section.NODES, Section.ABOUT, None, None])
        if section is None:
            return mutated(chance, raw, 12, chance.choice([_EXTENTS, size_of(Header)]))
        start, end = self._spans.get(section) or self._spans[Section.ABOUT]
        content, luck = self._raw[start:end], chance.random()
        # Rank tables end in JSON too.
        text = {Section.ABOUT: 0, Section.RANKS: content.find(b'{"')}.get(section, -1)
        if text >= 0 and luck < (0.9 if section == Section.ABOUT else 0.4):
            value = _mutated_json(chance, json.loads(content[text:]))
            return with_section(raw, section, content[:text] + json.dumps(value).encode())
        if luck > 0.95:
            return with_section(raw, section, (content * 2)[: chance.randrange(2 * len(content))])
        return mutated(chance, raw, start, chance.choice([end, min(end, start + 32)]))
