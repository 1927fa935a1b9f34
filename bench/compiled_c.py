"""Time the same forests as compiled C on one core of this host. Needs gcc and the bench extra.

    python bench/compiled_c.py DATA_FOLDER

Each row is timed alone, with its features already in the cache, and its quickest of several passes
over all rows counts. For the reference model that is the forests alone: alignment comes free.
"""

import ctypes
import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import emlearn
import numpy as np
import tl2cgen
import treelite
import workloads
from numba import njit
from numpy.typing import NDArray
from treelite.model_builder import Metadata, ModelBuilder, PostProcessorFunc, TreeAnnotation

from woodlot.device.translator import Translator
from woodlot.features.views import column_values, prepare

PASSES = 9
_CLOCK = ctypes.CDLL(None).clock_gettime
_CLOCK.argtypes = ctypes.c_int, ctypes.c_void_p
_MONOTONIC = time.CLOCK_MONOTONIC


@njit
def _now(clock: Any, stamp: NDArray[np.int64]) -> int:
    clock(_MONOTONIC, stamp.ctypes.data)
    return stamp[0] * 1_000_000_000 + stamp[1]


@njit
def _time_rows(clock: Any, predict: Any, rows: Any, argument: int, results: Any) -> Any:
    best, stamp, row = np.full(len(rows), np.inf), np.zeros(2, np.int64), rows[0].copy()
    for _ in range(PASSES):
        for n in range(len(rows)):
            row[:], results[n] = rows[n], 0
            before, started = _now(clock, stamp), _now(clock, stamp)
            answer = predict(row.ctypes.data, argument, results[n].ctypes.data)
            best[n] = min(best[n], _now(clock, stamp) - started - (started - before))
            if argument:
                results[n, 0] = answer
    return best


def _compiled(folder: Path, name: str) -> Callable[..., int]:
    command = ["gcc", "-O2", "-march=native", "-shared", "-fPIC", "-w", f"-I{emlearn.includedir}"]
    subprocess.run([*command, *folder.glob("*.c"), "-o", folder / "peer.so", "-lm"], check=True)
    function = getattr(ctypes.CDLL(str(folder.resolve() / "peer.so")), name)
    function.argtypes = ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p
    return function


def with_tl2cgen(name: str, trees: treelite.Model, rows: Any, outputs: int) -> tuple[Any, Any]:
    """Per row, nanoseconds and scores. Branches are annotated from the test rows themselves."""
    folder, rows = workloads.OUTPUT / f"tl2cgen-{name}", rows.astype(trees.input_type)
    folder.mkdir(exist_ok=True)
    tl2cgen.annotate_branch(trees, tl2cgen.DMatrix(rows), folder / "branches.json", nthread=1)
    tl2cgen.generate_c_code(trees, folder, {"annotate_in": str(folder / "branches.json")})
    scores = np.zeros((len(rows), outputs), trees.output_type)
    return _time_rows(_CLOCK, _compiled(folder, "predict"), rows, 0, scores), scores


def with_emlearn(name: str, model: Any, rows: Any) -> tuple[Any, Any]:
    """Per row, nanoseconds and the class's number. emlearn takes hard votes."""
    folder = workloads.OUTPUT / f"emlearn-{name}"
    folder.mkdir(exist_ok=True)
    emlearn.convert(model, method="inline").save(file=str(folder / "peer.c"), name="peer")
    predict, answers = _compiled(folder, "peer_predict"), np.zeros((len(rows), 1))
    return _time_rows(_CLOCK, predict, rows.astype(np.int16), rows.shape[1], answers), answers[:, 0]


def gesture_trees(workload: workloads.Workload) -> tuple[treelite.Model, NDArray[np.uint16]]:
    """The trees, and rows that hold the aligned values that each class's trees use."""
    model, trees = workload.model, workload.model.trees_
    codes, classes = Translator(workload.image).codes(workload.X), len(model.classes_)
    aligned = prepare(codes.reshape(len(codes), model.n_frames, -1), model.aligner_)
    sizes = np.diff(trees.roots, append=len(trees.votes))
    used, features = np.unique(
        np.repeat(trees.classes, sizes) << 16 | trees.columns, return_inverse=True
    )
    rows = [column_values(aligned, k, used[used >> 16 == k].astype("u2")) for k in range(classes)]
    builder = ModelBuilder(
        threshold_type="float32",
        leaf_output_type="float32",
        metadata=Metadata(len(used), "kMultiClf", False, 1, [classes], (1, 1)),
        tree_annotation=TreeAnnotation(len(sizes), [0] * len(sizes), trees.classes.tolist()),
        postprocessor=PostProcessorFunc("identity_multiclass"),
        base_scores=[0.0] * classes,
    )
    for root, size in zip(trees.roots.tolist(), sizes.tolist(), strict=True):
        builder.start_tree()
        for node in range(root, root + size):
            builder.start_node(node)
            left, right = trees.children[node].tolist()
            if left < 0:
                builder.leaf(float(trees.votes[node]))
            else:
                builder.numerical_test(
                    int(features[node]),
                    float(trees.thresholds[node]),
                    default_left=False,
                    opname="<=",
                    left_child_key=left,
                    right_child_key=right,
                )
            builder.end_node()
        builder.end_tree()
    return builder.commit(), np.concatenate(rows).T.copy()


def main() -> None:
    folder, figures = workloads.data_folder(__doc__), {}

    def note(name: str, workload: workloads.Workload, nanoseconds: Any, answers: Any) -> None:
        labels = workload.model.classes_[answers.astype(int)]
        differing = int(np.sum(labels != workload.model.predict(workload.X)))
        figures[name] = {"microseconds": nanoseconds.mean() / 1e3, "differing": differing}
        print(name, figures[name], "of", len(labels), flush=True)

    digits, boosted = workloads.digits(folder), workloads.boosted(folder)
    note("digits, emlearn", digits, *with_emlearn("digits", digits.model, digits.X))
    times, scores = with_tl2cgen(
        "digits", treelite.sklearn.import_model(digits.model), digits.X, 10
    )
    note("digits, tl2cgen", digits, times, scores.argmax(1))
    trees = treelite.sklearn.import_model(boosted.model)
    times, scores = with_tl2cgen("boosted", trees, boosted.X, 1)
    note("boosted, tl2cgen", boosted, times, scores[:, 0] > 0.5)
    reference = workloads.reference(folder)
    times, scores = with_tl2cgen("reference", *gesture_trees(reference), 8)
    note("reference, tl2cgen", reference, times, scores.argmax(1))
    (workloads.OUTPUT / "compiled_c.json").write_text(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
