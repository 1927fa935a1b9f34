"""Compare images with the libraries that trained them: seven data sets, every family, defaults.

    python bench/exactness.py DATA_FOLDER [--sim ROWS] [--cache FOLDER]

DATA_FOLDER holds letter, adult, yeast, california_housing and airfoil as .npz files with X and y.
Models are fitted on a seeded 70% of the rows and compared on all of them. Exits 1 on a mismatch.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from copy import copy
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import datasets, ensemble, tree
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier, XGBRegressor

import woodlot
from woodlot.compiler.imported.check import Agreement, compare

BUNDLED = {"digits": datasets.load_digits, "breast_cancer": datasets.load_breast_cancer}
REGRESSION = ("california_housing", "airfoil")
SETS = (*BUNDLED, "letter", "adult", "yeast", *REGRESSION)
FAMILIES = {
    "tree": (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor),
    "forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor),
    "extra": (ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor),
    "boosting": (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor),
    "histogram": (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor),
    "xgboost": (XGBClassifier, XGBRegressor),
    "lightgbm": (LGBMClassifier, LGBMRegressor),
}


def load(folder: Path, name: str) -> tuple[Any, Any]:
    """Rows and targets. Classes are numbered, because XGBoost takes nothing else."""
    if name in BUNDLED:
        return BUNDLED[name](return_X_y=True)
    with np.load(folder / f"{name}.npz") as file:
        X, y = file["X"], file["y"]
    return X, y if name in REGRESSION else np.unique(y, return_inverse=True)[1]


def fit(family: str, X: Any, y: Any, is_regression: bool) -> Any:
    X, _, y, _ = train_test_split(X, y, test_size=0.3, random_state=0)
    quiet = {"verbose": -1} if family == "lightgbm" else {}
    return FAMILIES[family][is_regression](random_state=0, **quiet).fit(X, y)


def summary(agreement: Agreement) -> str:
    return (
        f"{agreement.rows} rows, {agreement.differing_labels} labels differ, "
        f"{agreement.rows_beyond_bound} beyond, largest {agreement.largest_error:.1e}"
    )


def trial(model: Any, X: Any, golden: Any, sim: Any, rows: int) -> Iterator[str | Agreement]:
    """What happens to one model, step by step."""
    started = time.perf_counter()
    image = woodlot.compile(model)
    yield f"{image.decision_nodes} splits, {len(bytes(image))} bytes"
    yield f"{time.perf_counter() - started:.1f} s"
    yield f"bound {image.about['error_bound']:.1e}" + "*" * ("worst_case_error" in image.about)
    golden.load(image)
    yield compare(model, golden, X)
    if sim is None:
        return
    try:
        sim.load(image)
    except woodlot.Error as error:
        if "bytes of flash" not in str(error):
            raise
        yield f"refused: {error}"
        model = copy(model)
        model.estimators_ = model.estimators_[:10]
        model.n_estimators = len(model.estimators_)
        yield f"with {model.n_estimators} trees"
        sim.load(woodlot.compile(model))
    yield compare(model, sim, X[np.random.default_rng(0).choice(len(X), rows, replace=False)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--sim", type=int, default=0, metavar="ROWS", help="rows to simulate too")
    parser.add_argument("--cache", type=Path, help="keep fitted models in this folder")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=FAMILIES)
    arguments = parser.parse_args()
    cached_fit = joblib.Memory(arguments.cache, verbose=0).cache(fit)
    golden, sim = woodlot.connect("golden"), woodlot.connect("sim") if arguments.sim else None
    failed = False
    for name, family in product(arguments.sets, arguments.families):
        X, y = load(arguments.folder, name)
        model = cached_fit(family, X, y, name in REGRESSION)
        cells = [name, family]
        try:
            for step in trial(model, X, golden, sim, arguments.sim):
                if isinstance(step, Agreement):
                    failed |= bool(step.differing_labels or step.rows_beyond_bound)
                cells.append(summary(step) if isinstance(step, Agreement) else step)
        except woodlot.Error as error:
            failed = True
            cells.append(f"failed: {error}")
        print(" | ".join(cells), flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
