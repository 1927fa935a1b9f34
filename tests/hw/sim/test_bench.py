import pytest
from amaranth import Module
from amaranth.lib import stream, wiring
from amaranth.lib.fifo import SyncFIFO
from amaranth.lib.wiring import In, Out, connect, flipped

from woodlot_hw.sim.bench import BenchError, run_bench


class ClearsABit(wiring.Component):
    """Its Verilog has a memory's zeros, which are left out, and a zero that must not be."""

    given: In(stream.Signature(8))
    taken: Out(stream.Signature(8))

    def elaborate(self, platform):
        m = Module()
        m.submodules.queue = queue = SyncFIFO(width=8, depth=4)
        connect(m, flipped(self.given), queue.w_stream)
        connect(m, queue.r_stream, flipped(self.taken))
        with m.If(queue.r_rdy):
            m.d.comb += self.taken.payload[1].eq(0)
        return m


def test_a_bench_passes_only_if_tests_ran_and_passed():
    run_bench(ClearsABit(), "hw.sim.bench_example", testcase="right")
    with pytest.raises(BenchError, match="1 of the 2 tests"):
        run_bench(ClearsABit(), "hw.sim.bench_example")
    with pytest.raises(BenchError, match="no test"):
        run_bench(ClearsABit(), "hw.sim.no_such_bench")
