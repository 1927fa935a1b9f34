"""The models and rows on which every speed figure is measured."""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.datasets import load_digits
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split

import woodlot

OUTPUT = Path("build/bench")


class Workload(NamedTuple):
    """A fitted model, its image and its test set."""

    model: Any
    image: woodlot.Image
    X: Any
    y: Any


def data_folder(description: str | None) -> Path:
    """The command line's one argument: the folder with radar8.npz and letter.npz."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", metavar="DATA_FOLDER", type=Path)
    OUTPUT.mkdir(parents=True, exist_ok=True)
    return parser.parse_args().folder


def reference(folder: Path) -> Workload:
    model = woodlot.GestureForest(n_estimators=50, max_depth=10, n_frames=19, random_state=0)
    return _fit(model, *_split(folder / "radar8.npz"))


def letter(folder: Path) -> Workload:
    return _fit(RandomForestClassifier(random_state=0), *_split(folder / "letter.npz"))


def digits(folder: Path) -> Workload:
    parts = train_test_split(*load_digits(return_X_y=True), test_size=0.3, random_state=0)
    return _fit(RandomForestClassifier(100, max_depth=10, random_state=0), *parts)


def boosted(folder: Path) -> Workload:
    """100 trees of depth 4 on 16 features: is a letter in the first half of the alphabet?"""
    X, X_test, y, y_test = _split(folder / "letter.npz")
    model = GradientBoostingClassifier(n_estimators=100, max_depth=4, random_state=0)
    return _fit(model, X, X_test, y < "N", y_test < "N")


def _split(path: Path) -> tuple[Any, Any, Any, Any]:
    data = woodlot.read(path)
    test = data.split == "test"
    return data.X[~test], data.X[test], data.y[~test], data.y[test]


def _fit(model: Any, X: Any, X_test: Any, y: Any, y_test: Any) -> Workload:
    return Workload(model.fit(X, y), woodlot.compile(model), X_test, y_test)
