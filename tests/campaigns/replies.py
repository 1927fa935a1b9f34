"""Mutated replies and events, under right checksums, into the host's end of the link."""

import random
import struct
from collections import Counter
from contextlib import suppress
from dataclasses import asdict

import numpy as np
import released
from campaigns.mutations import mutated
from campaigns.specimens import cascade

import woodlot
from woodlot.device.link import Deframer, frame
from woodlot.device.linked import LinkedDevice
from woodlot.stream import Watch
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.ports import Readings
from woodlot_hw.format.link import PROTOCOL, REPLIED, Command, Identity, Mode, Status
from woodlot_hw.format.records import pack, size_of
from woodlot_hw.format.stream import EventKind

_EVENTS = [
    struct.pack("<BBHI3q", EventKind.GESTURE, 1, 9, 4, 0, 6, 1),
    struct.pack("<BBHI", EventKind.FAULT, 2, 0, 4),
    struct.pack("<BBHI3h256x", EventKind.FRAME, 0, 3, 4, 1, 2, 3),
]


class Liar:
    """A wire to a device that holds ``image``, and garbles half of what it says."""

    name = "the liar"

    def __init__(self, image, chance):
        self.image, self.lies, self._chance, self._said = image, 0, chance, []
        held = {"model_checksum": image.checksum, "model_length": len(bytes(image))}
        engine = {name: int(value) for name, value in asdict(EngineConfig()).items()}
        self._identity = pack(Identity, protocol=PROTOCOL, model_room=1 << 20, **held, **engine)

    def _body(self, command, request):
        if command == Command.READ:
            offset, length = struct.unpack("<II", request)
            return bytes(self.image)[offset : offset + length] or None
        if command == Command.INFER:
            samples, mode = struct.unpack_from("<HxB", request, 4)
            scores = 8 * self.image.header.outputs * bool(mode & Mode.SCORES)
            return bytes(
                4 + samples * (scores + size_of(Readings) * bool(mode & Mode.READINGS) + 1)
            )
        if command == Command.HITS:
            return bytes(8) if request[:4] == bytes(4) else None
        detected = struct.pack("<II5H", 99, 2, 0, 0, 8, 8, 2)
        return {Command.IDENTIFY: self._identity, Command.DETECT: detected}.get(command, b"")

    def _say(self, sequence, command, body):
        status, chance = Status.BAD_REQUEST * (body is None), self._chance
        message = sequence + bytes([command | REPLIED, status]) + (body or b"")
        if chance.random() < 0.5:
            self.lies += 1
            message = mutated(chance, message, end=min(len(message), chance.choice([16, 9999])))
            if chance.random() < 0.3:
                message = (message + bytes(9))[: chance.randrange(len(message) + 9)]
        self._said.append(frame(message))

    def send(self, data):
        for request in Deframer().feed(data):
            if request[2] == Command.FRAMES:
                for event in _EVENTS:
                    self._say(bytes(2), Command.EVENT, event)
            self._say(request[:2], request[2], self._body(request[2], request[4:]))

    def listen(self):
        while self._said:
            yield self._said.pop(0)


def _watch(device, X):
    with Watch(device) as watch:
        list(map(str, watch.send(X[0])))


def campaign(count=100_000, seed=0):
    """How each sort of call ended. Anything but ``woodlot.Error`` is raised."""
    chance, outcomes, X = random.Random(seed), Counter(), released.inputs("gestures")[:2]
    wires = [
        Liar(image, chance) for image in (woodlot.Image.load(released.path("gestures")), cascade())
    ]
    photo = np.zeros((9, 9), np.uint8)
    calls = {
        "load": lambda device: device.load(device.image),
        "read_image": lambda device: device.read_image(),
        "predict_proba": lambda device: device.predict_proba(X),
        "run": lambda device: device.run(X),
        "watch": lambda device: _watch(device, X),
        "detect": lambda device: device.detect(photo, min_neighbors=chance.randrange(2)),
    }
    while (lies := sum(wire.lies for wire in wires)) < count:
        for name, call in calls.items():
            device = LinkedDevice(wires[name == "detect"])
            device.image, outcome = device.link.wire.image, "refused"
            with suppress(woodlot.Error):
                call(device)
                outcome = "ended"
            outcomes[f"{name} {outcome}"] += 1
    return {"mutated messages": lies, **outcomes}
