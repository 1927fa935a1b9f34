"""What pipelines are made of: registers between stages, memory ports and small encoders."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.memory import Memory


def delayed(m: Module, value: Any, cycles: int = 1, *, reset: bool = False) -> Any:
    """``value`` as it was ``cycles`` cycles ago.

    The registers have no reset unless asked, which lets synthesis use shift-register cells.
    """
    for _ in range(cycles):
        register = Signal(value.shape(), reset_less=not reset, name="delayed")
        m.d.sync += register.eq(value)
        value = register
    return value


def summed(m: Module, terms: Sequence[Value], bits: int) -> Value:
    """The low ``bits`` of the sum of the terms, which are added four at a time, a cycle a level."""
    while len(terms) > 1:
        fours = (terms[n : n + 4] for n in range(0, len(terms), 4))
        terms = [delayed(m, reduce(add, four)[:bits]) for four in fours]
    return terms[0]


def lut_ram(m: Module, name: str, shape: Any, depth: int) -> Memory:
    """Add a memory that stays out of block RAM, all of which the trees and samples need."""
    m.submodules[name] = memory = Memory(
        shape=shape, depth=depth, init=[], attrs={"ram_style": "distributed"}
    )
    return memory


def write(m: Module, memory: Memory, address: Any, word: Any, enable: Any) -> Any:
    """Give a memory a write port, and return the port."""
    port = memory.write_port()
    m.d.comb += [port.addr.eq(address), port.data.eq(word), port.en.eq(enable)]
    return port


def read(m: Module, memory: Memory, address: Any, *, after: Any = None) -> Any:
    """The word at ``address``, a cycle later; it includes what write port ``after`` was storing."""
    port = memory.read_port(transparent_for=[] if after is None else [after])
    m.d.comb += port.addr.eq(address)
    return port.data


def peek(m: Module, memory: Memory, address: Any) -> Any:
    """The word at ``address``, in the same cycle."""
    port = memory.read_port(domain="comb")
    m.d.comb += port.addr.eq(address)
    return port.data


def highest_bit(bits: Value) -> Value:
    """The place of the highest one among a power of two of bits, or zero if there is none."""
    if len(bits) == 1:
        return Const(0, 0)
    low, high = bits[: len(bits) // 2], bits[len(bits) // 2 :]
    return Cat(Mux(high.any(), highest_bit(high), highest_bit(low)), high.any())
