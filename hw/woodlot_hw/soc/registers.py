"""The bus decoder, and the registers behind it."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..format.registers import COUNT
from .bus import Bus


class Registers(wiring.Component):
    """Serve the upper half of the CPU's addresses in two cycles, and pass the lower half to RAM.

    What the registers mean is declared, before elaboration, with the three methods.
    """

    cpu: In(Bus)
    ram: Out(Bus)

    def __init__(self) -> None:
        #: The word being written, valid along with the register's strobe.
        self.written = Signal(32, reset_less=True)
        self._strobes: dict[int, Signal] = {}
        self._sources: dict[int, Any] = {}
        self._stores: list[tuple[Signal, Any]] = []
        super().__init__()

    def strobe(self, register: int) -> Signal:
        """High for one cycle when the CPU touches ``register``: the cycle a read samples."""
        return self._strobes.setdefault(register, Signal(name=f"strobe_{register:d}"))

    def reads(self, register: int, source: Any) -> None:
        """Reading ``register`` gives ``source``."""
        self.strobe(register)
        self._sources[register] = source

    def stores(self, register: int, target: Any) -> None:
        """Writing ``register`` sets ``target``."""
        self._stores.append((self.strobe(register), target))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        cpu, ram = self.cpu, self.ram
        ours, acting, done = cpu.address[-1], Signal(), Signal()
        number, word = cpu.address[: (COUNT - 1).bit_length()], Signal(32, reset_less=True)
        m.d.comb += [
            ram.request.eq(cpu.request & ~ours),
            ram.address.eq(cpu.address),
            ram.write.eq(cpu.write),
            ram.write_data.eq(cpu.write_data),
            cpu.done.eq(ram.done | done),
            cpu.read_data.eq(Mux(done, word, ram.read_data)),
        ]

        begins = Signal()
        m.d.comb += begins.eq(cpu.request & ours & ~acting & ~done)
        m.d.sync += [acting.eq(begins), done.eq(acting), self.written.eq(cpu.write_data)]
        for register, strobe in self._strobes.items():
            m.d.sync += strobe.eq(begins & (number == int(register)))
        chosen = 0
        for register, source in self._sources.items():
            chosen |= Mux(self._strobes[register], Value.cast(source), 0)
        m.d.sync += word.eq(chosen)
        for strobe, target in self._stores:
            with m.If(strobe):
                m.d.sync += target.eq(self.written)
        return m
