from pathlib import Path

import pytest
from campaigns.faults import FAULTS

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_of_the_long_campaign_still_has_its_place(name):
    _, *changes = FAULTS[name]
    source = (ROOT / name).read_text()
    assert [old for old, _ in changes if source.count(old) != 1] == []
