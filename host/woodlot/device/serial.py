"""A board at the end of a serial port."""

import time
from collections.abc import Iterator
from contextlib import suppress

import serial
from serial.tools.list_ports import comports
from serial.tools.list_ports_common import ListPortInfo

from woodlot_hw.format.link import REPLY_BYTES
from woodlot_hw.soc.config import DEFAULT_BAUD

from ..errors import DeviceError
from .link import END
from .linked import LinkedDevice

#: With neither a reply nor a heartbeat for so long, a request counts as lost.
SILENCE_SECONDS = 0.5
#: How long heartbeats can keep the host waiting for one reply.
WORKING_SECONDS = 600.0
#: How long a port that has vanished gets to come back; a board may need 10 s more to boot.
UNPLUGGED_SECONDS = 30.0
_POLL_SECONDS = 0.05
_BITS_PER_BYTE = 10
_FTDI = 0x0403
#: The USB bridges on the supported boards: the FT2232H, whose second port is the UART; the FT231X.
_TWO_PORTS, _ONE_PORT = 0x6010, 0x6015


def find_port() -> str:
    """The serial port of the one board that is plugged in. Nothing is sent to any port."""
    bridges = [p for p in comports() if p.vid == _FTDI and p.pid in (_TWO_PORTS, _ONE_PORT)]
    # Of a chip's two ports, the second sorts last and so displaces the first.
    bridges.sort(key=lambda port: (port.serial_number or "", port.location or "", port.device))
    boards = {_chip(port): port.device for port in bridges}
    if not boards:
        raise DeviceError("no board is plugged in: check the cable and the power switch")
    if len(boards) > 1:
        names = ", ".join(boards.values())
        raise DeviceError(f"several boards are plugged in; name the port of one: {names}")
    return next(iter(boards.values()))


def _chip(port: ListPortInfo) -> tuple[str, str]:
    number = port.serial_number or ""
    if port.pid == _TWO_PORTS and port.device.startswith("COM"):
        # Windows tells a chip's ports apart by adding A or B to its serial number.
        number = number[:-1]
    return number, (port.location or "").partition(":")[0]


class SerialWire:
    """A serial port or a pyserial URL. If it vanishes, it is opened again when it is back."""

    def __init__(self, target: str, baud: int) -> None:
        self._target, self._baud = target, baud
        #: When the last byte sent will have left, and the time until which silence means booting.
        self._sent_by = self._booted_by = 0.0
        self._open()

    def send(self, data: bytes) -> None:
        """Send bytes. They are lost if the port has vanished."""
        self._sent_by = max(self._sent_by, time.monotonic()) + self._seconds(len(data))
        try:
            self._port.write(data)
        except serial.SerialTimeoutException:
            pass
        except OSError:
            self._reopen()

    def listen(self) -> Iterator[bytes]:
        """Bytes as they come, until there has been no sign of work for ``SILENCE_SECONDS``."""
        started = time.monotonic()
        patience = SILENCE_SECONDS + self._seconds(2 * REPLY_BYTES)
        if started < self._booted_by:
            patience += 2 * SILENCE_SECONDS
        deadline = max(started, self._sent_by) + patience
        while True:
            # Silence counts only if a read begins after the deadline: this process may have slept.
            is_late = time.monotonic() >= deadline
            try:
                data = self._read()
            except OSError:
                self._reopen()
                return
            if data and not data.strip(END):
                if time.monotonic() - started > WORKING_SECONDS:
                    raise DeviceError(f"{self.name} is still busy after {WORKING_SECONDS:.0f} s")
                deadline, is_late = max(deadline, time.monotonic() + patience), False
            yield data
            if is_late:
                return

    def close(self) -> None:
        """Close the port."""
        with suppress(OSError):
            self._port.close()

    def _read(self) -> bytes:
        if not self._port.is_open:
            raise DeviceError(f"{self.name} has been closed")
        data = self._port.read(1)
        # A socket says only whether anything waits, not how much.
        while len(data) < REPLY_BYTES and (waiting := self._port.in_waiting):
            data += self._port.read(waiting)
        return data

    def _seconds(self, length: int) -> float:
        return length * _BITS_PER_BYTE / self._baud

    def _open(self) -> None:
        self.name = find_port() if self._target == "auto" else self._target
        try:
            self._port = serial.serial_for_url(
                self.name,
                self._baud,
                timeout=_POLL_SECONDS,
                write_timeout=UNPLUGGED_SECONDS,
                exclusive=True,
            )
        except (OSError, ValueError) as error:
            raise DeviceError(f"cannot open {self.name}: {error}") from None

    def _reopen(self) -> None:
        if not self._port.is_open:
            raise DeviceError(f"{self.name} has been closed")
        self.close()
        deadline = time.monotonic() + UNPLUGGED_SECONDS
        while time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            with suppress(DeviceError):
                self._open()
                self._booted_by = time.monotonic() + UNPLUGGED_SECONDS
                return
        raise DeviceError(f"{self.name} was unplugged, and has not come back")


class SerialDevice(LinkedDevice):
    """The board at ``port``: a device name, a URL such as ``socket://host:port``, or ``"auto"``."""

    def __init__(self, port: str = "auto", *, baud: int = DEFAULT_BAUD) -> None:
        super().__init__(SerialWire(port, baud))
        try:
            self.identify()
        except BaseException:
            self.close()
            raise
