"""What the methods share: passes over groups of trees, and powers of two."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.image import Section
from woodlot_hw.format.methods import EXPONENT_BITS

from ...image import Image
from ...image.plans import PlanReader, require
from ..interpreter import Interpreter, Outcome

Codes = NDArray[np.uint16]
Numbers = NDArray[np.int64]

#: The firmware keeps this much of a pass's sums.
_WORD = 0xFFFF_FFFF
#: Samples worked on at once.
_BATCH = 256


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
        outcomes = []
        for batch in np.split(codes, range(_BATCH, len(codes), _BATCH)):
            self._work = np.zeros((3, len(batch)), np.int64)
            outcomes.append((self._scores(batch), *self._work))
        return Outcome(*map(np.concatenate, zip(*outcomes, strict=True)))

    def scores(self, codes: Codes) -> Numbers:
        """The scores alone."""
        return self.run(codes, Schedule.ALL).scores

    @abstractmethod
    def cost(self) -> Cost:
        """Worked out from the plan, with constants measured on the simulated SoC."""

    @abstractmethod
    def _read(self, reader: PlanReader) -> None:
        """Take in the plan, and check it."""

    @abstractmethod
    def _scores(self, codes: Codes) -> Numbers:
        """The (samples, outputs) scores."""

    def _groups(self, records: NDArray[np.void]) -> list[range]:
        groups = [range(first, first + count) for first, count in records.tolist()]
        sound = [group.start < group.stop <= self.image.trees for group in groups]
        require(sound, "a pass names trees that are not there")
        return groups

    def _pass(self, trees: range, codes: NDArray[Any]) -> Numbers:
        """The engine's sums over rows that begin with these codes."""
        rows = np.zeros((len(codes), self.image.outline.inputs), np.uint16)
        rows[:, : codes.shape[1]] = codes
        outcome = self._interpreter.restricted(trees).run(rows, Schedule.ALL)
        self._work += outcome[1:]
        return outcome.scores & _WORD


def power(table: NDArray[np.uint16], exponents: Numbers) -> Numbers:
    """Two to the power of minus each exponent, between two entries of the table."""
    in_table = exponents < 16 << EXPONENT_BITS
    entries = (exponents >> 8) * in_table
    upper, lower = table[entries].astype(np.int64), table[entries + 1]
    return (upper - ((upper - lower) * (exponents & 0xFF) >> 8)) * in_table
