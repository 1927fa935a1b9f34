"""The CPU's address space: RAM from address zero, and these 32-bit registers at the very top."""

import enum

from amaranth.lib import data
from amaranth.lib import enum as shaped

from .image import Section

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


READING_WORDS = 6
FLASH_DESELECT = 1 << 8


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
    #: There is no model, for a reason other than blank flash.
    TROUBLE = 8


class Taken(enum.IntFlag):
    """The bits of ``Register.ANSWER`` above its lowest byte."""

    VALID = 1 << 8
    FAULT = 1 << 9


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
    section: Section
    target: Target
