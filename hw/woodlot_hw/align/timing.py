"""How long alignment takes, worked out without building any hardware."""

from ..forest.config import EngineConfig

#: ``filled`` comes this many cycles before the first query that is sure to see the whole sample.
NOTICE = 6
#: A row of a cost matrix takes at least this long, so that it is stored before the next needs it.
SHORTEST_RUN = 6
#: From a frame's last value to the first cell of its row.
_MIXING = 4
#: The extremes are written for two channels a cycle, once this many have followed the last value.
SWEEP_DELAY = 9


def fill_cycles(config: EngineConfig, channels: int, frames: int, templates: int, band: int) -> int:
    """The cycles from a recording's last value to ``filled``, when a value comes in every cycle.

    The figure is exact and does not depend on the values. Gaps in the input never raise it.
    """
    # Cycles count from the last value. A run's first cell waits for its frame, for the run before
    # to have had its time, and for a cycle in which to fetch its diagonal neighbour.
    free = fetched = corner = -frames * channels
    for row in range(frames):
        arrival = (row + 1 - frames) * channels + _MIXING
        cells = min(row + band, frames - 1) - max(row - band, 0) + 1
        length = max(cells, SHORTEST_RUN)
        if row == frames - 1:
            length = max(length, frames, config.aligners)
        for _ in range(0, templates, config.aligners):
            start = max(arrival, free, fetched if row > band else free)
            free, corner = start + length, start + cells
            fetched = corner + (row + band >= frames)
    aligned = corner + max(frames, config.aligners)
    return max(aligned, SWEEP_DELAY + (channels + 1) // 2 - NOTICE)
