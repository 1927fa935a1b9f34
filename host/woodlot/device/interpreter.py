"""The golden model: the engine's twin, run from an image's bytes with integers only.

It walks one tree at a time, as the engine does with ``Options.serial``.
"""

from copy import copy
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.gestures import MAX_TEMPLATES
from woodlot_hw.format.nodes import LANES

from ..features.aligner_tables import from_tables
from ..features.alignment import wide
from ..features.views import Aligned, column_value, prepare
from ..image import Image
from .full_vote import both_ways, full_vote
from .program import CELLS, COLUMN, LEFT, THRESHOLD, TO_LEAF, Program, decode

_BEST_FIRST, _ROUNDS = int(Schedule.BEST_FIRST), int(Schedule.ROUNDS)
_NOT_ALIGNED = Aligned(
    np.empty((0, 0, 0), np.uint16), np.empty((0, 0, 0, 0), np.uint8), np.empty((0, 0, 0), np.uint16)
)
_NO_TRACE = np.empty((0, 2), np.int64)
#: Samples aligned at once.
_BLOCK = 1024
#: For small steps, in which counting references to the arrays would outweigh the work.
_inlined = njit(cache=True, _nrt=False, forceinline=True)  # type: ignore[call-overload]


class Outcome(NamedTuple):
    """Per sample: the scores when the walk stopped, and the work done until then."""

    scores: NDArray[np.int64]
    trees: NDArray[np.int64]
    visits: NDArray[np.int64]
    flash_words: NDArray[np.int64]


class Interpreter:
    """Runs one image, of whose lanes the first ``resident`` words count as on chip."""

    def __init__(self, image: Image, resident: int) -> None:
        self.program, self._resident = decode(image), resident
        self._aligner = from_tables(image.words) if image.outline.aligned else None

    def run(self, codes: NDArray[np.uint16], schedule: Schedule) -> Outcome:
        """Run (samples, inputs) codes."""
        return self._run(codes, schedule, _NO_TRACE)

    def restricted(self, trees: range) -> "Interpreter":
        """An interpreter that walks just these of a shared group's trees."""
        part = copy(self)
        firsts, ends = (np.full_like(self.program.firsts, n) for n in (trees.start, trees.stop))
        part.program = self.program._replace(firsts=firsts, ends=ends)
        return part

    def trace(self, sample: NDArray[np.uint16], schedule: Schedule) -> list[tuple[int, int]]:
        """The lane and address of every word that one sample reads, in order."""
        trace = np.full((self.program.lane_starts[-1], 2), -1, np.int64)
        self._run(sample[np.newaxis], schedule, trace)
        return [(lane, address) for lane, address in trace[trace[:, 0] >= 0].tolist()]

    def scores(self, codes: NDArray[np.uint16]) -> NDArray[np.int64]:
        """The scores of the full vote. For plain rows this is far quicker than :meth:`run`."""
        if self._aligner:
            return self.run(codes, Schedule.ALL).scores
        scores = np.empty((len(codes), len(self.program.biases)), np.int64)
        full_vote(self.program, codes, scores)
        return scores

    def _run(
        self, codes: NDArray[np.uint16], schedule: Schedule, trace: NDArray[np.int64]
    ) -> Outcome:
        scores = np.tile(self.program.biases, (len(codes), 1))
        outcome = Outcome(scores, *(np.zeros(len(codes), np.int64) for _ in range(3)))
        for first in range(0, len(codes), _BLOCK):
            rows = slice(first, first + _BLOCK)
            block, part = codes[rows], Outcome(*(figures[rows] for figures in outcome))
            if self._aligner:
                shape = len(block), self._aligner.templates.shape[1], len(self._aligner.zeros)
                sources = block, prepare(block.reshape(shape), self._aligner)
            else:
                sources = both_ways(block), _NOT_ALIGNED
            _infer(self.program, *sources, int(schedule), self._resident, part, trace)
        return outcome


@njit(cache=True, nogil=True)
def leaders(scores: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each sample's label. NumPy's ``argmax`` takes longer over a short row than a tree does."""
    found = np.empty(len(scores), np.int64)
    for n in range(len(scores)):
        found[n] = _leader(scores[n])
    return found


@_inlined
def _leader(scores: NDArray[np.int64]) -> int:
    """The first output with the highest score."""
    leader, highest = 0, scores[0]
    for output in range(len(scores)):
        leader = output if scores[output] > highest else leader
        highest = max(highest, scores[output])
    return leader


@njit(cache=True, nogil=True)
def _infer(
    program: Program,
    codes: NDArray[np.uint16],
    aligned: Aligned,
    schedule: int,
    resident: int,
    outcome: Outcome,
    trace: NDArray[np.int64],
) -> None:
    cells, scores, templates = program.cells, outcome.scores, aligned.spans.shape[1]
    following, slack, turns = program.firsts.copy(), program.slacks.copy(), program.firsts.copy()
    words, traced = program.lane_starts[-1], 0
    for n in range(len(codes)):
        # Assigning whole arrays would add more than a second to compiling this.
        for group in range(len(slack)):
            following[group], slack[group] = program.firsts[group], program.slacks[group]
        visits, flash_words, count = 0, 0, 1
        while count:
            count = _choose(program, schedule, scores[n], slack, following, turns)
            for turn in range(count):
                group = turns[turn]
                tree, template = following[group], min(group % MAX_TEMPLATES, templates - 1)
                following[group] += 1
                slack[group] -= program.reaches[tree]
                outcome.trees[n] += 1
                lane_start, link = program.lane_starts[tree % LANES], wide(program.roots[tree])
                while link:
                    node = link // CELLS
                    flash_words += lane_start + resident <= node < words
                    if traced < len(trace) and node < words:
                        trace[traced, 0], trace[traced, 1] = tree % LANES, node - lane_start
                        traced += 1
                    if link & TO_LEAF:
                        scores[n, program.outputs[node]] += program.values[node]
                        link = wide(program.sequels[node])
                        continue
                    visits += program.is_split[node]
                    if templates:
                        value = column_value(aligned, n, template, wide(cells[link + COLUMN]))
                    else:
                        value = wide(codes[n, cells[link + COLUMN]])
                    link = wide(cells[link + LEFT + (value > cells[link + THRESHOLD])])
        outcome.visits[n], outcome.flash_words[n] = visits, flash_words


@_inlined
def _choose(
    program: Program,
    schedule: int,
    scores: NDArray[np.int64],
    slack: NDArray[np.int64],
    following: NDArray[np.int64],
    turns: NDArray[np.int64],
) -> int:
    """Put in ``turns`` the groups that advance next, a tree each. Returns their number."""
    leader = _leader(scores)
    count = rivals = highest = 0
    for output in range(len(scores)):
        group = 0 if program.shared else output
        high, waiting = scores[output] + slack[group], following[group] < program.ends[group]
        if schedule == _BEST_FIRST:
            rivals += output != leader and high + (output < leader) > scores[leader]
            if waiting and (not count or high > highest):
                turns[0], highest, count = group, high, 1
        elif schedule == _ROUNDS:
            rivals += output != leader and high >= scores[leader]
            if waiting and high >= scores[leader] and not (program.shared and count):
                turns[count] = group
                count += 1
        elif waiting:
            turns[0] = group
            return 1
    return count if rivals else 0
