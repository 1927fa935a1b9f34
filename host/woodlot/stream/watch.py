"""Hear what a board says by itself, and send it the frames of a sensor on the host."""

import random
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

from numpy.typing import ArrayLike

from woodlot_hw.format import records
from woodlot_hw.format.link import Command
from woodlot_hw.format.stream import LEASE_MICROSECONDS, FrameRun, Listen, Sensor

from ..device import Device
from ..device.link import LONGEST_BODY
from ..device.linked import LinkedDevice
from ..errors import DeviceError
from .events import Frame, Gesture, Trouble, read_event
from .settings import whole_readings

_RENEWAL_SECONDS = LEASE_MICROSECONDS / 4e6
#: The events that one request can cause must fit the link's queue.
_FRAMES_A_REQUEST = 256


class Watch:
    """Starts the board's stream afresh, and until it is closed gets votes with each gesture.

    With ``frames`` it also gets every frame. With a ``sensor``, and its ``rate``, the board only
    passes that sensor's frames on, and needs no model.
    """

    def __init__(
        self, device: Device, *, frames: bool = False, sensor: Sensor = Sensor.NONE, rate: int = 0
    ) -> None:
        if not isinstance(device, LinkedDevice):
            raise DeviceError("the golden model has no sensors: use a board, or `woodlot serve`")
        self._link, self._sent = device.link, 0
        token = random.SystemRandom().randrange(1, 1 << 32)
        self._request = records.pack(Listen, token=token, sensor=sensor, rate=rate, frames=frames)
        self._renew()
        self._link.unread_events.clear()

    def events(self, *, wait: bool = True) -> Iterator[Gesture | Trouble | Frame]:
        """What has come and, with ``wait``, what comes in the next half second.

        A simulated SoC runs until its sensor has nothing left to play.
        """
        self._renew_if_due()
        return map(read_event, self._link.events(wait=wait))

    def send(self, frames: ArrayLike) -> list[Gesture | Trouble | Frame]:
        """Give the next frames to a model that listens to the link. Returns what they caused."""
        readings = whole_readings(frames).astype("<i2")
        width = readings.shape[1]
        room = (LONGEST_BODY - records.size_of(FrameRun)) // (width * readings.itemsize)
        caused: list[Gesture | Trouble | Frame] = []
        for start in range(0, len(readings), size := min(room, _FRAMES_A_REQUEST)):
            run = readings[start : start + size]
            head = records.pack(FrameRun, first=self._sent, count=len(run), readings=width)
            self._renew_if_due()
            self._link.ask(Command.FRAMES, head + run.tobytes())
            self._sent = (self._sent + len(run)) % (1 << 32)
            caused += map(read_event, self._link.events(wait=False))
        return caused

    def close(self) -> None:
        """Leave the board to itself. If it does not hear this, it will notice in a few seconds."""
        with suppress(DeviceError):
            self._link.ask(Command.LISTEN, records.pack(Listen))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _renew_if_due(self) -> None:
        if time.monotonic() - self._renewed > _RENEWAL_SECONDS:
            self._renew()

    def _renew(self) -> None:
        self._link.ask(Command.LISTEN, self._request)
        self._renewed = time.monotonic()
