"""The simulated SoC as a device."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.link import Mode
from woodlot_hw.format.store import install
from woodlot_hw.haar.preset import with_vision
from woodlot_hw.progress import progress
from woodlot_hw.sim.board import Board, SimulationError
from woodlot_hw.sim.flash_chip import FlashChip
from woodlot_hw.soc.config import SocConfig

from ..errors import DeviceError
from ..files import write_whole
from ..image import Image
from ..image.cascades import is_cascade
from .batches import Answers
from .linked import LinkedDevice

#: Short enough that an interrupt is noticed at once.
_SLICE_CYCLES = 1 << 14

_log = logging.getLogger(__name__)


class SimWire:
    """Runs a simulated board for as long as the host is listening to it."""

    name = "the simulated SoC"
    #: The cycles that a request may take outside the engine, whose time the firmware limits.
    #: Checking and loading an image that fills the flash takes under half of this.
    budget = 1 << 28

    def __init__(self, board: Board) -> None:
        self._given = board

    @property
    def board(self) -> Board:
        """The board at the far end."""
        return self._given

    def send(self, data: bytes) -> None:
        """Queue bytes for the SoC."""
        self.board.send(data)

    def listen(self) -> Iterator[bytes]:
        """Bytes from the SoC, until it has nothing left to do."""
        board, resting = self.board, False
        limit = board.cycles - board.engine_cycles + self.budget
        while not resting:
            if board.cycles - board.engine_cycles > limit:
                raise DeviceError(f"{self.name} is still busy after {self.budget:,} cycles")
            resting = self._run(_SLICE_CYCLES)
            if not board.chip.powered:
                raise DeviceError(f"{self.name} has lost power")
            while data := board.receive():
                yield data

    def close(self) -> None:
        """End the simulation."""
        self.board.close()

    def _run(self, cycles: int) -> bool:
        return self.board.run(cycles)


class _OwnWire(SimWire):
    """Builds its board when first needed, so that only the preset that is used ever is."""

    def __init__(
        self, config: SocConfig, build: Callable[[SocConfig], Board], trace_cycles: int
    ) -> None:
        self._config, self._build, self._closed = config, build, False
        self._board: Board | None = None
        self._cycles_to_trace, self._is_tracing = trace_cycles, False

    @property
    def board(self) -> Board:
        if self._closed:
            raise SimulationError("the simulated board has been closed")
        if self._board is None:
            self._board = self._build(self._config)
        return self._board

    def choose(self, config: SocConfig) -> None:
        if config != self._config and self._board:
            self._board.close()
            self._board.chip.power_cycle()
            self._board = None
        self._config = config

    @contextmanager
    def tracing(self) -> Iterator[None]:
        self._is_tracing = True
        try:
            yield
        finally:
            self._is_tracing = False

    def close(self) -> None:
        self._closed = True
        if self._board:
            self._board.close()

    def _run(self, cycles: int) -> bool:
        if not (self._is_tracing and self._cycles_to_trace > 0):
            return super()._run(cycles)
        board, started = self.board, self.board.cycles
        board.record(True)
        try:
            resting = board.run(min(cycles, self._cycles_to_trace))
        finally:
            board.record(False)
        self._cycles_to_trace -= board.cycles - started
        if self._cycles_to_trace <= 0:
            _log.warning("The waveforms end here, to spare the disk. Predicting goes on.")
        return resting


class SimDevice(LinkedDevice):
    """The SoC's own Verilog and firmware under Verilator, beside a pin-level flash chip.

    Parameters
    ----------
    trace
        An FST file to fill with the waveforms of predictions.
    trace_cycles
        The most cycles to put in that file. Each can take most of a kilobyte.
    through_link
        Make ``load`` update the flash as on a board, rather than fill it and reset the SoC.
    config
        The SoC. By default it is the Nexys4's, with whichever preset the loaded image needs.
    chip
        The flash. By default it is a blank S25FL128S, as it leaves the factory.
    """

    def __init__(
        self,
        *,
        trace: str | os.PathLike[str] | None = None,
        trace_cycles: int = 200_000,
        through_link: bool = False,
        config: SocConfig | None = None,
        chip: FlashChip | None = None,
    ) -> None:
        if trace is not None:
            # Verilator would abort the whole process on a path that it cannot write.
            write_whole(Path(trace), b"")
        self._through_link, self._has_presets = through_link, config is None
        config = config or SocConfig()
        chip = chip or FlashChip(clock_hz=config.clock_hz)
        build = partial(Board, chip=chip, trace=trace)
        self._wire = _OwnWire(config, build, 0 if trace is None else trace_cycles)
        super().__init__(self._wire)

    @property
    def board(self) -> Board:
        """The simulated board."""
        return self._wire.board

    def _load(self, image: Image, placement: str, *, overwrite: bool = False) -> None:
        if self._has_presets:
            self._wire.choose(with_vision(SocConfig()) if is_cascade(image) else SocConfig())
        super()._load(image, placement, overwrite=overwrite)

    def _install(self, image: Image, overwrite: bool) -> None:
        if self._through_link:
            return super()._install(image, overwrite)
        raw, memory = bytes(image), self.board.chip.memory
        address = install(raw, start=self.board.config.model_start, end=len(memory))
        memory[address : address + len(raw)] = np.frombuffer(raw, np.uint8)
        self.board.reset()
        with progress("Booting the simulated SoC"):
            trouble = self.identify().trouble
        if trouble:
            raise DeviceError(trouble)

    def _search_frame(self, levels: Any, min_neighbors: int) -> Any:
        with self._wire.tracing():
            return super()._search_frame(levels, min_neighbors)

    def _exchange(self, samples: NDArray[Any], schedule: Schedule, mode: Mode) -> Answers:
        with self._wire.tracing():
            return super()._exchange(samples, schedule, mode)
