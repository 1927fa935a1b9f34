import pytest
from amaranth.sim import Simulator

from woodlot_hw.core.loader import Loader
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.ports import TableWord
from woodlot_hw.format.gestures import Alignment
from woodlot_hw.format.image import Outline, Section
from woodlot_hw.format.nodes import LANES
from woodlot_hw.format.records import join


def packet(inputs=6, outputs=2, aligned=1, **shape):
    """A model with no trees. It has a table of alignment only if given a shape."""
    outline = join(Outline, inputs=inputs, outputs=outputs, aligned=aligned)
    words = [join(TableWord, section=Section.OUTLINE, word=outline)]
    words += [join(TableWord, section=Section.LANES, index=LANES)]
    if shape:
        words += [join(TableWord, section=Section.ALIGNMENT, word=join(Alignment, **shape))]
    return words


def accepted(*packets, aligners=1):
    loader, verdicts = Loader(EngineConfig(aligners=aligners)), []

    async def send(context):
        context.set(loader.may_start, 1)
        for words in packets:
            context.set(loader.model.valid, 1)
            for number, word in enumerate(words, 1):
                context.set(loader.model.payload, {"data": word, "last": number == len(words)})
                await context.tick().until(loader.model.ready)
            context.set(loader.model.valid, 0)
            await context.tick().until(~loader.busy)
            verdicts.append(bool(context.get(loader.loaded)))

    simulator = Simulator(loader)
    simulator.add_clock(1e-8)
    simulator.add_testbench(send)
    simulator.run()
    return verdicts


@pytest.mark.parametrize(
    "nonsense",
    [
        packet(aligned=0, inputs=0),
        packet(aligned=0, outputs=0),
        packet(),
        packet(channels=2, frames=4),
        packet(channels=6, frames=1),
        packet(channels=1, frames=33, inputs=33),
        packet(channels=97, frames=2, inputs=194),
    ],
)
def test_a_shape_that_no_sample_can_have_is_refused(nonsense):
    small, large = packet(channels=3, frames=2), packet(channels=60, frames=32, inputs=1920)
    assert accepted(small, nonsense, large) == [True, False, True]


def test_a_core_without_aligners_refuses_gestures():
    assert accepted(packet(channels=3, frames=2), packet(aligned=0), aligners=0) == [False, True]
