"""The CPU's address space: RAM from address zero, and these 32-bit registers at the very top."""

import enum

from amaranth.lib import data
from amaranth.lib import enum as shaped

from .image import TABLE_BITS

#: Within reach of a load or store that is relative to zero.
BASE = 0xFFFF_FE00
COUNT = 128


class Register(enum.IntEnum):
    """Register n is at ``BASE + 4 * n``. Each can be either read or written."""

    #: Read: :class:`Activity`.
    ACTIVITY = 0
    #: Read: free-running counters.
    CYCLES = 1
    MICROSECONDS = 2
    #: Write: :class:`Lamp`.
    LAMPS = 3

    #: Write: the :class:`Window` for the next frame that begins.
    RECEIVE_INTO = 4
    #: Read: the :class:`Window` that a frame and its checksum fill, while ``RECEIVED``.
    RECEIVED = 5
    #: Write: let the receiver go on.
    RECEIVE_NEXT = 6
    #: Write: send a :class:`Window` as a frame.
    SEND = 7

    #: Write: a ``FlashSettings``.
    FLASH_SETTINGS = 8
    #: Write: exchange a byte with the chip; or deselect it, if ``FLASH_DESELECT``.
    FLASH_COMMAND = 9
    #: Read: the byte that came back.
    FLASH_REPLY = 10

    #: Write: a flash address, and a number of bytes that is not zero.
    COPY_FROM = 12
    COPY_LENGTH = 13
    #: Write: start the copier on a :class:`Copy`.
    COPY = 14
    #: Read: the CRC-32 of the bytes last copied.
    COPY_CHECKSUM = 15

    #: Write: reset the engine and the feeder.
    ENGINE_RESET = 16
    #: Write: the fields of the engine's ``Options``.
    SCHEDULE = 17
    SERIAL = 18
    SCORES = 19
    RESIDENT = 20
    NODES_ADDRESS = 21
    #: Write: feed the engine the codes in a :class:`Window`.
    FEED = 22
    #: Read: take the next answer, as a label and :class:`Taken` flags.
    ANSWER = 23
    #: Read, while ``SCORE_WAITING``: the next score. Reading the high half takes it.
    SCORE_LOW = 24
    SCORE_HIGH = 25
    #: Read: the first of ``READING_WORDS`` registers that hold the engine's ``Readings``.
    READINGS = 26

    #: Write: :class:`Switch`.
    SWITCHES = 48
    #: Read: :class:`Sensed`.
    SENSED = 49
    #: Read: take the next reading of the ultrasound or the port: 16 bits and :class:`Popped` flags.
    READING = 50
    #: Read, while the ultrasound has a reading: the ``EchoHealth`` of its frame.
    ECHO_HEALTH = 51
    #: Write: choose a cell of the coarse map. Read: that cell.
    MAP_ADDRESS = 52
    MAP_LEVEL = 53
    #: Write: exchange a byte with the accelerometer. Read: the byte that came back.
    SPI_SEND = 54
    SPI_REPLY = 55
    #: Write: four glyphs, the leftmost lowest.
    DISPLAY_LEFT = 56
    DISPLAY_RIGHT = 57


READING_WORDS = 6
FLASH_DESELECT = 1 << 8
#: The LEDs from this one up count out the latest gesture, from 1 to 15 and round again.
GESTURE_LAMP = 4


class Activity(enum.IntFlag):
    """What the hardware is doing."""

    RECEIVED = 1
    SENDING = 2
    FLASH_COMMAND = 4
    COPYING = 8
    FEEDING = 16
    ENGINE_BUSY = 32
    SCORE_WAITING = 64


class Lamp(enum.IntFlag):
    """The LEDs."""

    #: The firmware has started.
    RUNNING = 1
    #: A model is loaded.
    MODEL = 2
    #: It is booting or serving a request. The link sends heartbeats meanwhile.
    WORKING = 4
    #: There is no model, for a reason other than blank flash; or its sensor has a fault.
    TROUBLE = 8


class Taken(enum.IntFlag):
    """The bits of ``Register.ANSWER`` above its lowest byte."""

    VALID = 1 << 8
    FAULT = 1 << 9


class Switch(enum.IntFlag):
    """What the firmware has turned on."""

    ULTRASOUND = 1
    PORT = 2
    ACCELEROMETER = 4
    #: The accelerometer's chip select.
    SELECT = 8
    #: A sensor is being started or a frame dealt with, so a simulator must not rest.
    AT_WORK = 16


class Sensed(enum.IntFlag):
    """What the sensors have ready."""

    READING = 1
    ACCELERATION = 2
    SPI_BUSY = 4


class Popped(enum.IntFlag):
    """The bits of ``Register.READING`` above the reading."""

    #: It ends its frame.
    LAST = 1 << 16
    VALID = 1 << 17


class Window(data.Struct):
    """The bytes of RAM from ``start`` up to, but not including, ``end``."""

    start: 16
    end: 16


class Target(shaped.IntEnum, shape=2):  # type: ignore[call-arg]
    """Where the copier puts what it reads."""

    NOWHERE = 0
    RAM = 1
    ENGINE = 2


class Copy(data.Struct):
    """A job for the copier."""

    #: The first RAM address, or the first index in ``section``.
    index: 20
    section: TABLE_BITS
    target: Target
