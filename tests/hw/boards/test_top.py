# amaranth: UnusedElaboratable=no
from types import SimpleNamespace

from amaranth import Module, Signal
from amaranth.lib import io, wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

from woodlot_hw.boards import BOARDS, top
from woodlot_hw.flash.ports import FlashPins
from woodlot_hw.soc.sensing import SensorPins


class Counter(wiring.Component):
    """Shows on its LEDs the cycles since reset."""

    rx: In(1)
    tx: Out(1)
    leds: Out(8)
    flash: Out(FlashPins)
    sensors: Out(SensorPins)

    def elaborate(self, platform):
        m = Module()
        m.d.sync += self.leds.eq(self.leds + 1)
        return m


def test_reset_is_held_from_power_up_and_after_the_button_or_a_lost_lock(monkeypatch):
    monkeypatch.setattr(top, "RESET_BITS", 4)
    board, locked, soc = BOARDS["nexys4"], Signal(init=1), Counter()
    ports = {
        name: io.SimulationPort("io", len(pins.split())) for name, pins in vars(board.pins).items()
    }
    platform = SimpleNamespace(
        board=board,
        port=ports.get,
        make_clock=lambda m, oscillator, clock: locked,
        drive_flash_clock=lambda m, sck: None,
    )
    button = ports["reset_n"].i

    async def bench(context):
        context.set(button, 1)
        for cause in (button, locked, button):
            await wait(context, 16)
            assert context.get(soc.leds) == 0
            await wait(context, 10)
            assert context.get(soc.leds) > 0
            assert context.get(ports["held_high"].o) == 0b111
            context.set(cause, 0)
            await wait(context, 1)
            context.set(cause, 1)

    async def wait(context, cycles):
        await context.delay(cycles * 1e-8)

    simulator = Simulator(top.Top(soc).elaborate(platform))
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()
