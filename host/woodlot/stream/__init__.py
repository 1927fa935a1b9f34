"""Continuous streams: how a board cuts them, what it says about them, and its golden model."""

from woodlot_hw.format.stream import Fault, Sensor

from .cutter import cut
from .events import Frame, Gesture, Trouble
from .golden import recognise
from .section import listening_of, with_listening
from .settings import Listening
from .watch import Watch

__all__ = [
    "Fault",
    "Frame",
    "Gesture",
    "Listening",
    "Sensor",
    "Trouble",
    "Watch",
    "cut",
    "listening_of",
    "recognise",
    "with_listening",
]
