from woodlot_hw.flash.controller import FlashController
from woodlot_hw.sim.bench import run_bench


def test_the_controller_keeps_to_the_chips_rules_and_reads_right():
    run_bench(FlashController(), "hw.flash.bench_controller")
