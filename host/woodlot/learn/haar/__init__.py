"""Training Haar cascades, after Viola and Jones."""

from .estimator import HaarCascade

__all__ = ["HaarCascade"]
