"""Estimators that train on the very integers that the hardware computes."""

from .deep import DeepForestClassifier
from .gestures import PAPER_RECIPE, GestureForest
from .haar import HaarCascade
from .path_nodes import PathNodeForestRegressor
from .poses import PoseSVM

__all__ = [
    "PAPER_RECIPE",
    "DeepForestClassifier",
    "GestureForest",
    "HaarCascade",
    "PathNodeForestRegressor",
    "PoseSVM",
]
