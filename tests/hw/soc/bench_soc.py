import json
import os
import struct
import zlib

import cocotb
from cocotb.triggers import FallingEdge, RisingEdge
from cocotbext.uart import UartSink, UartSource

from woodlot_hw.sim import streams
from woodlot_hw.sim.flash_chip import FlashChip


async def play(chip, dut):
    cs_n, sck, dq_o, dq_oe, dq_i = (
        dut[f"flash__{pin}"] for pin in ("cs_n", "sck", "dq_o", "dq_oe", "dq_i")
    )
    edge = FallingEdge(dut.clk)
    while True:
        await edge
        dq_i.value = chip.tick(
            cs_n=int(cs_n.value), sck=int(sck.value), dq_o=int(dq_o.value), dq_oe=int(dq_oe.value)
        )


async def ask(source, sink, request):
    """A client written from docs/link-protocol.md, sharing no code with woodlot's."""
    request += struct.pack("<I", zlib.crc32(request))
    escaped = request.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc")
    await source.write(b"\xc0" + escaped + b"\xc0")
    line = b""
    while not (line.strip(b"\xc0") and line.endswith(b"\xc0")):
        line += await sink.read()
    reply = line.strip(b"\xc0").replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb")
    assert reply[-4:] == struct.pack("<I", zlib.crc32(reply[:-4]))
    return reply[:-4]


@cocotb.test(timeout_time=2, timeout_unit="ms")
async def it_boots_from_flash_and_answers_on_the_uart(dut):
    case = json.loads(os.environ["CASE"])
    image, codes = bytes.fromhex(case["image"]), bytes.fromhex(case["codes"])
    chip = FlashChip()
    chip.memory.data[0x40_0000 : 0x40_0000 + len(image)] = image
    source = UartSource(dut.rx, baud=case["baud"])
    await streams.start(dut)
    sink = UartSink(dut.tx, baud=case["baud"])
    cocotb.start_soon(play(chip, dut))
    while dut.leds.value != 0b0011:
        await dut.leds.value_change
    await RisingEdge(dut.clk)

    for sequence, mode in enumerate([0, 1], start=0xC0DB):
        request = struct.pack("<HBx4sHBB", sequence, 4, image[4:8], len(case["labels"]), 0, mode)
        reply = await ask(source, sink, request + codes)
        assert struct.unpack_from("<HBB", reply) == (sequence, 0x84, 0)
        assert list(reply[8:]) == case["labels"]
    assert chip.violations == []
