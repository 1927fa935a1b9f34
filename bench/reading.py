"""Time woodlot.read on many small files and on one large table, at two sizes each."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import woodlot
import woodlot.data.samples  # So that loading pandas is not timed.

FRAMES = 50
HEADER = "time,ax,ay,az,gx,gy,gz"


def recordings(count: int) -> list[list[str]]:
    """The lines of seeded recordings. A hundred distinct ones are enough to time a parser."""
    values = np.random.default_rng(0).normal(size=(100, FRAMES, 6))
    distinct = [
        [f"{20 * n}," + ",".join(f"{value:.6f}" for value in frame) for n, frame in enumerate(one)]
        for one in values
    ]
    return [distinct[n % 100] for n in range(count)]


def small_files(folder: Path, count: int) -> Path:
    for n, lines in enumerate(recordings(count)):
        path = folder / f"person{n % 7}" / f"gesture{n % 10}" / f"{n}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([HEADER, *lines, ""]))
    return folder


def long_table(folder: Path, count: int) -> Path:
    path = folder / "long.csv"
    with path.open("w") as file:
        file.write(f"recording,label,{HEADER}\n")
        for n, lines in enumerate(recordings(count)):
            file.writelines(f"{n},gesture{n % 10},{line}\n" for line in lines)
    return path


def main() -> None:
    cases = (small_files, 1_000), (small_files, 10_000), (long_table, 5_400), (long_table, 54_000)
    for write, count in cases:
        with TemporaryDirectory() as folder:
            path = write(Path(folder), count)
            size = sum(file.stat().st_size for file in Path(folder).rglob("*.csv"))
            start = time.process_time()
            found = len(woodlot.read(path))
            seconds = time.process_time() - start
        print(
            f"{write.__name__:12}{found:7,} recordings{size / 1e6:5.0f} MB{seconds:6.2f} s of CPU"
        )


if __name__ == "__main__":
    main()
