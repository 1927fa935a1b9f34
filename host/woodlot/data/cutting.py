"""Cut an unbroken log into recordings: at its pauses, or into windows."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError
from .options import Options

_SMOOTHING = 5
#: Movement begins where activity is this far from rest to the peaks, and lasts while above _LOW.
_HIGH, _LOW = 0.35, 0.1
_LEAST_CONTRAST = 3


def spans(frames: NDArray[Any], options: Options, where: str) -> NDArray[np.intp]:
    """(recordings, 2): the first frame of each recording in a log, and the one after its last."""
    window = options.window
    if window and window > len(frames):
        return np.empty((0, 2), np.intp)
    if not options.cut:
        assert window
        firsts = np.arange(0, len(frames) - window + 1, options.step or window)
    else:
        bursts = _bursts(_activity(frames), options.gap, where)
        if not window:
            return bursts
        firsts = np.clip((bursts.sum(axis=1) - window) // 2, 0, len(frames) - window)
    return np.column_stack([firsts, firsts + window])


def _activity(frames: NDArray[Any]) -> NDArray[np.float64]:
    """How much the channels move around each frame, each in units of its own noise."""
    spread = pd.DataFrame(frames).rolling(_SMOOTHING, center=True, min_periods=1).std(ddof=0)
    noise = np.maximum(spread.quantile(0.2), spread.max() / 100).replace(0, 1)
    return (spread / noise).mean(axis=1).to_numpy()


def _bursts(activity: NDArray[np.float64], gap: int | None, where: str) -> NDArray[np.intp]:
    rest = np.quantile(activity, 0.2)
    # Not a quantile, which would depend on how much of the log is rest.
    peak = np.median(activity[activity >= (rest + activity.max()) / 4 + rest / 2])
    if peak <= _LEAST_CONTRAST * rest:
        raise DataError(f"{where}: no pauses or no movement to cut at; use --window without --cut")
    moving = activity > max(rest + _LOW * (peak - rest), 2 * rest)
    bursts = np.flatnonzero(np.diff(moving, prepend=False, append=False)).reshape(-1, 2)
    strong = np.concatenate([[0], np.cumsum(activity > rest + _HIGH * (peak - rest))])
    # A gesture may halt as it turns. Joining the halves lengthens the usual burst, so go twice.
    for _ in range(2):
        real = bursts[strong[bursts[:, 1]] > strong[bursts[:, 0]]]
        usual = _usual_length(real)
        apart = bursts[1:, 0] - bursts[:-1, 1] > (gap or usual / 3)
        bursts = np.column_stack([bursts[np.r_[True, apart], 0], bursts[np.r_[apart, True], 1]])
    real = bursts[strong[bursts[:, 1]] > strong[bursts[:, 0]]]
    return real[4 * (real[:, 1] - real[:, 0]) >= _usual_length(real)]


def _usual_length(bursts: NDArray[np.intp]) -> float:
    sizes = bursts[:, 1] - bursts[:, 0]
    return float(np.median(np.repeat(sizes, sizes)))
