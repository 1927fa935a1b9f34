"""Where the aligner keeps its tables."""

from typing import Any

from amaranth import Module
from amaranth.lib.memory import Memory

from ..pipeline import lut_ram


def has_block_tables(aligners: int) -> bool:
    """An engine with few aligners is meant for a small FPGA, which has too few LUTs for tables."""
    return aligners <= 2


def table(m: Module, name: str, shape: Any, depth: int, aligners: int) -> Memory:
    """Add a table. No word of it that matters may be read in the cycle that writes it."""
    if not has_block_tables(aligners):
        return lut_ram(m, name, shape, depth)
    m.submodules[name] = memory = Memory(
        shape=shape, depth=depth, init=[], attrs={"no_rw_check": 1}
    )
    return memory
