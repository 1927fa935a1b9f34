"""An image as a checksummed header and its sections."""

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from woodlot_hw.forest.ports import LANE_SHIFT
from woodlot_hw.format import records
from woodlot_hw.format.image import (
    CHECKED_FROM,
    MAGIC,
    SECTION_ALIGNMENT,
    VERSION,
    Extent,
    Header,
    Needs,
    Outline,
    Section,
)
from woodlot_hw.format.nodes import LANES, WORD_BYTES

from ..errors import ImageError
from ..files import write_whole
from .checks import check_contents

#: Forty times the Nexys4's flash: larger models would serve no device.
MAX_BYTES = 1 << 29
_HEADER_BYTES = records.size_of(Header)
_MAGIC_BYTES = MAGIC.to_bytes(4, "little")


class Image:
    """A compiled model. ``bytes(image)`` is what goes into flash.

    Raises :class:`ImageError` unless ``raw`` is whole and makes sense.
    """

    def __init__(self, raw: bytes) -> None:
        if isinstance(raw, str | os.PathLike):
            raise ImageError("Image takes an image's bytes: to read a file, call Image.load")
        self._raw = bytes(raw)
        self.header = _read_header(self._raw)
        check_contents(self)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read an image from a file."""
        try:
            with Path(path).open("rb") as file:
                raw = file.read(_HEADER_BYTES)
                length = records.unpack(Header, raw).length
                # This reads past the stated end, to notice a tail, but never far.
                if raw.startswith(_MAGIC_BYTES) and length <= MAX_BYTES:
                    raw += file.read(length)
            return cls(raw)
        except OSError as error:
            raise ImageError(f"cannot read {path}: {error.strerror}") from error
        except ImageError as error:
            raise ImageError(f"{path}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the image to a file, whole or not at all."""
        write_whole(path, self._raw)

    def __bytes__(self) -> bytes:
        return self._raw

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Image) and self._raw == other._raw

    def __hash__(self) -> int:
        return self.checksum

    def __reduce__(self) -> tuple[type[Self], tuple[bytes]]:
        return type(self), (self._raw,)

    def __repr__(self) -> str:
        return f"<Image {self.checksum:08x}: {self.trees:,} trees, {len(self._raw):,} bytes>"

    @property
    def checksum(self) -> int:
        """The CRC-32, by which a device says which model it holds."""
        return self.header.checksum

    @property
    def trees(self) -> int:
        """The number of trees."""
        return self.header.trees

    @property
    def decision_nodes(self) -> int:
        """The number of splits in all trees."""
        return self.header.decision_nodes

    @property
    def has_method(self) -> bool:
        """Whether firmware works out the answer, with the engine's sums as steps on the way."""
        return bool(self.header.needs & Needs.METHOD)

    @property
    def directory_words(self) -> int:
        """The words at the start of a lane that say where its trees begin."""
        return -(-self.trees // LANES)

    @cached_property
    def extents(self) -> list[slice]:
        """Where the header says each section lies."""
        bits, width = self.header.sections.as_bits(), 8 * records.size_of(Extent)
        starts, lengths = (
            [records.pick(Extent, field, bits >> width * section) for section in Section]
            for field in ("offset", "length")
        )
        return [slice(start, start + length) for start, length in zip(starts, lengths, strict=True)]

    @cached_property
    def outline(self) -> Any:
        """The fields of :class:`Outline`."""
        return records.unpack(Outline, self.section(Section.OUTLINE))

    @cached_property
    def about(self) -> dict[str, Any]:
        """Labels, names and how scores become predictions."""
        try:
            return json.loads(self.section(Section.ABOUT))
        except (ValueError, RecursionError) as error:
            raise ImageError(f"the image's description is not JSON: {error}") from None

    @cached_property
    def nodes(self) -> NDArray[np.int64]:
        """The words of all lanes, one lane after another."""
        return self.words(Section.NODES)

    @cached_property
    def lanes(self) -> list[NDArray[np.int64]]:
        """The words of each lane."""
        return np.split(self.nodes, self.words(Section.LANES)[1:-1])

    @cached_property
    def entries(self) -> NDArray[np.int64]:
        """Per tree, the place of its directory entry in ``nodes``."""
        rows, lanes = np.divmod(np.arange(self.trees), LANES)
        return self.words(Section.LANES)[lanes] + rows

    def section(self, section: Section) -> bytes:
        """The bytes of one section, empty if the image has none."""
        return self._raw[self.extents[section]]

    def words(self, section: Section) -> NDArray[np.int64]:
        """The words of one table."""
        narrow = np.frombuffer(self.section(section), np.uint8).reshape(-1, WORD_BYTES)
        wide = np.zeros((len(narrow), 8), np.uint8)
        wide[:, :WORD_BYTES] = narrow
        return wide.view("<i8").ravel()

    def table_words(self, resident: int) -> Iterator[tuple[Section, int, int]]:
        """What loads an engine that keeps ``resident`` words of a lane: section, index, word."""
        for section in map(Section, range(Section.NODES)):
            for index, word in enumerate(self.words(section).tolist()):
                yield section, index, word
        for lane, words in enumerate(self.lanes):
            for address, word in enumerate(words[:resident].tolist()):
                yield Section.NODES, lane << LANE_SHIFT | address, word


def assemble(
    tables: Mapping[Section, ArrayLike], others: Mapping[Section, bytes], **header: int
) -> Image:
    """Make an image of tables of words, sections of bytes and the header's facts."""
    sections = {section: _narrow(words) for section, words in tables.items()} | dict(others)
    body, extents = bytearray(), []
    for section in Section:
        content = sections.get(section, b"")
        extents.append({"offset": _HEADER_BYTES + len(body), "length": len(content)})
        body += content + bytes(-len(content) % SECTION_ALIGNMENT)
    fields = header | {
        "magic": MAGIC,
        "version": VERSION,
        "length": _HEADER_BYTES + len(body),
        "sections": extents,
    }
    checksum = zlib.crc32(body, zlib.crc32(records.pack(Header, **fields)[CHECKED_FROM:]))
    return Image(records.pack(Header, checksum=checksum, **fields) + body)


def _narrow(words: ArrayLike) -> bytes:
    return np.array(words, "<i8").reshape(-1, 1).view(np.uint8)[:, :WORD_BYTES].tobytes()


def _read_header(raw: bytes) -> Any:
    if not raw:
        raise ImageError("this is empty, not a woodlot image")
    if not raw.startswith(_MAGIC_BYTES[: len(raw)]):
        raise ImageError(
            "this is not a woodlot image: it does not begin with WLOT. If it is a trained model, "
            "make an image of it with woodlot compile"
        )
    if len(raw) < _HEADER_BYTES:
        raise ImageError(f"the image is truncated: {len(raw)} bytes do not even hold its header")
    header = records.unpack(Header, raw)
    if header.length > MAX_BYTES:
        raise ImageError(f"the image claims {header.length:,} bytes; the limit is {MAX_BYTES:,}")
    if len(raw) < header.length:
        raise ImageError(f"the image is truncated: it has {len(raw):,} of {header.length:,} bytes")
    if len(raw) > header.length:
        raise ImageError(f"the image is too long: its header says {header.length:,} bytes")
    if zlib.crc32(memoryview(raw)[CHECKED_FROM:]) != header.checksum:
        raise ImageError("the image is corrupted: its checksum does not match")
    if header.version != VERSION:
        raise ImageError(
            f"the image has format version {header.version}, and this woodlot reads {VERSION}:"
            " upgrade woodlot"
        )
    return header
