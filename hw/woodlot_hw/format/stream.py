"""A board on its own: what it listens to, how it cuts the stream, and what it says.

``Section.STREAM`` is a :class:`StreamSettings`, then ``DIGITS`` glyphs for each output.

The board speaks unasked in *events*: frames of the link whose ``Reply.command`` is
``Command.EVENT | REPLIED`` and whose sequence number counts events. The body is an :class:`Event`
and what its :class:`EventKind` names.
"""

import enum

from amaranth.lib import data

#: The most readings in a frame. Each is a signed 16-bit number.
MAX_READINGS = 96
#: The board keeps this many codes: ``longest + 1`` frames of the model's channels must fit.
HISTORY_CODES = 2304
#: The most codes that the aligner takes in a sample: 62 channels of 31 frames.
SAMPLE_CODES = 1922
#: The display's digits. A glyph is a byte, with segment A lowest and the point highest.
DIGITS = 8
#: ``StreamSettings.none`` of a model that always names a gesture.
NO_OUTPUT = 0xFF
MAX_SMOOTHING = 8
#: The board scales in 32 bits, so it takes no larger shift or offset, either way.
MAX_SHIFT = 15
MAX_OFFSET = (1 << 30) - 1
#: A sensor that gives no frame for so long is absent.
SILENCE_MICROSECONDS = 2_000_000
#: A :class:`Listen` lapses unless it is repeated within this time.
LEASE_MICROSECONDS = 4_000_000

#: The accelerometer runs at its widest range, of 8 g. These are its counts for 1 g, and the
#: reading at which it clips.
COUNTS_PER_G = 235
FULL_SCALE = 2047
#: It gives ``12.5 * 2 ** rate`` frames a second.
MAX_RATE = 5


class Sensor(enum.IntEnum):
    """Where frames come from."""

    NONE = 0
    ACCELEROMETER = 1
    ULTRASOUND = 2
    #: ``Command.FRAMES``.
    LINK = 3
    #: The SoC's ``sensors.port``.
    PORT = 4


class Fault(enum.IntEnum):
    """Why the board is classifying nothing."""

    NONE = 0
    ABSENT = 1
    STUCK = 2
    CLIPPING = 3
    #: A frame was lost.
    OVERRUN = 4
    #: A frame had the wrong number of readings.
    MISSHAPEN = 5
    #: A movement has lasted longer than any gesture.
    TOO_LONG = 6
    #: The engine gave no answer, or the image's stream section makes no sense.
    MODEL = 7


class StreamSettings(data.Struct):
    """How a model's stream is cut. Lengths are in frames.

    A frame's *activity* is the sum, over the ``watched`` readings, of their distances from rest.
    Rest is zero if ``absolute``. Otherwise it is ``level >> smoothing``, where ``level`` starts as
    the first reading shifted left, and after each frame gains the reading less that rest.
    """

    sensor: 8
    #: The accelerometer's.
    rate: 8
    absolute: 8
    smoothing: 8
    #: A frame is *moving* if its activity is above ``quiet``. A gesture must also pass ``loud``.
    quiet: 32
    loud: 32
    #: A movement ends after so many frames that are not moving: two or more.
    pause: 16
    #: From its first moving frame to its last.
    shortest: 16
    longest: 16
    #: If not zero, a window of ``longest`` frames slides on by so many, and movements are not cut.
    step: 16
    #: A reading this far from zero is clipped. Zero for no limit.
    limit: 16
    #: So many repeats of a frame mean that the sensor is stuck. Zero if they never do.
    frozen: 16
    #: So many windows in a row must give the same answer before it counts.
    agree: 16
    #: The output that means no gesture.
    none: 16
    #: A bit for each reading.
    watched: data.ArrayLayout(8, MAX_READINGS // 8)


class Listen(data.Struct):
    """The body of ``Command.LISTEN``: for a while, send votes with each gesture, and frames."""

    #: A new number starts the stream afresh, and zero ends the watching.
    token: 32
    #: ``Sensor.NONE`` for the model's own. Any other is only watched, and nothing is classified.
    sensor: 8
    rate: 8
    #: Zero to hear of gestures and faults alone.
    frames: 16


class FrameRun(data.Struct):
    """The body of ``Command.FRAMES``, before the readings. No frames start the stream afresh."""

    #: The number of the first. A gap in the numbers is an overrun.
    first: 32
    count: 16
    readings: 16


class EventKind(enum.IntEnum):
    """What an event tells."""

    #: ``value`` is the output. While someone watches, each output's 64-bit votes follow.
    GESTURE = 1
    #: ``value`` is a :class:`Fault`, or none when the last has passed.
    FAULT = 2
    #: ``value`` is the frame's own fault. Its readings follow, then ultrasound's coarse map.
    FRAME = 3


class Event(data.Struct):
    """The start of every event."""

    kind: 8
    value: 8
    #: The frames of a gesture, or the readings of a frame.
    length: 16
    #: The number of the frame, or of the gesture's first, since the stream began.
    frame: 32
