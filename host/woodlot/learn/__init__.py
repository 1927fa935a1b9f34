"""Estimators that train on the very integers that the hardware computes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .deep import DeepForestClassifier as DeepForestClassifier
    from .gestures import PAPER_RECIPE as PAPER_RECIPE
    from .gestures import GestureForest as GestureForest
    from .haar import HaarCascade as HaarCascade
    from .path_nodes import PathNodeForestRegressor as PathNodeForestRegressor
    from .poses import PoseSVM as PoseSVM

_MODULES = {
    "DeepForestClassifier": "deep",
    "GestureForest": "gestures",
    "HaarCascade": "haar",
    "PAPER_RECIPE": "gestures",
    "PathNodeForestRegressor": "path_nodes",
    "PoseSVM": "poses",
}


def __getattr__(name: str) -> Any:
    # Each estimator needs libraries that the others do not, so each loads on first use.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
