"""Run a simulated board with no host, and see what it shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from woodlot_hw.format import records
from woodlot_hw.format.link import Reply
from woodlot_hw.format.registers import GESTURE_LAMP
from woodlot_hw.format.store import install
from woodlot_hw.sim.board import Board
from woodlot_hw.sim.flash_chip import FlashChip
from woodlot_hw.soc.config import SocConfig

from ..device.link import Deframer
from ..image import Image
from .events import Frame, Gesture, Trouble, read_event
from .golden import recognise
from .section import displayed_names

#: Shorter than the time between a gesture and the next movement, however hurried.
_SLICE_CYCLES = 1 << 11
#: Four LEDs count gestures from 1, and are dark for none.
_LED_NUMBERS = 15


class Shown(NamedTuple):
    """An event on the UART, and what the pins showed by then."""

    event: Gesture | Trouble | Frame
    glyphs: bytes
    #: The number on the upper four LEDs.
    leds: int
    #: For a gesture: cycles from its completing frame's last sample to the LEDs changing.
    delay: int


def board_holding(image: Image) -> Board:
    """A simulated Nexys4 with the image in its flash, at the moment that it is switched on."""
    config, chip, raw = SocConfig(), FlashChip(), bytes(image)
    address = install(raw, start=config.model_start, end=len(chip.memory))
    chip.memory[address : address + len(raw)] = np.frombuffer(raw, np.uint8)
    return Board(config, chip)


def look_on(board: Board) -> Iterator[Shown]:
    """Send the board nothing, and run it until its sensor has nothing left to play."""
    deframer, resting = Deframer(), False
    while not resting:
        resting = board.run(_SLICE_CYCLES)
        for message in deframer.feed(board.receive()):
            event = read_event(message[records.size_of(Reply) :])
            leds, delay = board.lamps >> GESTURE_LAMP, board.sensors.label_delay
            yield Shown(event, board.sensors.read_display(), leds, delay)
            resting = False


def is_as_golden(shown: Sequence[Shown], image: Image, frames: ArrayLike) -> bool:
    """Whether the board showed just the gestures that the golden model finds, and no fault."""
    names = displayed_names(image)
    return [(each.event, each.glyphs, each.leds) for each in shown] == [
        (replace(gesture, votes=()), names[gesture.output], gesture.output % _LED_NUMBERS + 1)
        for gesture in recognise(image, frames)
        if isinstance(gesture, Gesture)
    ]
