"""Take jobs and pixels."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..format.cascades import Job, Task
from ..format.nodes import CODE_BITS
from ..format.records import size_of
from ..pipeline import delayed
from .ports import PixelStream, Stroke

_JOB_VALUES = size_of(Job) * 8 // CODE_BITS


class Intake(wiring.Component):
    """Gather jobs from ``values``. Fill the frame, a pixel a cycle, and pass the other jobs on."""

    values: In(stream.Signature(CODE_BITS))
    pixels: In(PixelStream)
    jobs: Out(stream.Signature(Job))
    stroke: Out(Stroke)
    idle: Out(1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        values, job = self.values, self.jobs.payload
        gathered, second = Signal(range(_JOB_VALUES)), Signal()
        x, y = Signal.like(self.stroke.x), Signal.like(self.stroke.y)
        last_x = delayed(m, (job.columns - 1)[: len(x)])
        last_y = delayed(m, (job.first_row + job.rows - 1)[: len(y)])
        streams, pixel = delayed(m, self.pixels.valid, reset=True), delayed(m, self.pixels.payload)
        begins = self.pixels.valid & self.pixels.payload.first
        is_last = (x == last_x) & (y == last_y)

        def rewind() -> None:
            m.d.sync += [x.eq(0), y.eq(job.first_row), second.eq(0)]

        def paint(brightness: Any) -> None:
            stroke = self.stroke
            m.d.sync += [stroke.valid.eq(1), stroke.x.eq(x), stroke.y.eq(y), x.eq(x + 1)]
            m.d.sync += stroke.brightness.eq(brightness)
            with m.If(x == last_x):
                m.d.sync += [x.eq(0), y.eq(y + 1)]
            with m.If(is_last):
                m.next = "gather"

        m.d.sync += self.stroke.valid.eq(0)
        with m.FSM():
            with m.State("gather"):
                m.d.comb += [values.ready.eq(1), self.idle.eq(1)]
                with m.If(values.valid):
                    m.d.sync += job.eq(Cat(job.as_value()[CODE_BITS:], values.payload))
                    m.d.sync += gathered.eq(gathered + 1)
                    with m.If(gathered == _JOB_VALUES - 1):
                        m.d.sync += gathered.eq(0)
                        m.next = "choose"

            with m.State("choose"):
                rewind()
                with m.If(job.task == Task.FILL):
                    m.next = "fill"
                with m.Elif(job.task == Task.CAPTURE):
                    m.next = "await frame"
                with m.Else():
                    m.next = "pass on"

            with m.State("fill"):
                m.d.comb += values.ready.eq(second | is_last)
                with m.If(values.valid):
                    m.d.sync += second.eq(~second)
                    paint(Mux(second, values.payload[8:], values.payload[:8]))

            with m.State("await frame"):
                with m.If(begins):
                    m.next = "capture"

            with m.State("capture"):
                with m.If(streams):
                    paint(pixel.brightness)
                # A frame that is cut short gives way to the next.
                with m.If(begins):
                    rewind()

            with m.State("pass on"):
                m.d.comb += self.jobs.valid.eq(1)
                with m.If(self.jobs.ready):
                    m.next = "gather"
        return m


def feed_pixels(m: Module, port: Any, pixels: Any) -> None:
    """Make ``pixels`` of what the SoC's sensor ``port`` takes, whose frames mark their last."""
    begins = Signal(init=1)
    with m.If(port.valid):
        m.d.sync += begins.eq(port.payload.last)
    m.d.sync += [
        pixels.valid.eq(port.valid),
        pixels.payload.brightness.eq(port.payload.value),
        pixels.payload.first.eq(begins),
    ]
