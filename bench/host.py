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
from pathlib import Path
from typing import Any

import numpy as np
import workloads
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.tree import DecisionTreeClassifier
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


def beside_its_model(model: Any, X: Any) -> str:
    with woodlot.connect("golden") as golden:
        golden.load(woodlot.compile(model))
        ours, theirs = (seconds(partial(each.predict, X)) for each in (golden, model))
    return f"{len(X):,} rows: golden {ours * 1e3:.2f} ms, {theirs / ours:.1f}x predict"


def time_workloads(folder: Path) -> None:
    for make in (workloads.reference, workloads.digits, workloads.boosted, workloads.letter):
        model, image, X, _ = make(folder)
        path, rows = (workloads.OUTPUT / f"{make.__name__}.{end}" for end in ("wlot", "npy"))
        image.save(path)
        np.save(rows, X[:100])
        info, run = command_seconds("info", path), command_seconds("run", path, rows)
        print(f"{make.__name__}: woodlot info {info:.2f} s, run on 100 rows {run:.2f} s")
        for some in (X[:1], X):
            print(f"  {beside_its_model(model, some)}")


def time_single_trees() -> None:
    """The golden model's worst case: it ranks every tested feature, and a walk reads only a few."""
    rng = np.random.default_rng(0)
    for features, depth in ((16, 3), (16, 8), (16, None), (64, None), (500, None)):
        X = rng.normal(size=(50_000, features))
        y = np.digitize(X[:, :4].sum(axis=1) + rng.normal(size=len(X)) / 2, [-1, 1])
        model = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X[:5000], y[:5000])
        print(f"one tree, depth {depth}, {features} features, {beside_its_model(model, X)}")


def time_compiling() -> None:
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


def main() -> None:
    folder = workloads.data_folder(__doc__)
    print(f"woodlot --help: {command_seconds('--help'):.2f} s")
    time_workloads(folder)
    time_single_trees()
    time_compiling()


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
