import cocotb

from woodlot_hw.sim import streams


@cocotb.test()
async def right(dut):
    await streams.start(dut)
    cocotb.start_soon(streams.send(dut, "given", range(50), stall=0.3))
    assert await streams.receive(dut, "taken", 50, stall=0.5) == [n & 0xFD for n in range(50)]


@cocotb.test()
async def starved(dut):
    await streams.start(dut)
    await streams.receive(dut, "taken", 1, patience=10)
