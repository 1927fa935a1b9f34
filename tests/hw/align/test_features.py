import pytest

from woodlot_hw.align.features import Features
from woodlot_hw.align.timing import fill_cycles
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.sim.bench import run_bench


def run(testcase, *, aligners, columns=4096, shapes=0):
    features = Features(EngineConfig(walkers=2, aligners=aligners, columns=columns))
    run_bench(
        features,
        "hw.align.bench_features",
        testcase=testcase,
        environment={
            "ALIGNERS": str(aligners),
            "FEATURE_COLUMNS": str(columns),
            "SHAPES": str(shapes),
        },
    )


@pytest.mark.parametrize(("aligners", "columns"), [(0, 64), (4, 4096)])
def test_plain_columns_compare_exactly_while_other_slots_fill(aligners, columns):
    run("plain_columns", aligners=aligners, columns=columns)


@pytest.mark.parametrize(("aligners", "shapes"), [(1, 0), (4, 25), (8, 5)])
def test_every_view_matches_the_host_as_soon_as_a_recording_is_filled(aligners, shapes):
    run("recordings", aligners=aligners, shapes=shapes)


def test_the_radar_shape_is_aligned_within_half_a_microsecond():
    assert fill_cycles(EngineConfig(), channels=45, frames=19, templates=8, band=4) <= 50
