"""The pose SVM against a Euclidean SVM and a random forest, and on the simulated SoC.

python bench/pose_svm.py DATA_FOLDER [--parts compare,soc] [--sets fitness_poses,utkinect]

The folder holds fitness_poses.npz and utkinect.npz. There are three folds: by person for utkinect,
and by source video for fitness_poses, which names no people. Results are a line of JSON each.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import woodlot
from woodlot.device.estimate import estimate
from woodlot.features.limbs import directions

#: Poses that the simulated SoC answers: each of utkinect's takes it over a second.
SOC_POSES = {"fitness_poses": 100, "utkinect": 8}


def load(folder: Path, name: str) -> tuple[Any, Any, Any]:
    """Poses, labels and groups. A screenshot's group is the minute in which it was taken."""
    data = np.load(folder / f"{name}.npz")
    if name == "utkinect":
        return data["X"], data["y"].repeat(data["lengths"]), data["subject"].repeat(data["lengths"])
    groups = [re.sub(r"(__\d+|\.\d+)\.\w+$", "", image) for image in data["source_image"]]
    return data["X"], data["y"], np.array(groups)


def compare(X: Any, y: Any, folds: list[Any]) -> dict[str, Any]:
    """All but one take the same nine directions, so that only the classifier differs."""
    limbs = directions(X.astype(float)).reshape(len(X), -1)
    right: dict[str, int] = defaultdict(int)
    facts = defaultdict(list)
    for train, test in folds:
        ours = woodlot.PoseSVM()
        for name, model, rows in (
            ("geodesic", ours, X),
            ("geodesic_unshifted", woodlot.PoseSVM(indefinite="keep"), X),
            ("euclidean", SVC(C=10), limbs),
            ("forest", RandomForestClassifier(random_state=0), limbs),
            ("forest_on_joints", RandomForestClassifier(random_state=0), X),
        ):
            right[name] += np.sum(model.fit(rows[train], y[train]).predict(rows[test]) == y[test])
        with woodlot.connect("golden") as golden:
            golden.load(woodlot.compile(ours))
            right["golden_agrees"] += np.sum(golden.predict(X[test]) == ours.predict(X[test]))
        facts["vectors"].append(len(ours.support_vectors_))
        facts["least_eigenvalue"].append(ours.least_eigenvalue_)
    return {name: count / len(X) for name, count in right.items()} | facts


def on_the_soc(X: Any, y: Any, fold: Any, count: int) -> dict[str, Any]:
    train, test = fold
    model = woodlot.PoseSVM().fit(X[train], y[train])
    image, poses = woodlot.compile(model), X[np.random.default_rng(0).permutation(test)[:count]]
    with woodlot.connect("golden") as golden, woodlot.connect("sim") as soc:
        golden.load(image)
        soc.load(image)
        labels, report = golden.predict(poses), soc.run(poses)
    return {
        "poses": count,
        "vectors": len(model.support_vectors_),
        "bytes": len(bytes(image)),
        "equals_golden": bool((report.predictions == labels).all()),
        "agrees": np.mean(report.predictions == model.predict(poses)),
        "mean_cycles": report.cycles.mean(),
        "worst_cycles": int(report.cycles.max()),
        "estimate": vars(estimate(image)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", default="compare,soc")
    parser.add_argument("--sets", default=",".join(SOC_POSES))
    arguments = parser.parse_args()
    for name in arguments.sets.split(","):
        count = SOC_POSES[name]
        X, y, groups = load(arguments.folder, name)
        folds = list(GroupKFold(3).split(X, y, groups))
        if "compare" in arguments.parts:
            print(json.dumps({"set": name, **compare(X, y, folds)}), flush=True)
        if "soc" in arguments.parts:
            print(json.dumps({"set": name, **on_the_soc(X, y, folds[0], count)}), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
