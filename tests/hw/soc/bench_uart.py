import random

import cocotb
from cocotb.triggers import ClockCycles
from cocotbext.uart import UartSink, UartSource

from woodlot_hw.sim import streams

BAUD = 4_000_000
DATA = bytes([0x00, 0xFF, 0x55, 0xAA, 0x01, 0x80]) + random.Random(0).randbytes(10)


@cocotb.test()
@cocotb.parametrize(error=[-0.03, 0.0, 0.03])
async def bytes_are_received_from_a_clock_that_is_a_little_off(dut, error):
    source = UartSource(dut.rx, baud=round(BAUD * (1 + error)))
    await streams.start(dut)
    await source.write(DATA)
    assert bytes(await streams.receive(dut, "received", len(DATA), stall=0.5)) == DATA


@cocotb.test()
async def bytes_are_sent_back_to_back(dut):
    await streams.start(dut)
    sink, start = UartSink(dut.tx, baud=BAUD), cocotb.simtime.get_sim_time("ns")
    await streams.send(dut, "sent", DATA)
    assert cocotb.simtime.get_sim_time("ns") - start <= (len(DATA) - 1) * 10e9 / BAUD + 10
    await ClockCycles(dut.clk, 300)
    assert sink.read_nowait() == DATA


@cocotb.test()
async def a_glitch_and_a_break_are_not_bytes(dut):
    source = UartSource(dut.rx, baud=BAUD)
    await streams.start(dut)
    for low_cycles in (5, 1000):
        dut.rx.value = 0
        await ClockCycles(dut.clk, low_cycles)
        dut.rx.value = 1
        await ClockCycles(dut.clk, 300)
    await source.write(b"\x42")
    assert await streams.receive(dut, "received", 1) == [0x42]
