from amaranth.sim import Simulator

from woodlot_hw.sensors import display


def test_each_digit_is_lit_in_turn_with_darkness_between(monkeypatch):
    monkeypatch.setattr(display, "_TURN_BITS", 4)
    monkeypatch.setattr(display, "_DARK_BITS", 0)
    scanner, seen = display.DisplayScanner(), []

    async def bench(context):
        context.set(scanner.glyphs, list(range(10, 18)))
        for _ in range(8 * 16):
            await context.tick()
            pins = context.get(scanner.pins.anodes_n), context.get(scanner.pins.segments_n)
            seen.append(tuple(0xFF - each for each in pins))

    simulator = Simulator(scanner)
    simulator.add_clock(1e-8)
    simulator.add_testbench(bench)
    simulator.run()
    turns = [[(0, 10 + n)] + [(0x80 >> n, 10 + n)] * 15 for n in range(8)]
    assert seen == [each for turn in turns for each in turn]
