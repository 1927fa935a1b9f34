"""Find gestures in a stream of frames, as the firmware's cutter.c does."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from woodlot_hw.format.stream import NO_OUTPUT, Fault

from .settings import Listening, whole_readings


class Cutter:
    """Takes a stream frame by frame, and says which frames to classify.

    After a fault nothing is cut until the stream has paused, or a whole window has been sound.
    """

    def __init__(self, listening: Listening) -> None:
        self.listening = listening
        #: Frames taken so far, and the fault that stands.
        self.frames, self.fault = 0, Fault.NONE
        #: Whether the movement under way, or the latest window, has passed ``listening.loud``.
        self.loud = False
        self._levels: dict[int, int] = {}
        self._previous: Sequence[int] = ()
        self._repeats = self._first = self._last = 0
        self._active = False
        self._due = listening.longest - 1
        # The latest window's answer, how many in a row gave it, and the last that counted.
        self._answer, self._run, self._held = NO_OUTPUT, 0, NO_OUTPUT

    def push(self, frame: Sequence[int], fault: Fault = Fault.NONE) -> range | None:
        """Take a list of readings, with its sensor's verdict. Returns the cut that it completes."""
        activity, now = self._measure(frame), self.frames
        self.frames += 1
        limit = self.listening.limit
        if not fault and limit and max(map(abs, frame)) >= limit:
            fault = Fault.CLIPPING
        if not fault and self._is_stuck(now):
            fault = Fault.STUCK
        if fault:
            self.spoil(fault)
            return None
        if self.listening.step:
            return self._slide_window(now, activity)
        return self._follow_movement(now, activity)

    def spoil(self, fault: Fault) -> None:
        """Take a fault that came with no frame."""
        self.fault, self._active, self.loud = fault, not self.listening.step, False
        self._last = self.frames - 1
        self._due = self._last + self.listening.longest
        self._forget_answers()

    def accepts(self, output: int, none: int = NO_OUTPUT) -> bool:
        """Take the answer for the latest cut. Returns whether it is a gesture to report."""
        if self.listening.step:
            self._run = self._run + 1 if output == self._answer else 1
            self._answer = output
            if self._run < self.listening.agree or output == self._held:
                return False
            self._held = output
        return output != none

    def _forget_answers(self) -> None:
        self._answer = self._held = NO_OUTPUT
        self._run = 0

    def _measure(self, frame: Sequence[int]) -> int:
        self._repeats = self._repeats + 1 if frame == self._previous else 0
        self._previous = frame
        activity, smoothing = 0, self.listening.smoothing
        for n in self.listening.watched:
            distance = frame[n]
            if not self.listening.absolute:
                distance -= self._levels.setdefault(n, frame[n] << smoothing) >> smoothing
                self._levels[n] += distance
            activity += abs(distance)
        return activity

    def _is_stuck(self, now: int) -> bool:
        frozen, repeats = self.listening.frozen, self._repeats
        if not frozen or not repeats:
            return False
        # Nothing real goes from moving to perfectly still in one frame.
        froze = self._active and repeats >= max(self.listening.pause, now - self._last)
        return froze or repeats >= frozen or self.fault == Fault.STUCK

    def _follow_movement(self, now: int, activity: int) -> range | None:
        listening = self.listening
        if activity > listening.quiet:
            if not self._active:
                self._active, self._first = True, now
            self._last = now
            if not self.fault:
                self.loud |= activity > listening.loud
                if self.loud and now - self._first >= listening.longest:
                    self.fault = Fault.TOO_LONG
        elif self._active and now - self._last >= listening.pause:
            movement = range(self._first, self._last + 1)
            is_gesture = not self.fault and self.loud and len(movement) >= listening.shortest
            self._active, self.loud, self.fault = False, False, Fault.NONE
            return movement if is_gesture else None
        return None

    def _slide_window(self, now: int, activity: int) -> range | None:
        length = self.listening.longest
        if activity > self.listening.loud:
            self.loud, self._last = True, now
        if now != self._due:
            return None
        self._due += self.listening.step
        self.fault = Fault.NONE
        self.loud &= now - self._last < length
        if not self.loud:
            self._forget_answers()
            return None
        return range(now + 1 - length, now + 1)


def cut(listening: Listening, frames: ArrayLike) -> dict[range, NDArray[np.int16]]:
    """The recordings that a board would classify in a whole stream, by their frames' numbers."""
    readings, cutter = whole_readings(frames), Cutter(listening)
    cuts = filter(None, map(cutter.push, readings.tolist()))
    return {span: readings[span.start : span.stop] for span in cuts}
