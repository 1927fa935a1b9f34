"""Rebuild radar8.npz, the reference workload, from its public origin.

    python bench/make_radar8.py CLONE/mmwave/data DATA_FOLDER/radar8.npz

CLONE is github.com/f12markovic/mmwave-gesture-recognition at commit 48efe834fe: hand gestures
recorded with a TI AWR1642 radar by Filip Markovic (MIT licence). Each recording is cut into 19
half-overlapping windows, with 15 statistics each of all points, those of negative Doppler and those
of positive Doppler. The last quarter of each class is the test split.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

GESTURES = (
    *("letter_x", "letter_z", "spin_ccw", "spin_cw"),
    *("swipe_down", "swipe_left", "swipe_right", "swipe_up"),
)
COLUMNS = ("x", "y", "range", "peak", "doppler")
STATISTICS = (
    "count",
    *(f"{column}_{statistic}" for statistic in ("mean", "std") for column in COLUMNS),
    *("range_min", "range_max", "peak_max", "speed_max"),
)
FRAMES = 19


def statistics(points: NDArray[np.int64]) -> ArrayLike:
    if not len(points):
        return np.zeros(len(STATISTICS))
    _, _, distance, peak, doppler = points.T
    extremes = distance.min(), distance.max(), peak.max(), abs(doppler).max()
    return [8 * len(points), *points.mean(0), *points.std(0), *extremes]


def frames(path: Path) -> list[NDArray[np.float64]]:
    rows = [line.split(",")[:6] for line in path.read_text().splitlines()[1:]]
    log = np.array([row for row in rows if "None" not in row[1]], int)
    # The radar's signed columns were logged as unsigned.
    log[:, [1, 2, 5]] = log[:, [1, 2, 5]].astype(np.uint16).astype(np.int16)
    time = (log[:, 0] + 0.5) / (log[:, 0].max() + 1) * (FRAMES + 1)
    points = log[:, 1:] * [1, 1, 16, 1, 64]
    windows = (points[(time >= frame) & (time < frame + 2)] for frame in range(FRAMES))
    return [
        np.concatenate([statistics(part) for part in (w, w[w[:, 4] < 0], w[w[:, 4] > 0])])
        for w in windows
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("origin", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    X, y, split = [], [], []
    for gesture in GESTURES:
        files = {
            int(p.stem.split("_")[1]): p for p in arguments.origin.glob(f"{gesture}/sample_*.csv")
        }
        for number in sorted(files):
            X += frames(files[number])
            y.append(gesture)
            split.append("test" if number > 0.75 * len(files) else "train")
    np.savez_compressed(
        arguments.output,
        X=np.rint(X).astype(np.int16),
        lengths=np.full(len(y), FRAMES, np.int32),
        y=y,
        split=split,
        subject=np.full(len(y), -1, np.int32),
        channel_names=[f"{group}_{name}" for group in ("all", "neg", "pos") for name in STATISTICS],
    )


if __name__ == "__main__":
    main()
