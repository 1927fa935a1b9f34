"""The host's end of the link: frames, sequence numbers, and asking again until answered."""

import random
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, Protocol

from woodlot_hw.format import link, records
from woodlot_hw.format.link import CHECKSUM_BYTES, REPLIED, Command, Reply, Request

from ..errors import DeviceError
from .refusals import Refusal

#: Times that a request is sent before the device is given up for lost.
ATTEMPTS = 10
#: The longest body of a request; of one that may be sent before the last is answered; of a reply.
LONGEST_BODY = link.REQUEST_BYTES - records.size_of(Request) - CHECKSUM_BYTES
OVERLAPPING_BODY = LONGEST_BODY - link.REQUEST_BYTES // 2
LONGEST_REPLY = link.REPLY_BYTES - records.size_of(Reply)

END, _ESCAPE = bytes([link.END]), bytes([link.ESCAPE])
_ESCAPED_END = bytes([link.ESCAPE, link.ESCAPED_END])
_ESCAPED_ESCAPE = bytes([link.ESCAPE, link.ESCAPED_ESCAPE])
#: Goes before a request that overlaps another. The device drops bytes until its firmware has found
#: room for the next frame, and these can be spared.
_BREATHER = END * 16
_HEAD_BYTES = records.size_of(Reply)
_LONGEST_FRAME = 2 * (link.REPLY_BYTES + CHECKSUM_BYTES)
_EVENT, _KEPT_EVENTS = Command.EVENT | REPLIED, 4096
_SEQUENCES = records.position(Request, "sequence")[1] + 1


def frame(message: bytes) -> bytes:
    """The bytes that carry a message."""
    checked = message + zlib.crc32(message).to_bytes(CHECKSUM_BYTES, "little")
    return END + checked.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(END, _ESCAPED_END) + END


def _split(message: bytes) -> tuple[Any, bytes]:
    """A reply's head and body."""
    return records.unpack(Reply, message), message[_HEAD_BYTES:]


class Deframer:
    """Finds messages in a stream of bytes, passing over all that is not a whole frame."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        """The messages that ``data`` completes."""
        *frames, rest = (self._unfinished + data).split(END)
        self._unfinished = rest[-_LONGEST_FRAME:]
        messages = []
        for escaped in frames:
            checked = escaped.replace(_ESCAPED_END, END).replace(_ESCAPED_ESCAPE, _ESCAPE)
            message, checksum = checked[:-CHECKSUM_BYTES], checked[-CHECKSUM_BYTES:]
            if message and zlib.crc32(message) == int.from_bytes(checksum, "little"):
                messages.append(message)
        return messages


class Wire(Protocol):
    """Carries bytes to a device and back. It may lose or garble any of them."""

    #: What to call the device in a message.
    name: str

    def send(self, data: bytes) -> None:
        """Send bytes."""

    def listen(self) -> Iterator[bytes]:
        """Bytes as they come, until it is clear that no reply is on its way."""

    def close(self) -> None:
        """Let go of the device."""


class Link:
    """Asks a device things. ``repeats`` counts the times that it had to ask again."""

    def __init__(self, wire: Wire) -> None:
        self.wire, self.repeats = wire, 0
        self._deframer, self._has_answered = Deframer(), False
        self._inbox: deque[bytes] = deque()
        #: What the device has said by itself while a reply was awaited.
        self.unread_events: deque[bytes] = deque(maxlen=_KEPT_EVENTS)
        # A reply meant for an earlier client must not be taken for ours.
        self._sequence = random.SystemRandom().randrange(_SEQUENCES)

    def ask(self, command: Command, body: bytes = b"") -> bytes:
        """The body of the reply. Raises :class:`Refusal` if the device says no."""
        (reply,) = self.ask_each(command, [body], overlap=False)
        return reply

    def ask_each(
        self, command: Command, bodies: Iterable[bytes], *, overlap: bool = True
    ) -> Iterator[bytes]:
        """The reply to each body, in order.

        With ``overlap``, which needs bodies of at most ``OVERLAPPING_BODY``, the next request is
        already on the wire while one is being answered.
        """
        unsent = iter(bodies)
        outstanding: dict[int, bytes] = {}
        while True:
            for body in islice(unsent, 1 + overlap - len(outstanding)):
                self._sequence = sequence = (self._sequence + 1) % _SEQUENCES
                head = records.join(Request, sequence=sequence, command=int(command))
                request = frame(head.to_bytes(_HEAD_BYTES, "little") + body)
                outstanding[sequence] = _BREATHER * bool(outstanding) + request
                self.wire.send(outstanding[sequence])
            if not outstanding:
                return
            yield self._oldest_reply(command, outstanding)

    def events(self, *, wait: bool = True) -> Iterator[bytes]:
        """The unread events and, with ``wait``, those that come while the wire listens once."""
        while self.unread_events:
            yield self.unread_events.popleft()
        for message in self._messages(wait):
            head, body = _split(message)
            if head.command == _EVENT:
                yield body

    def _oldest_reply(self, command: Command, outstanding: dict[int, bytes]) -> bytes:
        oldest = next(iter(outstanding))
        for attempt in range(ATTEMPTS):
            if attempt:
                self.repeats += 1
                self.wire.send(b"".join(outstanding.values()))
            # A device that has answered before may only be slow, so it gets longer each time.
            listens = 1 + attempt * self._has_answered
            for message in chain.from_iterable(self._messages() for _ in range(listens)):
                head, body = _split(message)
                if head.command == _EVENT:
                    self.unread_events.append(body)
                if head.command != command | REPLIED:
                    continue
                if head.sequence == oldest:
                    del outstanding[oldest]
                    self._has_answered = True
                    if head.status:
                        raise Refusal(head.status)
                    return body
                if head.sequence in outstanding:
                    # Replies come in order, so the one before this is lost.
                    break
        raise DeviceError(
            f"{self.wire.name} does not answer: check the cable, and that the board is running"
            " woodlot's bitstream"
        )

    def _messages(self, wait: bool = True) -> Iterator[bytes]:
        while self._inbox:
            yield self._inbox.popleft()
        for data in self.wire.listen() if wait else ():
            self._inbox += self._deframer.feed(data)
            while self._inbox:
                yield self._inbox.popleft()
