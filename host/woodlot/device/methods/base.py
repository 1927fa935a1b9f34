"""What the methods share: passes over groups of trees."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.image import Section

from ...image import Image
from ...image.plans import PlanReader, require
from ..interpreter import Interpreter, Outcome

Codes = NDArray[np.uint16]
Numbers = NDArray[np.int64]
#: Gives the engine's sums over some trees, for rows that begin with the given codes.
Pass = Callable[[range, NDArray[Any]], Numbers]

#: The firmware keeps this much of a pass's sums.
_WORD = 0xFFFF_FFFF
#: Samples worked on at once.
_BATCH = 1024


class Cost(NamedTuple):
    """What one sample asks of a device."""

    #: The CPU's cycles outside passes, with a flash clock of a quarter of its own.
    expected: int
    worst: int
    #: Per pass, its trees.
    passes: list[range]


class Twin(ABC):
    """Runs one image as the firmware does. Raises ``ImageError`` if the plan makes no sense."""

    def __init__(self, image: Image, resident: int) -> None:
        self.image = image
        self._interpreter = Interpreter(image, resident)
        self._read(PlanReader(image.section(Section.METHOD)))

    def run(self, codes: Codes, schedule: Schedule) -> Outcome:
        """Run (samples, inputs) codes. Every pass walks all its trees, whatever the schedule."""
        return Outcome(*map(np.concatenate, zip(*map(self._run, _batches(codes)), strict=True)))

    def scores(self, codes: Codes) -> Numbers:
        """The scores alone, which is several times quicker than counting the work too."""

        def make_pass(trees: range, rows: NDArray[Any]) -> Numbers:
            return self._interpreter.restricted(trees).scores(self._padded(rows)) & _WORD

        return np.concatenate([self._scores(batch, make_pass) for batch in _batches(codes)])

    @abstractmethod
    def cost(self) -> Cost:
        """Worked out from the plan, with constants measured on the simulated SoC."""

    @abstractmethod
    def _read(self, reader: PlanReader) -> None:
        """Take in the plan, and check it."""

    @abstractmethod
    def _scores(self, codes: Codes, make_pass: Pass) -> Numbers:
        """The (samples, outputs) scores."""

    def _groups(self, records: NDArray[np.void]) -> list[range]:
        groups = [range(first, first + count) for first, count in records.tolist()]
        sound = [group.start < group.stop <= self.image.trees for group in groups]
        require(sound, "a pass names trees that are not there")
        return groups

    def _run(self, codes: Codes) -> Outcome:
        work = np.zeros((3, len(codes)), np.int64)

        def make_pass(trees: range, rows: NDArray[Any]) -> Numbers:
            outcome = self._interpreter.restricted(trees).run(self._padded(rows), Schedule.ALL)
            work[:] += outcome[1:]
            return outcome.scores & _WORD

        return Outcome(self._scores(codes, make_pass), *work)

    def _padded(self, rows: NDArray[Any]) -> Codes:
        padded = np.zeros((len(rows), self.image.outline.inputs), np.uint16)
        padded[:, : rows.shape[1]] = rows
        return padded


def _batches(codes: Codes) -> list[Codes]:
    return np.split(codes, range(_BATCH, len(codes), _BATCH))
