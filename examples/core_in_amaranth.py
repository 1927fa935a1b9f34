"""Put the core in an Amaranth design that has no CPU: a flower sorter with a lamp per species.

The design loads its model from a ROM after reset, then classifies whatever is on its inputs, over
and over. Run this file to simulate it.
"""

from amaranth import Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

import woodlot
from woodlot.device.translator import Translator
from woodlot.export import load_words, smallest_core
from woodlot_hw.core import Core


class Sorter(wiring.Component):
    """Lights the lamp of the class that ``image`` gives to ``codes``."""

    def __init__(self, image):
        self.image = image
        super().__init__(
            {
                "codes": In(data.ArrayLayout(16, image.outline.inputs)),
                "lamps": Out(image.outline.outputs),
                "decided": Out(1),
            }
        )

    def elaborate(self, platform):
        m = Module()
        m.submodules.core = core = Core(smallest_core(self.image))

        words = load_words(self.image).tolist()
        m.submodules.rom = rom = Memory(shape=64, depth=len(words), init=words)
        reader, sent = rom.read_port(domain="comb"), Signal(range(len(words) + 1))
        m.d.comb += [
            reader.addr.eq(sent),
            core.model.valid.eq(sent < len(words)),
            core.model.payload.data.eq(reader.data),
            core.model.payload.last.eq(sent == len(words) - 1),
        ]
        with m.If(core.model.valid & core.model.ready):
            m.d.sync += sent.eq(sent + 1)

        # One sample at a time: the next begins when the last has been answered.
        column, waiting = Signal(range(len(self.codes))), Signal()
        m.d.comb += [
            core.samples.valid.eq(~waiting),
            core.samples.payload.data.eq(self.codes[column]),
            core.samples.payload.last.eq(column == len(self.codes) - 1),
            core.answers.ready.eq(1),
        ]
        with m.If(core.samples.valid & core.samples.ready):
            m.d.sync += column.eq(column + 1)
            with m.If(core.samples.payload.last):
                m.d.sync += [column.eq(0), waiting.eq(1)]

        m.d.comb += self.decided.eq(core.answers.valid)
        with m.If(core.answers.valid):
            m.d.sync += [self.lamps.eq(1 << core.answers.payload.data[:6]), waiting.eq(0)]
        return m


def main():
    iris = load_iris()
    model = RandomForestClassifier(5, max_depth=3, random_state=0).fit(iris.data, iris.target)
    image = woodlot.compile(model)
    sorter, flowers = Sorter(image), iris.data[::30]

    async def show_flowers(context):
        for flower, codes in zip(flowers, Translator(image).codes(flowers), strict=True):
            context.set(sorter.codes, codes.tolist())
            await context.tick().until(sorter.decided)
            lit = context.get(sorter.lamps).bit_length() - 1
            print(flower, iris.target_names[lit])

    simulator = Simulator(sorter)
    simulator.add_clock(1e-8)
    simulator.add_testbench(show_flowers)
    simulator.run()


if __name__ == "__main__":
    main()
