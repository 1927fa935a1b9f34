"""Path-node regression: the paper's three experiments, its speed, and the simulated SoC.

python bench/path_nodes.py DATA_FOLDER [--parts errors,weights,speed,soc] [--seeds 3]

The folder holds california_housing.npz and airfoil.npz. Results are printed a line of JSON each;
times are CPU seconds on one thread.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor
from threadpoolctl import threadpool_limits

import woodlot
from woodlot.device.estimate import estimate

#: Per data set, the feature whose highest fifth is the unlike region: latitude, and the angle.
REGIONS = {"california_housing": 1, "airfoil": 1}
TREES = 30
SOC_BYTES, SOC_ROWS = 1 << 20, 30


def held_out(X: Any, name: str, split: str, seed: int) -> Any:
    draws = np.random.default_rng(seed).random(len(X))
    key = draws if split == "random" else X[:, REGIONS[name]]
    return key > np.quantile(key, 0.8)


def errors(X: Any, y: Any, name: str, split: str, seeds: int) -> dict[str, Any]:
    """Squared error over the targets' variance: all rows, and the plain forest's two halves."""
    figures, chosen, never = defaultdict(list), [], X.shape[1] + 1
    for seed in range(seeds):
        test = held_out(X, name, split, seed)
        model = woodlot.PathNodeForestRegressor(TREES, random_state=seed).fit(X[~test], y[~test])
        chosen.append(model.k_)
        answers = {"auto": model.predict(X[test])}
        for k in range(1, never + 1):
            model.k_ = k
            answers["plain" if k == never else f"k={k}"] = model.predict(X[test])
        best, worst = np.array_split(np.argsort(np.abs(answers["plain"] - y[test])), 2)
        for setting, answer in answers.items():
            squares = (answer - y[test]) ** 2 / y.var()
            figures[setting].append([squares.mean(), squares[best].mean(), squares[worst].mean()])
    means = {setting: np.mean(rows, axis=0).round(5).tolist() for setting, rows in figures.items()}
    return {"set": name, "split": split, "auto_chose": chosen, "all_best_worst": means}


def weighting(X: Any, y: Any, name: str, split: str) -> dict[str, Any]:
    """Weights need leaves of several rows: one row has no variance."""
    test, result = held_out(X, name, split, 0), {"set": name, "split": split}
    for weighted in (False, True):
        model = woodlot.PathNodeForestRegressor(
            TREES, k=X.shape[1] + 1, weighted=weighted, min_samples_leaf=5, random_state=0
        )
        squares = (model.fit(X[~test], y[~test]).predict(X[test]) - y[test]) ** 2
        result["weighted" if weighted else "plain"] = squares.mean() / y.var()
    return result


def seconds(function: Any, *arguments: Any) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def speed(rows: int) -> dict[str, Any]:
    """The estimator begins by fitting the plain forest, so one run times both."""
    X, y = make_friedman1(rows + 100_000, 16, noise=1, random_state=0)
    X, plain_fits, plain_fit = X.astype(np.float32), [], RandomForestRegressor.fit
    model = woodlot.PathNodeForestRegressor(20, min_samples_leaf=20, random_state=0)
    model.fit(X[:1000], y[:1000])

    def timed_fit(forest: Any, *arguments: Any) -> Any:
        plain_fits.append(seconds(plain_fit, forest, *arguments))
        return forest

    with patch.object(RandomForestRegressor, "fit", timed_fit):
        result = {"rows": rows, "fit": seconds(model.fit, X[:rows], y[:rows]), "chose": model.k_}
    result["plain_fit"] = plain_fits[0]
    result["plain_predict"] = min(seconds(model.forest_.predict, X[rows:]) for _ in range(3))
    for k in sorted({1, 3, model.k_}):
        model.k_ = k
        result[f"predict_k={k}"] = min(seconds(model.predict, X[rows:]) for _ in range(3))
    return result


def on_the_soc(X: Any, y: Any, name: str) -> dict[str, Any]:
    test = held_out(X, name, "region", 0)
    model = woodlot.PathNodeForestRegressor(20, k=2, max_bytes=SOC_BYTES, random_state=0)
    image = woodlot.compile(model.fit(X[~test], y[~test]))
    with woodlot.connect("golden") as golden, woodlot.connect("sim") as soc:
        golden.load(image)
        soc.load(image)
        values, report = golden.predict(X[test]), soc.run(X[test][:SOC_ROWS])
    return {
        "set": name,
        "bytes": len(bytes(image)),
        "golden_error": np.abs(values - model.predict(X[test])).max(),
        "error_bound": image.about["error_bound"],
        "equals_golden": bool((report.predictions == values[:SOC_ROWS]).all()),
        "mean_cycles": report.cycles.mean(),
        "worst_cycles": int(report.cycles.max()),
        "estimate": vars(estimate(image)),
    }


def results(arguments: argparse.Namespace) -> Iterator[dict[str, Any]]:
    parts = arguments.parts.split(",")
    for name in REGIONS:
        data = np.load(arguments.folder / f"{name}.npz")
        X, y = data["X"], data["y"].astype(float)
        if "errors" in parts:
            yield from (errors(X, y, name, how, arguments.seeds) for how in ("random", "region"))
        if "weights" in parts:
            yield from (weighting(X, y, name, how) for how in ("random", "region"))
        if "soc" in parts:
            yield on_the_soc(X, y, name)
    if "speed" in parts:
        yield speed(arguments.rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", default="errors,weights,speed,soc")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=1_200_000)
    for result in results(parser.parse_args()):
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
