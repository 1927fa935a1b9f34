"""Where images lie in the model area of the flash.

An image has one of two places. The *low* one is the start of the area. The *high* one is as near
the end as whole sectors allow, and a :class:`Trailer` in the area's last bytes points to it.
A whole low image is the current model; failing that, the high one is. An update fills the place
that is not in use, then commits by writing or clearing the low image's magic number.
"""

from amaranth.lib import data

from ..errors import Error

#: The first byte past the Artix-7 100T's bitstream that suits every sector size.
DEFAULT_AREA_START = 0x400000
#: The area starts on a multiple of the largest sector of any supported chip.
AREA_ALIGNMENT = 0x40000
#: The area ends with the chip, or here, where three address bytes do.
AREA_LIMIT = 1 << 24
TRAILER_MAGIC = int.from_bytes(b"HIGH", "little")


class Trailer(data.Struct):
    """The last bytes of the area, while a high image is in use."""

    magic: 32
    #: The flash address of the high image.
    address: 32


def install(image: bytes, *, start: int = DEFAULT_AREA_START, end: int = AREA_LIMIT) -> int:
    """The flash address at which writing ``image``, as it is, makes it the current model.

    That holds whatever the area from ``start`` to ``end`` held before.
    """
    if start % AREA_ALIGNMENT:
        raise Error(f"the model area must start on a multiple of {AREA_ALIGNMENT:#x}")
    room = max(0, min(end, AREA_LIMIT) - start)
    if len(image) > room:
        raise Error(f"the image takes {len(image):,} bytes, but the flash has room for {room:,}")
    return start
