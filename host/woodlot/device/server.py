"""A simulated board behind a pseudo-terminal or a loopback port, with its flash in a file."""

import fcntl
import os
import select
import socket
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from woodlot_hw.sim.board import Board

from ..errors import DeviceError
from ..files import write_whole

_SLICE_CYCLES = 1 << 12
_READ_BYTES = 1 << 14
#: Like a UART, the board does not wait for a client that is not listening.
_BACKLOG_BYTES = 1 << 16


@contextmanager
def flash_file(path: Path, size: int) -> Iterator[Any]:
    """The cells of a flash chip, mapped from a file that is made blank if it is not there."""
    if not path.exists():
        write_whole(path, b"\xff" * size)
    with path.open("r+b") as file:
        try:
            # A lock on the file itself leaves nothing behind, however the server ends.
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DeviceError(f"another simulated board is using {path}") from None
        if path.stat().st_size != size:
            raise DeviceError(f"{path} is not a flash file: those have {size:,} bytes")
        yield np.memmap(file, np.uint8, "r+")


class Terminal:
    """A pseudo-terminal. Clients open ``name`` as they would a serial port."""

    def __init__(self) -> None:
        # Holding the client's end open too lets clients come and go.
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.name = os.ttyname(self._theirs)

    def fileno(self) -> int:
        """What to wait on."""
        return self._ours

    def read(self) -> bytes:
        """Bytes that are waiting."""
        return os.read(self._ours, _READ_BYTES)

    def write(self, data: bytes) -> int:
        """Send what fits, and say how much that was."""
        return os.write(self._ours, data)

    def close(self) -> None:
        """Remove the terminal."""
        os.close(self._ours)
        os.close(self._theirs)


class Loopback:
    """A TCP port that only this machine can reach, serving one client at a time."""

    def __init__(self, port: int) -> None:
        try:
            self._listener = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            raise DeviceError(f"cannot listen on port {port}: {error}") from None
        self._client: socket.socket | None = None
        self.name = "socket://{}:{}".format(*self._listener.getsockname())

    def fileno(self) -> int:
        """What to wait on."""
        return (self._client or self._listener).fileno()

    def read(self) -> bytes:
        """Bytes that are waiting. There are none when a client has just come or gone."""
        if self._client is None:
            self._client, _ = self._listener.accept()
            self._client.setblocking(False)
            self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            return b""
        with suppress(ConnectionError):
            if data := self._client.recv(_READ_BYTES):
                return data
        self._client.close()
        self._client = None
        return b""

    def write(self, data: bytes) -> int:
        """Send what fits, and say how much that was. With no client, it is all lost."""
        with suppress(ConnectionError):
            if self._client:
                return self._client.send(data)
        return len(data)

    def close(self) -> None:
        """Stop listening."""
        if self._client:
            self._client.close()
        self._listener.close()


def serve(board: Board, port: Terminal | Loopback) -> None:
    """Run the board for ever. It costs no processor time while it waits for a client."""
    resting, backlog = False, b""
    while True:
        writers = [port] if backlog else []
        if select.select([port], writers, [], None if resting else 0)[0]:
            board.send(port.read())
        resting = board.run(_SLICE_CYCLES)
        backlog = (backlog + board.receive())[-_BACKLOG_BYTES:]
        if backlog:
            with suppress(BlockingIOError):
                backlog = backlog[port.write(backlog) :]
