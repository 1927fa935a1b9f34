"""The core as Verilog, with all that another design needs to run a model on it."""

from .bundle import bundle, load_words, smallest_core

__all__ = ["bundle", "load_words", "smallest_core"]
