from hw.forest.bench_walker import CONFIG, SOURCE_LATENCY

from woodlot_hw.forest.walker import Walker
from woodlot_hw.sim.bench import run_bench


def test_a_walker_credits_the_leaves_of_a_plain_walk():
    run_bench(Walker(CONFIG, 0, SOURCE_LATENCY), "hw.forest.bench_walker")
