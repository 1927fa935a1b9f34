"""Draw a stream on a terminal: its signal or range-Doppler map, and the latest votes."""

from collections import deque
from typing import Any

import numpy as np
from rich.bar import Bar
from rich.table import Table
from rich.text import Text

from ..stream import Frame, Gesture, Trouble

_WIDTH = 64
_MOST_CHANNELS = 8
_HEIGHTS, _SHADES = "▁▂▃▄▅▆▇█", " ░▒▓█"
#: A trace is stretched to its range, but to no less than this: noise should look small.
_LEAST_RANGE = 64
#: Each shade of the map is one doubling above its median, which is the noise.
_SHADE_STEP = 16


class Scope:
    """Takes events, and can be shown by rich at any moment, from any thread."""

    def __init__(self, about: dict[str, Any]) -> None:
        self._labels, self._channels = about["labels"], about["features"]
        self._frames: deque[Frame] = deque(maxlen=_WIDTH)
        self._gesture: Gesture | None = None

    def take(self, event: Gesture | Trouble | Frame) -> None:
        """Note an event."""
        if isinstance(event, Frame):
            self._frames.append(event)
        elif isinstance(event, Gesture):
            self._gesture = event

    def __rich__(self) -> Table:
        grid, frames, gesture = Table.grid(padding=(0, 2)), self._frames.copy(), self._gesture
        if frames and (levels := frames[-1].map) is not None:
            shades = np.clip((levels - np.median(levels)) // _SHADE_STEP, 0, len(_SHADES) - 1)
            for gate, row in reversed(list(enumerate(shades.astype(int)))):
                grid.add_row(f"range {gate}", "".join(2 * _SHADES[shade] for shade in row))
            grid.add_row("speed", "away".ljust(_WIDTH - len("towards")) + "towards")
        elif frames:
            traces = np.array([frame.readings for frame in frames]).T[:_MOST_CHANNELS]
            for channel, trace in enumerate(traces):
                span = max(np.ptp(trace) + 1, _LEAST_RANGE)
                heights = (trace - trace.min()) * len(_HEIGHTS) // span
                name = self._channels[channel] if self._channels else channel
                grid.add_row(Text(str(name)), "".join(_HEIGHTS[n] for n in heights), str(trace[-1]))
        for output, votes in enumerate(gesture.votes if gesture else ()):
            assert gesture is not None
            name = Text(str(self._labels[output]), "bold" if output == gesture.output else "")
            grid.add_row(name, Bar(max(*gesture.votes, 1), 0, votes, width=_WIDTH), str(votes))
        return grid
