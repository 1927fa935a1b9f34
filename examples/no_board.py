"""Record, train, load and watch a gesture recogniser with no board.

`woodlot serve` stands in for the board. Real smartwatch recordings are played into its
accelerometer, in the order in which `woodlot record` asks for them. With a board, leave out
`serve` and `--on`, and wave.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager

import numpy as np

from woodlot.cli import main as woodlot
from woodlot.demo.streams import watch_recordings, with_rests

GESTURES = ["ABD", "ER", "ROW"]
REPEATS = 4


def run(*words: str) -> None:
    print("$ woodlot", *words, flush=True)
    if status := woodlot(words):
        raise SystemExit(status)


@contextmanager
def board_that_feels(repetitions: range) -> Iterator[str]:
    """The port of a simulated board, on which one person does each exercise in turn."""
    X, y, people = watch_recordings()
    rows = [np.flatnonzero((y == name) & (people == people[0])) for name in GESTURES]
    order = [each[repetition] for repetition in repetitions for each in rows]
    np.save("waving.npy", with_rests([X[row] for row in order], y[order]).frames)
    command = [sys.executable, "-m", "woodlot", "serve", "--accelerometer", "waving.npy"]
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        with board_that_feels(range(REPEATS)) as port:
            options = ["--repeats", str(REPEATS), "--rate", "12.5", "--on", port]
            run("record", "mine.npz", *GESTURES, *options)
        run("train", "mine.npz", "-o", "mine.wlot", "--trees", "20")
        with board_that_feels(range(REPEATS, REPEATS + 2)) as port:
            run("live", "mine.wlot", "--count", str(2 * len(GESTURES)), "--on", port)


if __name__ == "__main__":
    main()
