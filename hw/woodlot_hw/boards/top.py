"""The top of a bitstream: clock, reset and pads around the SoC."""

from typing import Any

from amaranth import Cat, ClockDomain, Elaboratable, Module, Signal
from amaranth.lib import io
from amaranth.lib.cdc import FFSynchronizer

#: Reset lasts two to this power cycles, at least 0.65 ms. That outlasts the end of configuration,
#: which alone hands the flash clock over, and the 0.3 ms that the flash takes to power up.
RESET_BITS = 16


class Top(Elaboratable):
    """Put ``soc``, or anything else with its ports, on the pins of a ``BoardPlatform``."""

    def __init__(self, soc: Any) -> None:
        self.soc = soc

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.soc = soc = self.soc

        def pad(name: str, direction: str) -> Any:
            m.submodules[f"{name}_pad"] = buffer = io.Buffer(direction, platform.port(name))
            return buffer

        m.domains.sync = sync = ClockDomain()
        steady = platform.make_clock(m, pad("clock", "i").i, sync.clk)

        # Configuration releases every register asynchronously, so only a synchroniser moves first.
        may_run = Signal()
        m.submodules.release = FFSynchronizer(steady & pad("reset_n", "i").i, may_run)
        waited = Signal(RESET_BITS + 1, reset_less=True)
        with m.If(~may_run):
            m.d.sync += waited.eq(0)
        with m.Elif(~waited[-1]):
            m.d.sync += waited.eq(waited + 1)
        resetting = Signal(init=1, reset_less=True)
        m.d.sync += resetting.eq(~waited[-1])

        m.d.comb += [
            sync.rst.eq(resetting),
            soc.rx.eq(pad("uart_rx", "i").i),
            pad("uart_tx", "o").o.eq(soc.tx),
            pad("leds", "o").o.eq(soc.leds),
            pad("flash_cs_n", "o").o.eq(soc.flash.cs_n),
        ]
        if platform.board.pins.held_high:
            m.d.comb += pad("held_high", "o").o.eq(-1)

        config, sensors = platform.board.config, soc.sensors
        if config.ultrasound:
            echo = sensors.echo
            m.d.comb += pad("echo_out", "o").o.eq(Cat(echo.tx_p, echo.tx_n, echo.cs_n, echo.sclk))
            m.d.comb += echo.data.eq(pad("echo_in", "i").i)
        if config.accelerometer:
            chip = sensors.accelerometer
            m.d.comb += pad("accelerometer_out", "o").o.eq(Cat(chip.cs_n, chip.sclk, chip.mosi))
            m.d.comb += Cat(chip.miso, chip.ready_n).eq(pad("accelerometer_in", "i").i)
        if config.display:
            display = sensors.display
            m.d.comb += pad("display", "o").o.eq(Cat(display.segments_n, display.anodes_n))

        platform.drive_flash_clock(m, soc.flash.sck)
        for bit, port in enumerate(platform.port("flash_dq")):
            m.submodules[f"flash_dq{bit}_pad"] = line = io.Buffer("io", port)
            m.d.comb += [
                line.o.eq(soc.flash.dq_o[bit]),
                line.oe.eq(soc.flash.dq_oe[bit]),
                soc.flash.dq_i[bit].eq(line.i),
            ]
        return m
