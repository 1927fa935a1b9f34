from amaranth.sim import Simulator

from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.dealer import Dealer
from woodlot_hw.format.image import Group, Section
from woodlot_hw.format.records import join


def test_the_greatest_count_that_a_damaged_group_can_have_is_dealt_once():
    config, count = EngineConfig(), 0xFFFF
    dealer = Dealer(config)

    async def order_without_end(context):
        context.set(
            dealer.load.payload, {"section": Section.GROUPS, "word": join(Group, count=count)}
        )
        context.set(dealer.load.valid, 1)
        await context.tick()
        context.set(dealer.live, 1)
        context.set(dealer.order.valid, 1)
        dealt = 0
        for _ in range(count // config.walkers + 10):
            await context.tick()
            dealt += context.get(dealer.dealt)
        assert (dealt, context.get(dealer.waiting)) == (count, 0)

    simulator = Simulator(dealer)
    simulator.add_clock(1e-8)
    simulator.add_testbench(order_without_end)
    simulator.run()
