"""How long alignment takes, worked out without building any hardware."""

from ..forest.config import EngineConfig

#: ``filled`` comes this many cycles before the first query that is sure to see the whole sample.
NOTICE = 6
#: A row of a cost matrix takes at least this long, so that it is stored before the next needs it.
SHORTEST_RUN = 5
#: From a frame's last value to the first cell of its row.
_MIXING = 4
#: The extremes take a cycle a channel after the last value, and this many more.
SWEEP_LATENCY = 2


def fill_cycles(config: EngineConfig, channels: int, frames: int, templates: int, band: int) -> int:
    """The cycles from a recording's last value to ``filled``, when a value comes in every cycle.

    The figure is exact and does not depend on the values. Gaps in the input never raise it.
    """
    batches = -(-templates // config.aligners)
    free = start = steps = 0
    for row in range(frames):
        steps = min(row + band, frames - 1) - max(row - band - 1, 0) + 1
        run = max(steps, SHORTEST_RUN)
        if row == frames - 1:
            run = max(run, frames, config.aligners)
        arrival = (row + 1 - frames) * channels + _MIXING
        free = max(free, arrival) if row else arrival
        free += batches * run
        start = free - run
    aligned = start + steps + max(frames, config.aligners)
    return max(aligned, channels + SWEEP_LATENCY - NOTICE)
