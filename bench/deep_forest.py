"""The weighted deep forest against the original and a plain forest, and on the simulated SoC.

python bench/deep_forest.py DATA_FOLDER [--sets letter,adult,yeast,madelon,digits] [--seeds 0,1,2]

The folder holds NAME.npz with X and y. Each seed draws its own 80/20 split. Results are printed as
they come, a line of JSON each; times are CPU seconds on one thread.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

import woodlot
from woodlot.device.estimate import estimate
from woodlot.learn.deep.forests import Trainer

ORIGINAL = {"reorder": False, "differences": False, "logistic": False, "weighted": False}
FLASH_BYTES = 12 << 20
DIGITS_BYTES = 3 << 20


def timed_fit(model: Any, X: Any, y: Any) -> dict[str, float]:
    """The time of the whole fit, and of the part that only grows trees."""
    growing, grow = [], Trainer.grow

    def timed_grow(*arguments: Any) -> Any:
        start = time.process_time()
        trees = grow(*arguments)
        growing.append(time.process_time() - start)
        return trees

    with patch.object(Trainer, "grow", timed_grow):
        start = time.process_time()
        model.fit(X, y)
        return {"seconds": time.process_time() - start, "growing_seconds": sum(growing)}


def compare(X: Any, y: Any, seed: int) -> dict[str, Any]:
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, random_state=seed)
    plain = RandomForestClassifier(random_state=seed).fit(X, y)
    result: dict[str, Any] = {"plain": plain.score(X_test, y_test)}
    for name, settings in (("original", ORIGINAL), ("weighted", {})):
        model = woodlot.DeepForestClassifier(random_state=seed, **settings)
        result[name] = timed_fit(model, X, y)
        result[name] |= {"accuracy": model.score(X_test, y_test), "layers": len(model.layers_)}
    if seed == 0:
        try:
            result["bytes"] = len(bytes(woodlot.compile(model)))
        except woodlot.ModelError as error:
            result["refusal"] = str(error)
    return result


def shrunk(X: Any, y: Any, seed: int) -> dict[str, Any]:
    """A model that fits the flash."""
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, random_state=seed)
    model = woodlot.DeepForestClassifier(max_bytes=FLASH_BYTES, random_state=seed).fit(X, y)
    image = woodlot.compile(model)
    with woodlot.connect("golden") as golden:
        golden.load(image)
        accuracy = np.mean(golden.predict(X_test) == y_test)
    return {"bytes": len(bytes(image)), "trees": image.trees, "golden": accuracy}


def on_the_soc(seed: int, rows: int) -> dict[str, Any]:
    """Digits as images. So many of the first seed's test ``rows`` are simulated."""
    split = train_test_split(*load_digits(return_X_y=True), test_size=0.2, random_state=seed)
    X, X_test, y, y_test = split
    model = woodlot.DeepForestClassifier(
        10,
        min_layers=2,
        scan_estimators=10,
        input_shape=(8, 8),
        max_bytes=DIGITS_BYTES,
        random_state=seed,
    ).fit(X, y)
    image = woodlot.compile(model)
    with woodlot.connect("golden") as golden:
        golden.load(image)
        shares, labels = golden.predict_proba(X_test), golden.predict(X_test)
    result = {
        "layers": len(model.layers_),
        "trees": image.trees,
        "bytes": len(bytes(image)),
        "estimator": model.score(X_test, y_test),
        "golden": np.mean(labels == y_test),
    }
    if seed == 0:
        with woodlot.connect("sim") as soc:
            soc.load(image)
            report, same = soc.run(X_test[:rows]), soc.predict_proba(X_test[:3]) == shares[:3]
        result |= {
            "soc": np.mean(report.predictions == y_test[:rows]),
            "equals_golden": bool(same.all() and (report.predictions == labels[:rows]).all()),
            "mean_cycles": report.cycles.mean(),
            "worst_cycles": int(report.cycles.max()),
            "estimate": vars(estimate(image)),
        }
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", default="letter,adult,yeast,madelon,digits")
    parser.add_argument("--seeds", default="0,1,2")
    parser.add_argument("--soc-rows", type=int, default=360)
    parser.add_argument("--shrunk", action="store_true", help="fit the flash with max_bytes")
    arguments = parser.parse_args()
    # Loading the compiled loops is no part of any fit's time.
    woodlot.compile(woodlot.DeepForestClassifier(1).fit(*load_digits(return_X_y=True)))
    for seed in map(int, arguments.seeds.split(",")):
        for name in arguments.sets.split(","):
            if name == "digits":
                result = on_the_soc(seed, arguments.soc_rows)
            else:
                data = np.load(arguments.folder / f"{name}.npz")
                result = (shrunk if arguments.shrunk else compare)(data["X"], data["y"], seed)
            print(json.dumps({"set": name, "seed": seed, **result}), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
