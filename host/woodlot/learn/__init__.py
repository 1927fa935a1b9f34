"""Estimators that train on the very integers that the hardware computes."""

from .gestures import PAPER_RECIPE, GestureForest

__all__ = ["PAPER_RECIPE", "GestureForest"]
