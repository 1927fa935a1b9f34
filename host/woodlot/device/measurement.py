"""Measure one schedule and placement on a device, and check its answers while at it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..image import Image
from .base import Device, Report
from .golden import GoldenDevice


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurement:
    """A run, and how many of its answers differ from the golden model's full vote."""

    placement: str
    schedule: str
    report: Report
    mismatches: int

    def figures(self) -> dict[str, Any]:
        """The run in numbers."""
        head = {"placement": self.placement, "schedule": self.schedule}
        return head | summarise(self.report) | {"mismatches": self.mismatches}


def measure(device: Device, image: Image, X: Any, placement: str, schedule: str) -> Measurement:
    """Load ``image`` and run ``X``."""
    with GoldenDevice() as golden:
        golden.load(image)
        expected = golden.run(X, "all").predictions
    device.load(image, placement)
    report = device.run(X, schedule)
    differing = (report.predictions != expected).reshape(len(expected), -1).any(axis=1)
    return Measurement(
        placement=placement, schedule=schedule, report=report, mismatches=int(differing.sum())
    )


def summarise(report: Report) -> dict[str, Any]:
    """Means over the samples. Cycles are None from the golden model, which has no clock."""
    timed = {
        "mean_cycles": report.cycles.mean(),
        "worst_cycles": report.cycles.max(),
        "mean_total_cycles": report.total_cycles.mean(),
        "visits_per_cycle": report.visits.sum() / np.maximum(report.walk_cycles.sum(), 1),
    }
    return {
        "samples": len(report.predictions),
        **{name: None if np.isnan(value) else value.item() for name, value in timed.items()},
        "mean_trees": float(report.trees.mean()),
        "mean_visits": float(report.visits.mean()),
        "mean_flash_bytes": float(report.flash_bytes.mean()),
    }


def some_of(X: Any, count: int) -> Any:
    """At most ``count`` samples, drawn with a fixed seed."""
    chosen: NDArray[np.int64] = np.sort(np.random.default_rng(0).permutation(len(X))[:count])
    return [X[n] for n in chosen] if isinstance(X, list) else X.take(chosen, axis=0)
