"""Drive a component's clock, reset and streams from a cocotb test.

Every coroutine here starts and ends just after a rising edge of the clock. Values read then are
those that the edge sampled, and values written are those that the next edge will sample.
"""

import random
from collections.abc import Iterable
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge

PERIOD_NS = 10
#: Cycles after which a stream that does not move fails the test.
PATIENCE = 100_000


async def start(dut: Any) -> None:
    """Start a 100 MHz clock and reset the design."""
    dut.rst.value = 1
    Clock(dut.clk, PERIOD_NS, "ns", impl="gpi").start(start_high=False)
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0
    await RisingEdge(dut.clk)


async def send(
    dut: Any,
    name: str,
    payloads: Iterable[int],
    *,
    stall: float = 0.0,
    seed: int = 0,
    patience: int = PATIENCE,
) -> None:
    """Offer ``payloads`` to the stream ``name``, pausing in a share ``stall`` of the cycles."""
    payload, valid = dut[f"{name}__payload"], dut[f"{name}__valid"]
    ready = getattr(dut, f"{name}__ready", None)
    chance, edge = random.Random(seed), RisingEdge(dut.clk)
    for value in payloads:
        while chance.random() < stall:
            valid.value = 0
            await edge
        payload.value = int(value)
        valid.value = 1
        for _ in range(patience):
            await edge
            if ready is None or ready.value:
                break
        else:
            raise TimeoutError(f"{name} took nothing for {patience} cycles")
    valid.value = 0


async def receive(
    dut: Any, name: str, count: int, *, stall: float = 0.0, seed: int = 0, patience: int = PATIENCE
) -> list[int]:
    """Take ``count`` payloads from the stream ``name``, refusing in a share ``stall`` of cycles."""
    payload, valid, ready = (dut[f"{name}__{port}"] for port in ("payload", "valid", "ready"))
    chance, edge = random.Random(seed), RisingEdge(dut.clk)
    payloads = []
    for _ in range(count):
        for _ in range(patience):
            ready.value = taking = chance.random() >= stall
            await edge
            if taking and valid.value:
                payloads.append(int(payload.value))
                break
        else:
            raise TimeoutError(f"{name} gave {len(payloads)} of {count} payloads, then stopped")
    ready.value = 0
    return payloads
