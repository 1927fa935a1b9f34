"""Find gestures in a stream of frames, as the firmware's cutter.c does."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from woodlot_hw.format.stream import Fault

from ..errors import DataError
from .events import Trouble
from .settings import Listening, whole_readings

_SOUND, _STUCK = int(Fault.NONE), int(Fault.STUCK)
_CLIPPING, _TOO_LONG = int(Fault.CLIPPING), int(Fault.TOO_LONG)
_RULES = (
    *("absolute", "smoothing", "quiet", "loud", "limit", "frozen"),
    *("pause", "shortest", "longest", "step"),
)
#: The settings, and then what is known after a frame. ``first`` and ``last`` are the moving frames
#: of the movement that is ``active``, and ``due`` is the frame that ends the next sliding window.
_STATE = np.dtype(
    [(name, np.int64) for name in (*_RULES, "frames", "fault", "repeats", "first", "last", "due")]
    + [("active", bool), ("stirred", bool)]
)
#: A frame's activity, the fault that then stands, whether ``loud`` has been passed, and any cut.
_MARK = np.dtype([(name, np.int64) for name in ("activity", "fault", "stirred", "start", "stop")])


class Cut(NamedTuple):
    """Frames to classify: their numbers, and their readings."""

    frames: range
    recording: NDArray[np.int16]


class Calm:
    """A movement that passed ``loud`` is over, and so is any run of windows that it stirred."""


class Cutter:
    """Takes a stream in pieces of any length, and says which frames to classify.

    After a fault nothing is cut until the stream has paused, or a whole window has been sound.
    """

    def __init__(self, listening: Listening, readings: int) -> None:
        if readings <= max(listening.watched):
            raise DataError(f"frames of {readings} readings have none at {max(listening.watched)}")
        self._state = np.zeros(1, _STATE)
        for name in _RULES:
            self._state[name] = getattr(listening, name)
        self._state["due"] = listening.longest - 1
        self._watched = np.unique(listening.watched)
        self._levels = np.zeros(len(self._watched), np.int64)
        # The frames that a later cut may need.
        self._recent = np.empty((0, readings), np.int16)
        self._kept = listening.longest + listening.pause
        #: Of each frame that was last fed.
        self.activity = np.zeros(0, np.int64)
        # Compile now, rather than while a board is sending frames.
        self.feed(self._recent)

    def feed(self, frames: ArrayLike, faults: Any = Fault.NONE) -> list[Cut | Calm | Trouble]:
        """Take the next (frames, readings), and the sensor's verdict on each or on all."""
        new, state = whole_readings(frames), self._state[0]
        if new.shape[1] != self._recent.shape[1]:
            raise DataError(f"a frame has {new.shape[1]} readings, not {self._recent.shape[1]}")
        known, begun = np.concatenate([self._recent, new]), int(state["frames"])
        marks, verdicts = np.zeros(len(new), _MARK), np.full(len(new), faults, np.uint8)
        fault, stirred, oldest = state["fault"], state["stirred"], begun - len(self._recent)
        _mark(self._state, self._watched, self._levels, known, verdicts, marks)
        self._recent, self.activity = known[-self._kept :], marks["activity"]

        troubled = np.diff(marks["fault"], prepend=fault) != 0
        calmed = np.diff(marks["stirred"], prepend=stirred) < 0
        events: list[Cut | Calm | Trouble] = []
        for n in np.flatnonzero(troubled | calmed | marks["stop"]).tolist():
            _, fault, _, start, stop = marks[n].item()
            if troubled[n]:
                events.append(Trouble(Fault(fault), begun + n + 1))
            if stop:
                events.append(Cut(range(start, stop), known[start - oldest : stop - oldest]))
            if calmed[n]:
                events.append(Calm())
        return events

    def closing_pause(self) -> NDArray[np.int16] | None:
        """Frames at rest that end the movement under way, if any, for a stream that has run out.

        None if the readings were still changing fast: that movement has been broken off.
        """
        state = self._state[0]
        if state["step"] or not state["stirred"]:
            return self._recent[:0]
        last = self._recent[-2:, self._watched].astype(np.int64)
        if state["last"] == state["frames"] - 1 and abs(last[-1] - last[0]).sum() > state["quiet"]:
            return None
        rest = self._recent[-1:].copy()
        rest[:, self._watched] = self._levels >> state["smoothing"]
        return rest.repeat(state["last"] + state["pause"] + 1 - state["frames"], axis=0)


def cut(listening: Listening, frames: ArrayLike) -> dict[range, NDArray[np.int16]]:
    """The recordings that a board would classify in a whole stream, by their frames' numbers."""
    readings = whole_readings(frames)
    events = Cutter(listening, readings.shape[1]).feed(readings)
    return dict(event for event in events if isinstance(event, Cut))


@njit(cache=True, nogil=True)
def _mark(
    states: NDArray[Any],
    watched: NDArray[np.int64],
    levels: NDArray[np.int64],
    known: NDArray[np.int16],
    faults: NDArray[np.uint8],
    marks: NDArray[Any],
) -> None:
    """Fill in a mark for each of the last frames that are ``known``."""
    state = states[0]
    for n in range(len(marks)):
        row, now, mark = len(known) - len(marks) + n, state.frames, marks[n]
        clipped, repeated, activity = False, now > 0, np.int64(0)
        for reading in range(known.shape[1]):
            clipped |= 0 < state.limit <= abs(np.int64(known[row, reading]))
            repeated &= known[row, reading] == known[row - 1, reading]
        for place, reading in enumerate(watched):
            distance = np.int64(known[row, reading])
            if not state.absolute:
                if now == 0:
                    levels[place] = distance << state.smoothing
                distance -= levels[place] >> state.smoothing
                levels[place] += distance
            activity += abs(distance)
        state.frames += 1
        state.repeats = state.repeats + 1 if repeated else 0

        if faults[n] or clipped or _is_stuck(state, now):
            state.fault = faults[n] or (_CLIPPING if clipped else _STUCK)
            state.active, state.stirred = not state.step, False
            state.last, state.due = now, now + state.longest
        elif state.step:
            _slide_window(state, now, activity, mark)
        else:
            _follow_movement(state, now, activity, mark)
        mark.activity, mark.fault, mark.stirred = activity, state.fault, state.stirred


@njit(cache=True, nogil=True)
def _is_stuck(state: Any, now: int) -> bool:
    if not state.frozen or not state.repeats:
        return False
    # Nothing real goes from moving to perfectly still in one frame.
    froze = state.active and state.repeats >= max(state.pause, now - state.last)
    return froze or state.repeats >= state.frozen or state.fault == _STUCK


@njit(cache=True, nogil=True)
def _follow_movement(state: Any, now: int, activity: np.int64, mark: Any) -> None:
    if activity > state.quiet:
        if not state.active:
            state.active, state.first = True, now
        state.last = now
        if not state.fault:
            state.stirred |= activity > state.loud
            if state.stirred and now - state.first >= state.longest:
                state.fault = _TOO_LONG
    elif state.active and now - state.last >= state.pause:
        if state.stirred and not state.fault and state.last - state.first + 1 >= state.shortest:
            mark.start, mark.stop = state.first, state.last + 1
        state.active, state.stirred, state.fault = False, False, _SOUND


@njit(cache=True, nogil=True)
def _slide_window(state: Any, now: int, activity: np.int64, mark: Any) -> None:
    if activity > state.loud:
        state.stirred, state.last = True, now
    if now == state.due:
        state.due, state.fault = now + state.step, _SOUND
        state.stirred &= now - state.last < state.longest
        if state.stirred:
            mark.start, mark.stop = now + 1 - state.longest, now + 1
