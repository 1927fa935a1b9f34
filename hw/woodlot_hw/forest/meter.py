"""The counters from which every published cycle count is read."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..pipeline import delayed
from .config import EngineConfig
from .ports import Readings
from .walker import READ_LATENCY


class Meter(wiring.Component):
    """Count from a sample's first value until its answer is valid, and then hold.

    ``reads``, ``visits`` and ``votes`` have a bit for each walker. A read does not count if the
    walkers are ``paused`` when its word arrives.
    """

    def __init__(self, config: EngineConfig) -> None:
        super().__init__(
            {
                "value": In(1),
                "last_value": In(1),
                "answered": In(1),
                "dealt": In(range(config.walkers + 1)),
                "paused": In(1),
                "reads": In(config.walkers),
                "visits": In(config.walkers),
                "votes": In(config.walkers),
                "flash_byte": In(1),
                "readings": Out(Readings),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        readings = self.readings
        entering, running, has_read = Signal(), Signal(), Signal()
        walking = Signal.like(readings.walk_cycles)
        arrives = delayed(m, self.reads.any(), READ_LATENCY, reset=True)
        reads = delayed(m, arrives & ~self.paused, reset=True)
        votes = delayed(m, self.votes.any(), reset=True)
        visits = delayed(m, sum(self.visits), reset=True)
        # The counters restart a cycle late, to keep the input's handshake out of their path.
        begun = delayed(m, self.value & ~entering, reset=True)
        sealed = delayed(m, self.last_value, reset=True)
        with m.If(self.value):
            m.d.sync += entering.eq(~self.last_value)

        with m.If(self.answered):
            m.d.sync += running.eq(0)
        with m.Elif(running):
            m.d.sync += [
                readings.cycles.eq(readings.cycles + 1),
                readings.total_cycles.eq(readings.total_cycles + 1),
                readings.trees.eq(readings.trees + self.dealt),
                readings.visits.eq(readings.visits + visits),
                readings.flash_bytes.eq(readings.flash_bytes + self.flash_byte),
            ]
            with m.If(reads | has_read):
                m.d.sync += [has_read.eq(1), walking.eq(walking + 1)]
            with m.If(votes):
                m.d.sync += readings.walk_cycles.eq(walking)
        with m.If(begun):
            m.d.sync += [readings.eq(0), running.eq(1), has_read.eq(0)]
            m.d.sync += [readings.total_cycles.eq(2), walking.eq(READ_LATENCY + 1)]
        with m.If(sealed):
            m.d.sync += readings.cycles.eq(2)
        return m
