"""The small tables of an image, kept in LUT RAM beside whichever block reads them."""

from typing import Any

from amaranth import Module
from amaranth.lib import memory

from ..format.image import Section
from ..pipeline import lut_ram, write
from .ports import loading


def loaded_table(m: Module, load: Any, section: Section, *, bits: int, depth: int) -> memory.Memory:
    """Add to ``m`` a memory that takes one section's words from ``load``."""
    table = lut_ram(m, section.name.lower(), bits, depth)
    write(m, table, load.payload.index, load.payload.word, loading(load, section))
    return table
