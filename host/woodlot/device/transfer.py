"""Move an image over the link, to the device's flash or from it."""

from woodlot_hw.format import records
from woodlot_hw.format.flash import FlashStatus
from woodlot_hw.format.link import Begin, Command, Commit, Read, Write
from woodlot_hw.progress import progress

from ..image import Image
from .link import Link
from .refusals import Refusal

#: Whole flash pages, as many as still let two requests overlap.
_WRITE_BYTES = 4096
_READ_BYTES = 2048
#: A board forgets an update when it is reset, as it is when its USB cable is pulled.
_UPDATE_ATTEMPTS = 3


def write_image(link: Link, image: Image, *, overwrite: bool) -> None:
    """Make ``image`` the device's model."""
    for attempts_left in reversed(range(_UPDATE_ATTEMPTS)):
        try:
            return _update(link, image, overwrite)
        except Refusal as refusal:
            if refusal.status != FlashStatus.OUT_OF_ORDER or not attempts_left:
                raise


def _update(link: Link, image: Image, overwrite: bool) -> None:
    raw = bytes(image)
    offsets = range(0, len(raw), _WRITE_BYTES)
    bodies = (records.pack(Write, offset=at) + raw[at : at + _WRITE_BYTES] for at in offsets)
    link.ask(Command.BEGIN, records.pack(Begin, length=len(raw), overwrite=int(overwrite)))
    with progress("Writing the model", len(offsets)) as advance:
        for _ in link.ask_each(Command.WRITE, bodies):
            advance(1)
        link.ask(Command.COMMIT, records.pack(Commit, checksum=image.checksum))


def read_image(link: Link, length: int) -> Image:
    """The image that the device holds, which has so many bytes."""
    offsets = range(0, length, _READ_BYTES)
    bodies = (records.pack(Read, offset=at, length=min(_READ_BYTES, length - at)) for at in offsets)
    raw = bytearray()
    with progress("Reading the model", length) as advance:
        for part in link.ask_each(Command.READ, bodies):
            raw += part
            advance(len(part))
    return Image(bytes(raw))
