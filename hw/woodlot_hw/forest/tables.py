"""The small tables of an image, kept beside whichever block reads them."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import memory

from ..format.image import Section
from ..pipeline import lut_ram, write
from .ports import loading


def loaded_table(m: Module, load: Any, section: Section, *, bits: int, depth: int) -> memory.Memory:
    """Add to ``m`` a LUT RAM that takes one section's words from ``load``."""
    table = lut_ram(m, section.name.lower(), bits, depth)
    write(m, table, load.payload.index, load.payload.word, loading(load, section))
    return table


def loaded_word(m: Module, load: Any, section: Section, shape: Any) -> Any:
    """Add to ``m`` a register that takes a section's only word from ``load``."""
    register = Signal(shape, name=section.name.lower())
    with m.If(loading(load, section)):
        m.d.sync += register.eq(load.payload.word)
    return register
