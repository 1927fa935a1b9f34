"""Count cycles on the simulated Nexys4, for each workload.

python bench/cycles.py DATA_FOLDER
"""

import json
import time
from typing import Any

import numpy as np
import workloads

import woodlot
from woodlot.device.estimate import estimate
from woodlot.device.measurement import measure, some_of
from woodlot.device.translator import Translator
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.image import Section
from woodlot_hw.sim.engine import EngineSimulator

EVERY = 1 << 30
#: Per workload: placement, schedule and the number of seeded test samples.
RUNS = {
    workloads.reference: (
        ("auto", "best-first", EVERY),
        ("auto", "all", 200),
        ("flash", "best-first", 200),
        ("flash", "rounds", 20),
        ("flash", "all", 20),
    ),
    workloads.digits: (("auto", "best-first", EVERY), ("auto", "all", EVERY)),
    workloads.boosted: (("auto", "best-first", 500),),
    workloads.letter: (("auto", "best-first", 50), ("flash", "best-first", 50)),
}


def run(device: Any, workload: workloads.Workload, *settings: Any) -> dict[str, Any]:
    (placement, schedule, count), (model, image, X, y) = settings, workload
    X, y = some_of(X, count), some_of(y, count)
    device.load(image, placement)
    started = time.process_time()
    result = measure(device, image, X, placement, schedule)
    seconds, predictions = time.process_time() - started, result.report.predictions
    return result.figures() | {
        "differing_from_model": int(np.sum(predictions != model.predict(X))),
        "accuracy": float(np.mean(predictions == y)),
        "estimate": vars(estimate(image, placement=placement)),
        "simulated_per_second": len(X) / seconds,
    }


def interval(workload: workloads.Workload) -> float:
    """Cycles between answers of the Nexys4's engine, with samples offered back to back."""
    config, image = EngineConfig(), workload.image
    engine = EngineSimulator(config)
    engine.load(image.table_words(config.lane_words), image.section(Section.NODES))
    codes = Translator(image).codes(workload.X)
    result = engine.run(
        codes, overlap=True, schedule=Schedule.BEST_FIRST, resident=config.lane_words
    )
    assert np.array_equal(
        workload.model.classes_[result.labels], workload.model.predict(workload.X)
    )
    return float(result.answered_at[-1] / len(codes))


def main() -> None:
    folder, figures = workloads.data_folder(__doc__), {}
    with woodlot.connect("sim") as device:
        for make, runs in RUNS.items():
            workload = make(folder)
            workload.image.save(workloads.OUTPUT / f"{make.__name__}.wlot")
            figures[make.__name__] = row = {
                "bytes": len(bytes(workload.image)),
                "decision_nodes": workload.image.decision_nodes,
                "runs": [run(device, workload, *settings) for settings in runs],
            }
            if make is workloads.boosted:
                row["interval"] = interval(workload)
            print(make.__name__, json.dumps(row, indent=2), flush=True)
    (workloads.OUTPUT / "cycles.json").write_text(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
