import json

import pytest
from forests import plain_scores, random_codes
from simulated import SMALL, model

from woodlot_hw.errors import Error
from woodlot_hw.sim.bench import run_bench
from woodlot_hw.soc.config import SocConfig
from woodlot_hw.soc.top import Soc


def test_the_soc_runs_from_reset_through_its_uart_and_flash_pins():
    forest, image = model(7, trees=6, depth=3)
    codes = random_codes(0, 4, forest.inputs)
    labels = plain_scores(forest, codes).argmax(axis=1).tolist()
    assert len(set(labels)) > 1
    case = {
        "baud": SMALL.baud,
        "image": bytes(image).hex(),
        "codes": codes.tobytes().hex(),
        "labels": labels,
    }
    run_bench(Soc(SMALL), "hw.soc.bench_soc", environment={"CASE": json.dumps(case)})


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"baud": 50_000_000}, "baud"),
        ({"clock_hz": 65_000_000, "baud": 6_200_000}, "baud"),
        ({"model_start": 0x41_0000}, "256 KiB"),
        ({"model_end": 1 << 25}, "16 MiB"),
        ({"ram_bytes": 4096}, "ram_bytes"),
    ],
)
def test_an_impossible_configuration_is_refused(options, reason):
    with pytest.raises(Error, match=reason):
        SocConfig(**options)
