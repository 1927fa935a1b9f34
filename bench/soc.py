"""Time the SoC around the engine: booting, the serial line, and the simulator itself.

python bench/soc.py MODEL.wlot DATA
"""

import argparse
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

import woodlot
from woodlot.cli.output import add_json_option, report
from woodlot.cli.reading import add_data_options, read_data
from woodlot.device.linked import LinkedDevice
from woodlot.device.sim import SimDevice, SimWire
from woodlot_hw.sim.board import Board

BITS_PER_BYTE = 10
#: How long an FTDI bridge holds a short reply back, by default.
USB_LATENCY_SECONDS = 0.016
LINE_BYTES = 60_000


class UsbWire(SimWire):
    """A line at the SoC's baud rate, whose replies all reach the host late."""

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self._held: deque[tuple[float, bytes]] = deque()
        board.time_bytes(BITS_PER_BYTE * board.config.cycles_per_bit)

    def listen(self) -> Iterator[bytes]:
        board, resting = self.board, False
        while self._held or not resting:
            resting = board.run(1 << 12)
            if data := board.receive():
                self._held.append(
                    (board.cycles + USB_LATENCY_SECONDS * board.config.clock_hz, data)
                )
            while self._held and self._held[0][0] <= board.cycles:
                yield self._held.popleft()[1]


def measure(image: woodlot.Image, X: Any) -> dict[str, float]:
    """The figures, from the simulated Nexys4."""
    with SimDevice() as device:
        board, config = device.board, device.board.config
        started = time.process_time()
        device.load(image)
        load_seconds = time.process_time() - started

        device.run(X[:1])
        board.power_cycle()
        cycle = board.cycles
        device.run(X[:1])
        boot_cycles = board.cycles - cycle

        started = time.process_time()
        samples = len(device.run(X[:200]).predictions)
        rate = samples / (time.process_time() - started)

        client, sample_bytes = LinkedDevice(UsbWire(board)), 2 * image.outline.inputs
        client.image, cycle = image, board.cycles
        sent = len(client.predict(X[: LINE_BYTES // sample_bytes])) * sample_bytes
        busy = sent * BITS_PER_BYTE * config.cycles_per_bit / (board.cycles - cycle)
    return {
        "image_bytes": len(bytes(image)),
        "reset_to_answer_ms": 1e3 * boot_cycles / config.clock_hz,
        "line_busy_percent": 100 * busy,
        "simulated_load_seconds": load_seconds,
        "simulated_samples_per_second": rate,
    }


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image")
    add_data_options(parser)
    add_json_option(parser)
    arguments = parser.parse_args()
    figures = measure(woodlot.Image.load(arguments.image), read_data(arguments).X)
    report(arguments, figures, {name: f"{value:,.1f}" for name, value in figures.items()})


if __name__ == "__main__":
    main()
