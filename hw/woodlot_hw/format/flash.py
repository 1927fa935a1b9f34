"""How the flash is read, and what can go wrong with it."""

from amaranth.lib import data, enum

#: One line, the slowest clock and a sample in the middle of it: the settings after a reset.
SAFEST_SETTINGS = 0


class ReadMode(enum.IntEnum, shape=2):  # type: ignore[call-arg]
    """The command behind a burst, and the flash clocks it takes with the usual 4 dummy clocks."""

    #: 03 on one line, which every chip knows: 32 clocks, then 8 a byte.
    SINGLE = 0
    #: EB on four lines: 20 clocks, then 2 a byte.
    QUAD = 1
    #: EB, the chip remembering the opcode from one burst to the next: 12 clocks, then 2 a byte.
    CONTINUOUS = 2


class FlashSettings(data.Struct):
    """The controller's run-time settings. Change them only between bursts.

    Times are 1 to 8 fabric cycles, 8 being written as 0.
    """

    #: How long SCK is high.
    high: 3
    #: How long SCK is low.
    low: 3
    #: When the lines are sampled, counted from the edge that lowers SCK.
    sample: 3
    #: Clocks between the mode byte and the data of a quad read; at least 1.
    dummy: 4
    mode: ReadMode


class FlashStatus(enum.IntEnum):
    """The outcome of a call to the firmware's flash driver or model store."""

    OK = 0
    #: No chip answers, or its id makes no sense.
    ABSENT = 1
    #: The chip stayed busy for longer than any erase takes.
    STUCK = 2
    #: The chip ends before the model area begins.
    TOO_SMALL = 3
    #: A write failed, and the chip's block protection is on.
    PROTECTED = 4
    #: A write failed, or read back wrong.
    WRITE_FAILED = 5
    #: A write would leave the model area, or the length that was announced.
    OUT_OF_RANGE = 6
    #: There is no model.
    BLANK = 7
    #: The image does not match its checksum or its length.
    DAMAGED = 8
    #: The new model is larger than the model area.
    TOO_LARGE = 9
    #: The new model fits only in place of the old one, and no go-ahead was given.
    NO_ROOM_BESIDE = 10
    #: A write or commit came without a begin, or out of order.
    OUT_OF_ORDER = 11
