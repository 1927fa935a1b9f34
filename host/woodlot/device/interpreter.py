"""The golden model: the engine's twin, run from an image's bytes with integers only.

It walks one tree at a time, as the engine does with ``Options.serial``.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.gestures import MAX_TEMPLATES
from woodlot_hw.format.image import Group, Section
from woodlot_hw.format.nodes import LANES, MISSING, Jump, Kind, Leaf, PlainColumn, Split, Vote
from woodlot_hw.format.records import join, pick, position

from ..features.aligner_tables import from_tables
from ..features.alignment import wide
from ..features.views import Aligned, column_value, prepare
from ..image import Image

_BRANCH, _STEM, _PLAIN = int(Kind.BRANCH), int(Kind.STEM), int(Kind.PLAIN)
_BEST_FIRST, _ROUNDS = int(Schedule.BEST_FIRST), int(Schedule.ROUNDS)
_KIND, _FAR_IS_LEFT, _LINK, _THRESHOLD, _COLUMN = (
    position(Split, name) for name in ("kind", "far_is_left", "link", "threshold", "column")
)
_OUTPUT, _VALUE = position(Leaf, "output"), position(Leaf, "value")
_OFFSET, _INDEX = position(Jump, "offset"), position(PlainColumn, "index")
_VOTE_OUTPUT, _VOTE_COUNTS = position(Vote, "output"), position(Vote, "counts")
_IS_JUMP, _MORE = join(Jump, is_jump=1), join(Leaf, more=1)
_MISSING_LEFT = join(PlainColumn, missing_left=1)
_NOT_ALIGNED = Aligned(
    np.empty((0, 0, 0), np.uint16), np.empty((0, 0, 0, 0), np.uint8), np.empty((0, 0, 0), np.uint16)
)
_NO_TRACE = np.empty((0, 2), np.int64)


class _Model(NamedTuple):
    nodes: NDArray[np.int64]
    lane_starts: NDArray[np.int64]
    #: Per tree, the index of its root in ``nodes``, and the most that it can add to a score.
    roots: NDArray[np.int64]
    reaches: NDArray[np.int64]
    #: Per output.
    biases: NDArray[np.int64]
    ceilings: NDArray[np.int64]
    firsts: NDArray[np.int64]
    ends: NDArray[np.int64]
    shared: bool
    unit: int
    resident: int


class Outcome(NamedTuple):
    """Per sample: the scores when the walk stopped, and the work done until then."""

    scores: NDArray[np.int64]
    trees: NDArray[np.int64]
    visits: NDArray[np.int64]
    flash_words: NDArray[np.int64]


class Interpreter:
    """Runs one image, of whose lanes the first ``resident`` words count as on chip."""

    def __init__(self, image: Image, resident: int) -> None:
        starts, groups = image.words(Section.LANES), image.words(Section.GROUPS)
        rows, lanes = np.divmod(np.arange(image.trees), LANES)
        entries = starts[lanes] + rows
        self._model = _Model(
            nodes=image.nodes,
            lane_starts=starts,
            roots=entries + 1 + pick(Jump, "offset", image.nodes[entries]),
            reaches=pick(Jump, "reach", image.nodes[entries]) << image.outline.unit_shift,
            biases=image.words(Section.BIASES),
            ceilings=image.words(Section.CEILINGS),
            firsts=pick(Group, "first", groups),
            ends=pick(Group, "first", groups) + pick(Group, "count", groups),
            shared=bool(image.outline.shared),
            unit=1 << image.outline.unit_shift,
            resident=resident,
        )
        self._aligner = from_tables(image.words) if image.outline.aligned else None

    def run(self, codes: NDArray[np.uint16], schedule: Schedule) -> Outcome:
        """Run (samples, inputs) codes."""
        return self._run(codes, schedule, _NO_TRACE)

    def trace(self, sample: NDArray[np.uint16], schedule: Schedule) -> list[tuple[int, int]]:
        """The lane and address of every word that one sample reads, in order."""
        trace = np.full((len(self._model.nodes), 2), -1, np.int64)
        self._run(sample[np.newaxis], schedule, trace)
        return [(lane, address) for lane, address in trace[trace[:, 0] >= 0].tolist()]

    def _run(
        self, codes: NDArray[np.uint16], schedule: Schedule, trace: NDArray[np.int64]
    ) -> Outcome:
        aligned = _NOT_ALIGNED
        if self._aligner:
            shape = len(codes), self._aligner.templates.shape[1], len(self._aligner.zeros)
            aligned = prepare(codes.reshape(shape), self._aligner)
        scores = np.tile(self._model.biases, (len(codes), 1))
        outcome = Outcome(scores, *(np.zeros(len(codes), np.int64) for _ in range(3)))
        _infer(self._model, codes, aligned, int(schedule), outcome, trace)
        return outcome


@njit(cache=True)
def _field(word: int, place: tuple[int, int]) -> int:
    return word >> place[0] & place[1]


@njit(cache=True, nogil=True)
def _infer(
    model: _Model,
    codes: NDArray[np.uint16],
    aligned: Aligned,
    schedule: int,
    outcome: Outcome,
    trace: NDArray[np.int64],
) -> None:
    nodes, scores, templates = model.nodes, outcome.scores, aligned.spans.shape[1]
    following, slack, turns = model.firsts.copy(), model.biases.copy(), model.firsts.copy()
    traced = 0
    for n in range(len(codes)):
        following[:] = model.firsts
        slack[:] = model.ceilings - model.biases
        visits = flash_words = 0
        count = 1
        while count:
            count = _choose(model, schedule, scores[n], slack, following, turns)
            for group in turns[:count]:
                tree = following[group]
                following[group] += 1
                slack[group] -= model.reaches[tree]
                outcome.trees[n] += 1
                lane_start, at = model.lane_starts[tree % LANES], model.roots[tree]
                while True:
                    word = nodes[at]
                    kind = _field(word, _KIND)
                    flash_words += at - lane_start >= model.resident
                    if traced < len(trace):
                        trace[traced] = tree % LANES, at - lane_start
                        traced += 1
                    at += 1
                    if kind == _PLAIN:
                        if word & _IS_JUMP:
                            at += _field(word, _OFFSET)
                            continue
                        scores[n, _field(word, _OUTPUT)] += _field(word, _VALUE)
                        if word & _MORE:
                            continue
                        break
                    visits += 1
                    column, threshold = _field(word, _COLUMN), _field(word, _THRESHOLD)
                    if templates:
                        template = min(group % MAX_TEMPLATES, templates - 1)
                        value = column_value(aligned, n, template, column)
                    else:
                        value = wide(codes[n, _field(column, _INDEX)])
                        if value == MISSING and column & _MISSING_LEFT:
                            value = 0
                    link = _field(word, _LINK)
                    far = (value <= threshold) == _field(word, _FAR_IS_LEFT)
                    if kind == _BRANCH:
                        at += link if far else link == 0
                    elif far:
                        worth = _field(link, _VOTE_COUNTS) * model.unit
                        scores[n, _field(link, _VOTE_OUTPUT)] += worth
                        break
                    elif kind != _STEM:
                        break
        outcome.visits[n], outcome.flash_words[n] = visits, flash_words


@njit(cache=True)
def _choose(
    model: _Model,
    schedule: int,
    scores: NDArray[np.int64],
    slack: NDArray[np.int64],
    following: NDArray[np.int64],
    turns: NDArray[np.int64],
) -> int:
    """Put in ``turns`` the groups that advance next, a tree each. Returns their number."""
    leader = scores.argmax()
    count = rivals = highest = 0
    for output in range(len(scores)):
        group = 0 if model.shared else output
        high, waiting = scores[output] + slack[group], following[group] < model.ends[group]
        if schedule == _BEST_FIRST:
            rivals += output != leader and high + (output < leader) > scores[leader]
            if waiting and (not count or high > highest):
                turns[0], highest, count = group, high, 1
        elif schedule == _ROUNDS:
            rivals += output != leader and high >= scores[leader]
            if waiting and high >= scores[leader] and not (model.shared and count):
                turns[count] = group
                count += 1
        elif waiting:
            turns[0] = group
            return 1
    return count if rivals else 0
