"""Everything behind the UART, and how the register map is wired to it."""

from typing import Any

from amaranth import (
    Cat,
    ClockDomain,
    ClockSignal,
    DomainRenamer,
    Module,
    Mux,
    ResetInserter,
    Signal,
    Value,
)
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out, connect, flipped

from ..flash.controller import FlashController
from ..flash.ports import FlashPins
from ..forest.engine import Engine
from ..forest.ports import Options
from ..format.registers import READING_WORDS, Activity, Lamp, Register, Taken
from ..haar.detector import Detector
from ..haar.intake import feed_pixels
from ..pipeline import delayed
from .config import SocConfig
from .copier import Copier
from .cpu import Cpu
from .feeder import Feeder
from .frames import Deframer, Framer
from .ram import Ram
from .registers import Registers
from .sensing import SensorPins, SensorProbes, wire_sensors
from .timer import Timer

#: Cycles for which the engine is held in reset, or clocked after its options were written.
_SETTLING = 8


class System(wiring.Component):
    """The CPU running ``firmware``, its RAM, the link, the flash, the engine and the sensors.

    The engine has a reset of its own, but runs on the same clock as the rest. If ``gated``, it runs
    on ``engine_clk`` instead, so that a simulator can skip the edges before which ``engine_awake``
    is low: they would change nothing. While ``working`` is low, only the host or a sensor can
    start anything.
    """

    from_host: In(stream.Signature(8))
    to_host: Out(stream.Signature(8))
    flash: Out(FlashPins)
    leds: Out(8)
    sensors: Out(SensorPins)

    timer_pace: In(16, init=1)
    engine_clk: In(1)
    engine_awake: Out(1)
    working: Out(1)
    probes: Out(SensorProbes)

    def __init__(self, config: SocConfig, firmware: bytes, *, gated: bool = False) -> None:
        self._config, self._firmware, self._gated = config, firmware, gated
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m, config = Module(), self._config
        m.submodules.cpu = cpu = Cpu()
        m.submodules.ram = ram = Ram(size=config.ram_bytes, contents=self._firmware, ports=5)
        m.submodules.registers = registers = Registers()
        m.submodules.timer = timer = Timer(config.clock_hz)
        m.submodules.deframer = deframer = Deframer()
        m.submodules.framer = framer = Framer()
        m.submodules.copier = copier = Copier()
        m.submodules.flash = flash = FlashController(clock_hz=config.clock_hz)

        m.domains.engine = domain = ClockDomain()
        m.d.comb += domain.clk.eq(self.engine_clk if self._gated else ClockSignal())
        kind = Detector if config.engine.features else Engine
        m.submodules.engine = engine = DomainRenamer("engine")(kind(config.engine))
        m.submodules.feeder = feeder = ResetInserter(domain.rst)(Feeder())

        connect(m, cpu.data, registers.cpu)
        initiators = (deframer.ram, framer.ram, copier.ram, registers.ram, cpu.fetch)
        for initiator, port in zip(initiators, ram.ports, strict=True):
            connect(m, initiator, port)
        connect(m, feeder.ram, ram.burst)
        connect(m, flipped(self.from_host), deframer.bytes)
        connect(m, framer.bytes, flipped(self.to_host))
        connect(m, flash.pins, flipped(self.flash))
        connect(m, feeder.values, engine.values)
        connect(m, copier.load, engine.load)
        if config.engine.features:
            feed_pixels(m, self.sensors.port, engine.pixels)

        self._wire_link(m, registers, deframer, framer)
        # A copy, because the reset itself spans the chip and has no time left for logic.
        self._wire_flash(m, registers, flash, copier, engine, delayed(m, domain.rst))
        self._wire_engine(m, registers, engine, feeder, domain.rst)
        sensing = wire_sensors(m, registers, config, self.sensors, self.probes, gated=self._gated)
        m.d.comb += self.working.eq(framer.heartbeat | framer.sending | deframer.held | sensing)

        m.d.comb += timer.pace.eq(self.timer_pace)
        registers.reads(Register.CYCLES, timer.cycles)
        registers.reads(Register.MICROSECONDS, timer.microseconds)
        activity = {
            Activity.RECEIVED: deframer.held,
            Activity.SENDING: framer.sending,
            Activity.FLASH_COMMAND: flash.commands.valid,
            Activity.COPYING: copier.busy,
            Activity.FEEDING: feeder.busy,
            Activity.ENGINE_BUSY: ~engine.idle | domain.rst,
            Activity.SCORE_WAITING: engine.scores.valid,
        }
        registers.reads(Register.ACTIVITY, Cat(activity[flag] for flag in Activity))
        return m

    def _wire_link(self, m: Module, registers: Registers, deframer: Any, framer: Any) -> None:
        registers.stores(Register.LAMPS, self.leds)
        registers.stores(Register.RECEIVE_INTO, deframer.into)
        registers.reads(Register.RECEIVED, deframer.frame)
        m.d.comb += [
            deframer.resume.eq(registers.strobe(Register.RECEIVE_NEXT)),
            framer.send.eq(registers.strobe(Register.SEND)),
            framer.window.eq(registers.written),
            framer.heartbeat.eq((self.leds & Lamp.WORKING.value).any()),
        ]

    def _wire_flash(
        self, m: Module, registers: Registers, flash: Any, copier: Any, engine: Any, reset: Signal
    ) -> None:
        registers.stores(Register.FLASH_SETTINGS, flash.settings)
        registers.stores(Register.FLASH_COMMAND, flash.commands.payload)
        registers.reads(Register.FLASH_REPLY, flash.reply)
        with m.If(registers.strobe(Register.FLASH_COMMAND)):
            m.d.sync += flash.commands.valid.eq(1)
        with m.Elif(flash.commands.ready):
            m.d.sync += flash.commands.valid.eq(0)

        registers.stores(Register.COPY_FROM, copier.address)
        registers.stores(Register.COPY_LENGTH, copier.length)
        registers.reads(Register.COPY_CHECKSUM, copier.crc)
        m.d.comb += [
            copier.start.eq(registers.strobe(Register.COPY)),
            copier.job.eq(registers.written),
        ]

        # The firmware starts the copier only while the engine is not walking.
        reads, copying = flash.reads, copier.busy
        m.d.comb += [
            reads.start.eq(copier.flash.start | engine.flash.start & ~reset),
            reads.stop.eq(copier.flash.stop | engine.flash.stop | reset),
            reads.address.eq(Mux(copying, copier.flash.address, engine.flash.address)),
            reads.data.ready.eq(Mux(copying, copier.flash.data.ready, engine.flash.data.ready)),
            copier.flash.data.payload.eq(reads.data.payload),
            copier.flash.data.valid.eq(reads.data.valid),
            engine.flash.data.payload.eq(reads.data.payload),
            engine.flash.data.valid.eq(reads.data.valid & ~copying),
        ]

    def _wire_engine(
        self, m: Module, registers: Registers, engine: Any, feeder: Any, reset: Signal
    ) -> None:
        all_ones = (1 << _SETTLING) - 1
        resetting, settling = Signal(_SETTLING, init=all_ones), Signal(_SETTLING)
        m.d.sync += resetting.eq(
            Mux(registers.strobe(Register.ENGINE_RESET), all_ones, resetting >> 1)
        )
        m.d.comb += reset.eq(resetting[0])

        disturbed = reset
        for name, _ in data.Layout.cast(Options):
            registers.stores(Register[name.upper()], Value.cast(engine.options[name]))
            disturbed |= registers.strobe(Register[name.upper()])
        m.d.sync += settling.eq(Mux(disturbed, all_ones, settling >> 1))
        m.d.comb += self.engine_awake.eq(
            ~engine.idle
            | reset
            | settling[0]
            | engine.load.valid
            | engine.values.valid
            | engine.answers.valid
            | engine.scores.valid
        )

        answers, score = engine.answers, engine.scores.payload.score
        registers.reads(
            Register.ANSWER,
            answers.payload.label
            | Mux(answers.valid, Taken.VALID.value, 0)
            | Mux(answers.payload.fault, Taken.FAULT.value, 0),
        )
        registers.reads(Register.SCORE_LOW, score[:32])
        registers.reads(Register.SCORE_HIGH, score[32:])
        for word in range(READING_WORDS):
            registers.reads(
                Register.READINGS + word, engine.readings.as_value().word_select(word, 32)
            )
        m.d.comb += [
            feeder.start.eq(registers.strobe(Register.FEED)),
            feeder.window.eq(registers.written),
            answers.ready.eq(registers.strobe(Register.ANSWER)),
            engine.scores.ready.eq(registers.strobe(Register.SCORE_HIGH)),
        ]
