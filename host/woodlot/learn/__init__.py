"""Estimators that train on the very integers that the hardware computes."""

from .gestures import GestureForest

__all__ = ["GestureForest"]
