"""The controller against the chip model, which fails a test at the first slip."""

import functools
import random

import cocotb
import numpy as np
from cocotb.triggers import FallingEdge

from woodlot_hw.flash.controller import PREFETCH
from woodlot_hw.flash.framer import LINGER_CYCLES
from woodlot_hw.flash.ports import Command
from woodlot_hw.format.flash import FlashSettings, ReadMode
from woodlot_hw.format.records import join
from woodlot_hw.sim.flash_chip import FlashChip
from woodlot_hw.sim.streams import start

PATIENCE = 2000


@functools.cache
def contents():
    return np.random.default_rng(0).bytes(1 << 24)


class Board:
    """The controller and a chip. Inputs change on falling edges, so each step is one cycle."""

    def __init__(self, dut, part="S25FL128S", *, quad=True):
        self.dut = dut
        self.chip = FlashChip(part, memory=bytearray(contents()), quad=quad)
        self.pulsed = None

    async def switch_on(self, **settings):
        dut = self.dut
        for port in (dut.reads__start, dut.reads__stop, dut.reads__data__ready, dut.settings):
            port.value = 0
        dut.commands__valid.value = 0
        await start(dut)
        await FallingEdge(dut.clk)
        await self.until(dut.idle)
        self.configure(**settings)
        return self

    def configure(self, *, mode=ReadMode.CONTINUOUS, high=2, low=2, sample=3, dummy=4):
        fields = {"mode": mode, "high": high, "low": low, "sample": sample, "dummy": dummy}
        self.dut.settings.value = int(join(FlashSettings, **fields))

    async def step(self, cycles=1):
        dut = self.dut
        for _ in range(cycles):
            await FallingEdge(dut.clk)
            if self.pulsed is not None:
                self.pulsed.value = 0
                self.pulsed = None
            dut.pins__dq_i.value = self.chip.tick(
                cs_n=int(dut.pins__cs_n.value),
                sck=int(dut.pins__sck.value),
                dq_o=int(dut.pins__dq_o.value),
                dq_oe=int(dut.pins__dq_oe.value),
            )
            assert not self.chip.violations

    async def until(self, port, patience=PATIENCE):
        for cycles in range(patience):
            if port.value:
                return cycles
            await self.step()
        raise TimeoutError(f"{port} stayed low")

    async def pulse(self, port):
        port.value = 1
        self.pulsed = port
        await self.step()

    async def jump(self, address):
        self.dut.reads__address.value = address
        await self.pulse(self.dut.reads__start)
        self.dut.reads__address.value = address ^ 0xFFFFFF

    async def stop(self):
        await self.pulse(self.dut.reads__stop)

    async def take(self, count):
        taken = bytearray()
        for _ in range(count):
            await self.until(self.dut.reads__data__valid)
            taken.append(int(self.dut.reads__data__payload.value))
            await self.pulse(self.dut.reads__data__ready)
        return bytes(taken)

    async def read(self, address, count):
        await self.jump(address)
        taken = await self.take(count)
        await self.stop()
        return taken

    async def check(self, address, count=4):
        assert await self.read(address, count) == self.chip.memory[address:][:count].tobytes()

    async def frame(self, sent):
        """Send a raw frame, and return what came back."""
        dut, replies = self.dut, bytearray()
        for payload in [*sent, join(Command, deselect=1)]:
            dut.commands__payload.value = payload
            dut.commands__valid.value = 1
            await self.until(dut.commands__ready)
            await self.step()
            replies.append(int(dut.reply.value))
        dut.commands__valid.value = 0
        return bytes(replies[:-1])


@cocotb.test()
async def a_jump_costs_55_cycles_and_a_byte_8(dut):
    board = await Board(dut).switch_on()
    await board.check(0x400000)
    for phase in range(8):
        for notice, most in ((None, 58), (1, 57), (2, 56), (3, 55)):
            await board.step(phase)
            if notice:
                await board.stop()
                await board.step(notice - 1)
            await board.jump(0x512345)
            assert 55 <= 1 + await board.until(dut.reads__data__valid) <= most
            await board.take(1)
            assert 1 + await board.until(dut.reads__data__valid) == 8


@cocotb.test()
async def every_mode_reads_right_at_every_divider(dut):
    board = await Board(dut).switch_on()
    for mode in (*ReadMode, ReadMode.QUAD, ReadMode.CONTINUOUS, ReadMode.SINGLE):
        for high, low, sample in ((2, 1, 3), (2, 2, 3), (3, 2, 5), (8, 8, 8)):
            board.configure(mode=mode, high=high, low=low, sample=sample)
            await board.check(0xABCDEF, 2)
            await board.check(0x543210, 2)
            await board.step(16)


@cocotb.test()
async def only_samples_within_the_read_window_are_right(dut):
    board = await Board(dut).switch_on()
    # At 25 MHz the window is 19.5 to 43.5 ns; a slower board moves it.
    for delay_ns, expected in ((0, [2, 3, 4]), (30, [5, 6, 7])):
        board.chip.state.valid_after = 19_500 + 1000 * delay_ns
        board.chip.state.held_for = 3_500 + 1000 * delay_ns
        right = []
        for sample in range(1, 9):
            board.configure(sample=sample)
            if await board.read(0x123456, 6) == contents()[0x123456:][:6]:
                right.append(sample)
        assert right == expected


@cocotb.test()
async def fifty_megahertz_works_where_sck_has_no_lag(dut):
    board = await Board(dut).switch_on(high=1, low=1, sample=2)
    board.chip.state.clock_lag = 2000
    await board.check(0x400000)
    await board.jump(0x400100)
    await board.step(100)
    assert await board.take(40) == contents()[0x400100:][:40]


@cocotb.test()
async def dummy_clocks_follow_the_latency_code(dut):
    board = await Board(dut).switch_on()
    for code, dummy in enumerate((4, 4, 5, 1)):
        board.chip.state.configuration = code << 6 | 0x02
        board.configure(dummy=dummy)
        await board.check(0x400000 + code)
        await board.step(4)


@cocotb.test()
async def back_pressure_stops_sck_and_loses_nothing(dut):
    board = await Board(dut).switch_on()
    board.chip.state.clocks = 0
    await board.jump(0x400000)
    await board.step(300)
    clocks = board.chip.state.clocks
    assert clocks == 20 + 2 * PREFETCH
    await board.step(LINGER_CYCLES + 100)
    assert board.chip.state.clocks == clocks
    assert await board.take(30) == contents()[0x400000:][:30]


@cocotb.test()
@cocotb.parametrize(mode=list(ReadMode))
async def a_burst_can_be_ended_in_any_cycle(dut, mode):
    board = await Board(dut, "W25Q128JV-IQ").switch_on(mode=mode)
    longest = {ReadMode.SINGLE: 170, ReadMode.QUAD: 100, ReadMode.CONTINUOUS: 70}[mode]
    for wait in range(0, longest, 1 if mode == ReadMode.CONTINUOUS else 7):
        await board.jump(0x111111)
        await board.step(wait)
        if wait % 3 == 0:
            await board.stop()
            assert not dut.reads__data__valid.value
        await board.check(0x400000 + wait, 1)


@cocotb.test()
async def random_jumps_stops_and_stalls_read_right(dut):
    board = await Board(dut, "IS25LP128F").switch_on()
    chance = random.Random(0)
    for _ in range(80):
        address = chance.randrange(0xFFFF00)
        await board.jump(address)
        for offset in range(chance.choice((0, 1, 5, 12))):
            await board.step(chance.choice((0, 0, 0, 1, 7, 8, 9, 80)))
            assert await board.take(1) == contents()[address + offset :][:1]
        if chance.random() < 0.5:
            await board.stop()
        await board.step(chance.randrange(6))


@cocotb.test()
async def the_chip_leaves_continuous_mode_only_after_a_long_pause(dut):
    board = await Board(dut).switch_on()
    await board.check(0x400000)
    await board.step(LINGER_CYCLES - 10)
    assert board.chip.state.continuous
    assert not dut.idle.value
    await board.step(20)
    assert not dut.pins__cs_n.value
    await board.check(0x400010)
    await board.until(dut.idle, LINGER_CYCLES + 100)
    assert not board.chip.state.continuous


@cocotb.test()
async def a_reset_in_any_phase_of_a_burst_ends_continuous_mode(dut):
    board = await Board(dut).switch_on()
    for wait in range(0, 100, 9):
        await board.jump(0x400000)
        await board.step(wait)
        board.chip.host_reset()
        await board.pulse(dut.rst)
        await board.until(dut.idle)
        assert not board.chip.state.continuous
        await board.check(0x400000, 1)


@cocotb.test()
async def raw_commands_identify_and_program_a_factory_fresh_chip(dut):
    board = await Board(dut, quad=False).switch_on(mode=ReadMode.SINGLE)
    assert (await board.frame(b"\x9f\0\0\0"))[1:] == b"\x01\x20\x18"
    await board.frame(b"\x06")
    await board.frame(b"\x02\x40\x00\x00\x00\x00")
    assert (await board.frame(b"\x05\0"))[1] & 1
    await board.step(500)
    assert await board.read(0x400000, 3) == b"\0\0" + contents()[0x400002:][:1]


@cocotb.test()
async def a_raw_command_ends_a_burst_and_continuous_mode(dut):
    board = await Board(dut).switch_on()
    for wait in (0, 30, 90, 200):
        await board.jump(0x400000)
        await board.step(wait)
        assert (await board.frame(b"\x9f\0\0"))[1:] == b"\x01\x20"
        assert not dut.reads__data__valid.value
        await board.check(0x400020)


@cocotb.test()
@cocotb.parametrize(mode=list(ReadMode), half=[2, 3])
async def any_mix_of_requests_keeps_to_the_protocol(dut, mode, half):
    board = await Board(dut).switch_on(mode=mode, high=half, low=half)
    chance, address, taken = random.Random(half), None, 0
    for _ in range(40):
        eagerness = chance.choice((0.5, 0.1, 0.01, 0.002, 0.002))
        for _ in range(chance.choice((20, 500))):
            starts, stops, ready = (chance.random() < p for p in (eagerness, eagerness, 0.2))
            if dut.reads__data__valid.value:
                assert address is not None
                assert int(dut.reads__data__payload.value) == contents()[address]
                address, taken = address + ready, taken + ready
            if starts or stops:
                address = chance.randrange(0xFF0000) if starts else None
            dut.reads__start.value, dut.reads__stop.value = starts, stops
            dut.reads__address.value, dut.reads__data__ready.value = address or 0, ready
            await board.step()
        dut.reads__start.value = dut.reads__stop.value = dut.reads__data__ready.value = 0
        if chance.random() < 0.2:
            assert (await board.frame(b"\x9f\0"))[1] == 0x01
            await board.stop()
            address = None
    assert taken > 10
