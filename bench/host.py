"""Time the host's side: starting a command, compiling, and the golden model beside scikit-learn.

    python bench/host.py DATA_FOLDER

Times are of the CPU, on one core, and the least of three runs.
"""

import resource
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import workloads
from sklearn.ensemble import ExtraTreesRegressor
from threadpoolctl import threadpool_limits

import woodlot


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    work()
    times = []
    for _ in range(3):
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)


def command_seconds(*words: object) -> float:
    command = [sys.executable, "-m", "woodlot", *map(str, words)]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    return seconds(run, lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))


def main() -> None:
    folder = workloads.data_folder(__doc__)
    print(f"woodlot --help: {command_seconds('--help'):.2f} s")
    for make in (workloads.reference, workloads.digits, workloads.boosted, workloads.letter):
        model, image, X, _ = make(folder)
        path = workloads.OUTPUT / f"{make.__name__}.wlot"
        image.save(path)
        print(f"{make.__name__}: woodlot info {command_seconds('info', path):.2f} s")
        with woodlot.connect("golden") as golden:
            golden.load(image)
            for rows in (X[:1], X):
                ours, theirs = (seconds(partial(each.predict, rows)) for each in (golden, model))
                print(
                    f"  {len(rows)} rows: golden {ours * 1e3:.2f} ms, {theirs / ours:.1f}x predict"
                )

    rows = np.random.default_rng(0).normal(size=(50_000, 9))
    for trees in (1, 10, 100):
        model = ExtraTreesRegressor(trees, max_features=1, random_state=0)
        model.fit(rows[:, 1:], rows[:, 0])
        spent = seconds(partial(woodlot.compile, model))
        nodes = sum(each.tree_.node_count for each in model.estimators_)
        tracemalloc.start()
        woodlot.compile(model)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"compile {nodes:,} nodes: {spent:.2f} s, {peak / 1e6:,.0f} MB of arrays")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
