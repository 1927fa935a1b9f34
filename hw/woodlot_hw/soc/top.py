"""The whole SoC, at its pins."""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ..flash.ports import FlashPins
from .config import SocConfig
from .firmware import build_firmware
from .sensing import SensorPins
from .system import System
from .uart import UartReceiver, UartTransmitter


class Soc(wiring.Component):
    """Boot from the model in flash, then serve the link and the sensors. The firmware is built in.

    ``rx`` may be asynchronous. ``sync`` must have a reset, and begin with it.
    """

    rx: In(1, init=1)
    tx: Out(1, init=1)
    flash: Out(FlashPins)
    leds: Out(8)
    sensors: Out(SensorPins)

    def __init__(self, config: SocConfig) -> None:
        self.config = config
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.system = system = System(self.config, build_firmware(self.config))
        m.submodules.receiver = receiver = UartReceiver(self.config.cycles_per_bit)
        m.submodules.transmitter = transmitter = UartTransmitter(self.config.cycles_per_bit)
        connect(m, receiver.bytes, system.from_host)
        connect(m, system.to_host, transmitter.bytes)
        connect(m, system.flash, flipped(self.flash))
        connect(m, system.sensors, flipped(self.sensors))
        m.d.comb += [receiver.rx.eq(self.rx), self.tx.eq(transmitter.tx), self.leds.eq(system.leds)]
        return m
