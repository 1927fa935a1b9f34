"""The engine alone, for other people's designs: three streams, and no CPU or flash."""

from .top import Core

__all__ = ["Core"]
