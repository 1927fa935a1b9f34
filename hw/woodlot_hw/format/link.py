"""The link: framed, checksummed requests from a host, each answered by one reply.

A frame is ``END``, a message and its CRC-32 with SLIP's escapes (RFC 1055), and ``END``. A request
is a :class:`Request` and the body that its :class:`Command` names; a reply is a :class:`Reply` and,
if its status is zero, a body. Everything is little-endian. Any request may safely be repeated.
"""

import enum

from amaranth.lib import data

PROTOCOL = 1

END = 0xC0
ESCAPE = 0xDB
ESCAPED_END = 0xDC
ESCAPED_ESCAPE = 0xDD
CHECKSUM_BYTES = 4

#: The room for a request and its checksum. Two that each fit in half of it may be outstanding.
REQUEST_BYTES = 8192 + 64
#: The longest reply, without its checksum.
REPLY_BYTES = 2048 + 8
#: Set in ``Reply.command``, so that an echo of a request is never taken for its reply.
REPLIED = 0x80
#: A working device sends a lone ``END`` this often, in cycles, so that silence means loss.
HEARTBEAT_CYCLES = 1 << 14


class Command(enum.IntEnum):
    """What a request asks."""

    #: Replies with an :class:`Identity`.
    IDENTIFY = 1
    #: Check the image in flash and load it afresh, as after a reset.
    VERIFY = 2
    #: A :class:`Read`. Replies with those bytes of the image.
    READ = 3
    #: An :class:`Infer`, then its samples. Replies with an :class:`Inferred`, then arrays with an
    #: entry per sample: ``outputs`` 64-bit scores if asked for, the engine's ``Readings`` if
    #: asked for, and the label as one byte.
    INFER = 4
    #: A :class:`Begin`. Starts an update.
    BEGIN = 5
    #: A :class:`Write`, then the next bytes of the new image.
    WRITE = 6
    #: A :class:`Commit`. Checks the new image, and makes it the model.
    COMMIT = 7
    #: A :class:`~.stream.Listen`.
    LISTEN = 8
    #: A :class:`~.stream.FrameRun`, then its readings, for a model that listens to the link.
    FRAMES = 9
    #: Never asked: it marks what the device says by itself.
    EVENT = 10
    #: A :class:`Fill`, then its pixels, padded to an even number.
    FILL = 24
    #: A :class:`Detect`, then a ``Job`` for each level and one that finishes. Replies with a
    #: :class:`Detected`, then each ``Box``.
    DETECT = 25
    #: A :class:`Read` of the latest search's hits, four bytes each. Replies with those bytes.
    HITS = 26


class Status(enum.IntEnum):
    """How a request went. Values from 1 to 31 are a :class:`~.flash.FlashStatus`."""

    OK = 0
    UNKNOWN_COMMAND = 32
    #: The body has the wrong length, a field is out of range, or the reply would be too long.
    BAD_REQUEST = 33
    #: The device holds another model than the one named.
    OTHER_MODEL = 34
    #: The image has a format version that this firmware does not read.
    IMAGE_VERSION = 35
    #: The image's checksum is right, but its contents contradict each other.
    IMAGE_MALFORMED = 36
    #: The image needs a front end that this engine was built without.
    NO_FRONT_END = 37
    TOO_MANY_INPUTS = 38
    TOO_MANY_OUTPUTS = 39
    #: The directory does not fit on chip; or the nodes do not, in an engine that reads no flash.
    TOO_MANY_NODES = 40
    #: A walk left the image.
    ENGINE_FAULT = 41
    #: The engine gave no answer in the time that walking every node would take.
    ENGINE_SILENT = 42
    #: Raw features were sent to a model that has no ranks.
    NO_RANKS = 43
    #: A raw feature is NaN, and the model takes no missing values.
    MISSING_VALUE = 44
    #: The device was built without that sensor.
    NO_SENSOR = 56
    #: The model listens to no sensor, or frames were sent to one that listens to another.
    NOT_LISTENING = 57
    #: The cascade has more features, or a taller window, than the detector holds.
    CASCADE_TOO_LARGE = 64
    #: The search found more hits or boxes than the firmware has room for.
    TOO_MANY_HITS = 65
    #: No whole frame came from the pixel stream within a second.
    NO_PIXELS = 66


class Mode(enum.IntFlag):
    """How to infer."""

    #: Keep no tree node on chip. The device reloads when this changes.
    FROM_FLASH = 1
    SCORES = 2
    #: Run the samples one at a time and measure each. Otherwise they run back to back.
    READINGS = 4
    #: A sample is float32 features, which the device ranks. Otherwise it is 16-bit codes.
    FLOATS = 8


class Request(data.Struct):
    """The start of every request."""

    #: Any number. The reply repeats it.
    sequence: 16
    command: 8
    zero: 8


class Reply(data.Struct):
    """The start of every reply."""

    sequence: 16
    command: 8
    status: 8


class Identity(data.Struct):
    """What a device has, and what it holds."""

    protocol: 16
    #: The fields of its ``EngineConfig``.
    walkers: 8
    aligners: 8
    lane_words: 32
    columns: 16
    outputs: 8
    flash: 8
    features: 32
    clock_hz: 32
    #: The chip's three JEDEC bytes, the maker's on top, and the ``FlashSettings`` it is read with.
    flash_id: 32
    flash_settings: 32
    #: The size of the model area.
    model_room: 32
    #: Zero if a model is ready, or else the status that says why none is.
    model_status: 32
    #: From the header of the image in flash. Both are zero if there is no whole image.
    model_checksum: 32
    model_length: 32


class Read(data.Struct):
    """A part of the image."""

    offset: 32
    length: 32


class Infer(data.Struct):
    """A batch of samples."""

    #: The model they are meant for.
    checksum: 32
    samples: 16
    #: 0: best first. 1: rounds. 2: all trees, without which scores are incomplete.
    schedule: 8
    mode: 8


class Inferred(data.Struct):
    """What a whole batch took."""

    #: From the firmware offering the first value to its taking the last answer.
    cycles: 32


class Begin(data.Struct):
    """The image to come."""

    length: 32
    #: If not zero, the old model may be erased first when there is no room for both.
    overwrite: 32


class Write(data.Struct):
    """Where in the new image the bytes belong."""

    offset: 32


class Commit(data.Struct):
    """The image that was written."""

    checksum: 32


class Fill(data.Struct):
    """Whole rows of a detector's frame."""

    first_row: 16
    rows: 16
    width: 16
    #: If not zero, no pixels follow: the rows are the next frame of the pixel stream.
    from_stream: 16


class Detect(data.Struct):
    """A search of the frame."""

    #: The model it is meant for.
    checksum: 32
    levels: 16
    #: A box takes more hits than this. With zero, hits are not grouped.
    min_neighbors: 16


class Detected(data.Struct):
    """What a search found."""

    #: From the first job to the end of grouping. The first search of a frame adds its filling.
    cycles: 32
    hits: 32
