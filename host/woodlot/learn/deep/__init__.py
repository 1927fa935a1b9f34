"""The weighted deep forest: ``scanning`` and ``cascade``, both made of ``forests``."""

from .estimator import DeepForestClassifier

__all__ = ["DeepForestClassifier"]
