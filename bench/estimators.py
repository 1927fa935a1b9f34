"""Time woodlot's estimators through each host interface, beside scikit-learn's nearest.

python bench/estimators.py [--kinds gestures,path-node,deep-forest,pose-svm] [--commands]

The rows are synthetic. Times are CPU milliseconds on one thread, after a first call.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from host import command_seconds, seconds
from sklearn.base import clone
from sklearn.datasets import make_classification, make_regression
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import woodlot

TRAINING, MANY = 3000, 10_000
ROWS = TRAINING + MANY


class Contest(NamedTuple):
    """Our estimator with its settings, a peer, and rows for both."""

    estimator: type
    settings: dict[str, Any]
    peer: Any
    X: Any
    y: Any


def gestures() -> Contest:
    """Noisy curves of 24 frames and 6 channels. The peer has as many trees, and no alignment."""
    rng, y = np.random.default_rng(0), np.arange(ROWS) % 6
    X = rng.normal(size=(6, 24, 6))[y].cumsum(axis=1) + rng.normal(0, 12, (ROWS, 24, 6))
    flatten = FunctionTransformer(lambda recordings: recordings.reshape(len(recordings), -1))
    peer = make_pipeline(flatten, RandomForestClassifier(300, max_depth=10, random_state=0))
    return Contest(woodlot.GestureForest, {}, peer, X, y)


def path_node() -> Contest:
    settings = {"n_estimators": 40, "min_samples_leaf": 5, "max_features": 8, "random_state": 0}
    X, y = make_regression(ROWS, 24, noise=20, random_state=0)
    peer = RandomForestRegressor(**settings)
    return Contest(woodlot.PathNodeForestRegressor, settings, peer, X, y)


def deep_forest() -> Contest:
    """Two layers of four forests, each of five folds' five trees: as many as the peer has."""
    settings = {"n_estimators": 5, "min_layers": 2, "max_layers": 2, "random_state": 0}
    X, y = make_classification(ROWS, 40, n_informative=12, n_classes=5, random_state=0)
    peer = RandomForestClassifier(200, random_state=0)
    return Contest(woodlot.DeepForestClassifier, settings, peer, X, y)


def pose_svm() -> Contest:
    """Twelve poses of 25 joints, each shaken."""
    rng, y = np.random.default_rng(0), np.arange(ROWS) % 12
    X = rng.normal(size=(12, 75))[y] + rng.normal(0, 0.6, (ROWS, 75))
    return Contest(woodlot.PoseSVM, {}, SVC(C=10), X, y)


CONTESTS = {
    "gestures": gestures,
    "path-node": path_node,
    "deep-forest": deep_forest,
    "pose-svm": pose_svm,
}


def once(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def show(what: str, ours: float, theirs: float | None = None) -> None:
    beside = "" if theirs is None else f"{theirs * 1e3:10.2f}{theirs / ours:8.1f}x"
    print(f"  {what:28}{ours * 1e3:10.2f}{beside}", flush=True)


def time_python(contest: Contest) -> None:
    model, peer = contest.estimator(**contest.settings), contest.peer
    X, y, unseen = contest.X[:TRAINING], contest.y[:TRAINING], contest.X[TRAINING:]
    clone(model).fit(X[:100], y[:100])
    show(f"fit {TRAINING:,} rows", *(once(partial(each.fit, X, y)) for each in (model, peer)))
    image = woodlot.compile(model)
    show(f"compile {len(bytes(image)):,} bytes", once(partial(woodlot.compile, model)))
    with woodlot.connect("golden") as golden:
        show("golden load", seconds(partial(golden.load, image)))
        for rows in (unseen[:1], unseen):
            theirs = seconds(partial(peer.predict, rows))
            for name, call in (
                ("predict", model.predict),
                ("golden predict", golden.predict),
                ("golden run", golden.run),
            ):
                show(f"{name} {len(rows):,}", seconds(partial(call, rows)), theirs)


def time_commands(kind: str, contest: Contest, folder: Path) -> None:
    def table(name: str, rows: slice) -> Path:
        np.savez(folder / name, X=contest.X[rows], y=contest.y[rows])
        return folder / name

    settings = [f"--set={name}={value}" for name, value in contest.settings.items()]
    image, training = folder / "model.wlot", table("training.npz", slice(TRAINING))
    options = "--kind", kind, "--jobs=1", "--no-evaluation", "-o", image, *settings
    show("woodlot train", command_seconds("train", training, *options))
    for count in (1, MANY):
        rows = table("unseen.npz", slice(TRAINING, TRAINING + count))
        show(f"woodlot run {count:,}", command_seconds("run", image, rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", default=",".join(CONTESTS))
    parser.add_argument("--commands", action="store_true", help="time train and run as well")
    arguments = parser.parse_args()
    for kind in arguments.kinds.split(","):
        contest = CONTESTS[kind]()
        print(f"{kind:30}{'woodlot':>10}{'peer':>10}{'ratio':>9}")
        time_python(contest)
        if arguments.commands:
            with tempfile.TemporaryDirectory() as folder:
                time_commands(kind, contest, Path(folder))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
