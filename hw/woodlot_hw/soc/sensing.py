"""The sensors and the display, and how the register map is wired to them."""

from typing import Any

from amaranth import Cat, ClockDomain, ClockSignal, DomainRenamer, Module, Mux, ResetSignal, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out, connect, flipped

from ..format.registers import Popped, Register, Sensed, Switch
from ..sensors.display import DisplayPins, DisplayScanner
from ..sensors.port import FramePort
from ..sensors.spi import SpiShifter
from ..sensors.ultrasound import Ultrasound
from ..sensors.ultrasound.ports import Feature, Pins
from .config import SocConfig
from .registers import Registers

#: The ADXL362. ``ready_n`` is its INT1, and may be asynchronous.
AccelerometerPins = wiring.Signature(
    {
        "cs_n": Out(1, init=1),
        "sclk": Out(1),
        "mosi": Out(1),
        "miso": In(1, init=1),
        "ready_n": In(1, init=1),
    }
)
#: What an SoC is built without keeps its pins still. ``port`` takes the frames of any other sensor,
#: and throws them away unless the firmware is listening to it.
SensorPins = wiring.Signature(
    {
        "echo": Out(Pins()),
        "accelerometer": Out(AccelerometerPins),
        "display": Out(DisplayPins()),
        "port": In(stream.Signature(Feature)),
    }
)
#: What a simulator needs. It may skip the edges of ``echo_clk`` before which ``echo_awake`` is low.
SensorProbes = wiring.Signature(
    {
        "hurry": In(1),
        "echo_clk": In(1),
        "echo_awake": Out(1),
        "echo_on": Out(1),
        "frame_waiting": Out(1),
    }
)


def wire_sensors(
    m: Module, registers: Registers, config: SocConfig, pins: Any, probes: Any, *, gated: bool
) -> Any:
    """Add what ``config`` asks for. The result is high while a sensor has work for the firmware."""
    switches = Signal(len(Switch))
    registers.stores(Register.SWITCHES, switches)
    on = dict(zip(Switch, switches, strict=True))
    echoes = stream.Signature(Feature).create()
    sensed = {flag: Signal(name=flag.name) for flag in Sensed}
    if config.ultrasound:
        m.domains.echo = domain = ClockDomain()
        m.d.comb += [
            domain.clk.eq(probes.echo_clk if gated else ClockSignal()),
            domain.rst.eq(ResetSignal()),
            probes.echo_on.eq(on[Switch.ULTRASOUND]),
        ]
        echoes = _wire_ultrasound(m, registers, config, pins.echo, probes)
    if config.accelerometer:
        _wire_accelerometer(m, registers, config, pins.accelerometer, on, sensed)
    if config.display:
        m.submodules.display = display = DisplayScanner()
        connect(m, display.pins, flipped(pins.display))
        m.d.comb += display.hurry.eq(probes.hurry)
        registers.stores(Register.DISPLAY_LEFT, display.glyphs.as_value()[:32])
        registers.stores(Register.DISPLAY_RIGHT, display.glyphs.as_value()[32:])

    m.submodules.frame_port = frame_port = FramePort()
    connect(m, flipped(pins.port), frame_port.source)
    port, use_port = frame_port.readings, on[Switch.PORT]
    popping = registers.strobe(Register.READING)
    waiting, reading = sensed[Sensed.READING], Signal(Feature)
    m.d.comb += [
        frame_port.listening.eq(use_port),
        waiting.eq(Mux(use_port, port.valid, echoes.valid)),
        reading.eq(Mux(use_port, port.payload.as_value(), echoes.payload.as_value())),
        port.ready.eq(popping),
        echoes.ready.eq(popping),
        probes.frame_waiting.eq(echoes.valid),
    ]
    registers.reads(Register.SENSED, Cat(sensed.values()))
    registers.reads(
        Register.READING,
        reading.value.as_unsigned()
        | Mux(reading.last, Popped.LAST.value, 0)
        | Mux(waiting, Popped.VALID.value, 0),
    )
    return on[Switch.AT_WORK] | waiting | sensed[Sensed.ACCELERATION]


def _wire_ultrasound(
    m: Module, registers: Registers, config: SocConfig, pins: Any, probes: Any
) -> Any:
    m.submodules.ultrasound = front_end = DomainRenamer("echo")(Ultrasound(config.clock_hz))
    connect(m, front_end.pins, flipped(pins))
    registers.reads(Register.ECHO_HEALTH, front_end.health)
    registers.stores(Register.MAP_ADDRESS, front_end.map_address)
    registers.reads(Register.MAP_LEVEL, front_end.map_level)
    m.d.comb += [
        front_end.enable.eq(probes.echo_on),
        front_end.hurry.eq(probes.hurry),
        probes.echo_awake.eq(probes.echo_on | ~front_end.idle | ResetSignal()),
    ]
    return front_end.features


def _wire_accelerometer(
    m: Module, registers: Registers, config: SocConfig, pins: Any, on: Any, sensed: Any
) -> None:
    m.submodules.spi = spi = SpiShifter(config.clock_hz)
    ready_n = Signal(init=1)
    m.submodules.acceleration_ready = FFSynchronizer(pins.ready_n, ready_n, init=1)
    registers.reads(Register.SPI_REPLY, spi.reply)
    m.d.comb += [
        spi.start.eq(registers.strobe(Register.SPI_SEND)),
        spi.byte.eq(registers.written),
        spi.miso.eq(pins.miso),
        pins.cs_n.eq(~on[Switch.SELECT]),
        pins.sclk.eq(spi.sclk),
        pins.mosi.eq(spi.mosi),
        sensed[Sensed.SPI_BUSY].eq(spi.busy),
        sensed[Sensed.ACCELERATION].eq(on[Switch.ACCELEROMETER] & ~ready_n),
    ]
