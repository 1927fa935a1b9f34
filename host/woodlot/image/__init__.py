"""The flash image: its bytes, what its words mean, and which devices it fits."""

from .container import Image, assemble

__all__ = ["Image", "assemble"]
