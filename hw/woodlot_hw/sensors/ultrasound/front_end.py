"""The whole front end: its stages joined, and taken through the receivers in turn."""

from typing import Any

from amaranth import Module, ResetInserter, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...format.ultrasound import COARSE_CELLS, RECEIVERS, EchoHealth
from .adc import AdcReader
from .demodulator import Demodulator
from .doppler import Doppler
from .maps import CoarseMap, Detector
from .measures import Measurer
from .outbox import Outbox
from .ports import WORD_BITS, Cell, Feature, Pins
from .pulser import Pulser


class Ultrasound(wiring.Component):
    """While ``enable`` is high, send bursts and turn their echoes into 19 frames a second.

    A frame's first feature is ready 13,400 cycles after its last sample, and ``health`` is that
    of the frame on offer. One that has not all been taken when the next is due costs that next
    frame. The coarse map is steady from the first feature until the next frame is due, and
    ``map_level`` follows ``map_address`` by two cycles.

    When ``enable`` falls, all that was gathered is dropped and the pulse under way is finished.
    Then ``idle`` rises, and the pins are still.

    ``hurry`` is for simulation, and may change only while ``idle``. It keeps the order of all
    events and leaves out the time between them, and waits for each frame to be taken.
    """

    enable: In(1)
    hurry: In(1)
    idle: Out(1, init=1)
    pins: Out(Pins())
    features: Out(stream.Signature(Feature))
    health: Out(EchoHealth)
    map_address: In(range(COARSE_CELLS))
    map_level: Out(8)

    def __init__(self, clock_hz: int) -> None:
        self._clock_hz = clock_hz
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.pulser = pulser = Pulser(self._clock_hz)
        m.submodules.adc = adc = AdcReader(self._clock_hz)
        m.submodules.coarse = coarse = CoarseMap()
        # The reset lasts through the conversion that wakes the ADCs, and so empties the pipelines.
        running, stopped = Signal(), Signal(init=1)
        m.submodules.chain = chain = ResetInserter(stopped)(_Chain())
        m.d.sync += [
            running.eq(self.enable & (running | pulser.off)),
            stopped.eq(~running | ~pulser.pulsing),
            self.idle.eq(~self.enable & ~running & stopped & pulser.off),
        ]
        m.d.comb += [
            pulser.run.eq(running),
            pulser.hurry.eq(self.hurry),
            pulser.busy.eq(adc.busy | chain.busy),
            adc.start.eq(pulser.convert),
            adc.hurry.eq(self.hurry),
            adc.data.eq(self.pins.data),
            self.pins.tx_p.eq(pulser.tx_p),
            self.pins.tx_n.eq(pulser.tx_n),
            self.pins.cs_n.eq(adc.cs_n),
            self.pins.sclk.eq(adc.sclk),
            chain.valid.eq(adc.valid),
            chain.words.eq(adc.words),
            coarse.cell.eq(chain.scanned),
            coarse.address.eq(self.map_address),
            self.map_level.eq(coarse.level),
            self.health.eq(chain.health),
        ]
        wiring.connect(m, chain.features, wiring.flipped(self.features))
        return m


class _Chain(wiring.Component):
    """From the ADCs' words to features.

    A frame is finished long before the next pulse's first gate overwrites its oldest echoes, at
    any clock above 25 MHz.
    """

    valid: In(1)
    words: In(data.ArrayLayout(WORD_BITS, RECEIVERS))
    features: Out(stream.Signature(Feature))
    health: Out(EchoHealth)
    scanned: Out(Cell)
    busy: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.demodulator = demodulator = Demodulator()
        m.submodules.doppler = doppler = Doppler()
        m.submodules.detector = detector = Detector()
        m.submodules.measurer = measurer = Measurer()
        m.submodules.outbox = outbox = Outbox()

        receiver, health = Signal(range(RECEIVERS)), Signal(EchoHealth)
        m.d.sync += doppler.start.eq(0)
        with m.If(outbox.begin):
            m.d.sync += [doppler.start.eq(1), receiver.eq(0), health.eq(demodulator.health)]
        with m.If(measurer.done & (receiver == RECEIVERS - 1)):
            m.d.comb += outbox.complete.eq(1)
        with m.Elif(measurer.done):
            m.d.sync += [doppler.start.eq(1), receiver.eq(receiver + 1)]

        m.d.comb += [
            demodulator.valid.eq(self.valid),
            demodulator.words.eq(self.words),
            doppler.echo.eq(demodulator.echo),
            doppler.oldest.eq(demodulator.oldest),
            doppler.receiver.eq(receiver),
            detector.cell.eq(doppler.cell),
            self.scanned.eq(detector.scanned),
            measurer.cell.eq(detector.weighed),
            outbox.due.eq(demodulator.frame),
            outbox.measured.eq(measurer.measured),
            outbox.receiver.eq(receiver),
            self.health.eq(health),
            self.health.overrun.eq(outbox.overrun),
            self.busy.eq(demodulator.busy | outbox.busy),
        ]
        wiring.connect(m, outbox.features, wiring.flipped(self.features))
        return m
