"""The SoC's ranking, compiled for this machine, against the host's."""

import struct

import numpy as np
import pytest
from campaigns.mutations import sealed, with_section
from forests import image_of, random_forest
from fw.native_link import Firmware, message
from rank_tables import awkward_rows, ranks_of

from woodlot_hw.format.image import Section
from woodlot_hw.format.link import Command, Mode, Status
from woodlot_hw.format.ranks import COLUMN_EDGES

#: A read of one edge, in cycles of flash_port_native.c.
ONE_READ = 86
TABLES = {
    "no edges": ranks_of({0: 0}, features=1),
    "all in RAM": ranks_of({0: 1, 1: 8, 2: 9, 3: 2000}, features=4),
    "unused features": ranks_of({2: 30, 5: 3}, features=9),
    "just too many for RAM": ranks_of({0: 1032, 1: 1031}, features=2),
    "large and small": ranks_of({0: 4095, 1: 3, 2: 4096, 3: 4097}, features=4),
    "several columns": ranks_of({0: COLUMN_EDGES, 1: COLUMN_EDGES + 1, 2: 5}, features=3),
    "missing rank": ranks_of({0: 6, 1: 3000}, features=2, missing_rank=3),
    "paired": ranks_of({1: 12}, features=2, paired=1),
    "one buffer of codes": ranks_of(dict.fromkeys(range(64), 40), features=64),
    "the widest row": ranks_of(dict.fromkeys(range(2060), 3), features=2060),
}


class Ranking(Firmware):
    def load(self, ranks, section=None):
        raw = bytes(image_of(random_forest(0, inputs=ranks.columns)))
        raw = sealed(with_section(raw, Section.RANKS, section or bytes(ranks)))
        self.boot(raw)
        self.fields = raw[4:8] + struct.pack("<HBB", 1, 0, Mode.FLOATS)
        return self

    def status(self, row):
        self.pretend(code_count=0)
        return self.serve(message(Command.INFER, self.fields + np.float32(row).tobytes()))

    def codes(self, row):
        assert self.status(row) == Status.OK
        return self.codes_fed()


@pytest.mark.parametrize("name", TABLES)
def test_codes_are_the_hosts(name):
    ranks = TABLES[name]
    firmware, rows = Ranking().load(ranks), awkward_rows(ranks, 4 + 1000 // ranks.features)
    np.testing.assert_array_equal(list(map(firmware.codes, rows)), ranks.encode(rows))


def test_a_new_model_gets_an_index_of_its_own():
    firmware, row = Ranking(), np.float32([[1, 2, 3, 4]])
    for name in ("all in RAM", "large and small"):
        assert firmware.load(TABLES[name]).codes(row) == TABLES[name].encode(row)[0].tolist()


@pytest.mark.parametrize(("edges", "reads"), [(257, 0), (258, 1), (515, 1), (16_000, 6)])
def test_flash_is_read_once_for_each_doubling_of_the_edges_beyond_what_ram_holds(edges, reads):
    firmware = Ranking().load(ranks_of(dict.fromkeys(range(8), edges), features=8))
    firmware.codes(np.ones(8))
    started = firmware.port.cycles
    firmware.codes(np.zeros(8))
    assert round((firmware.port.cycles - started) / ONE_READ) == 8 * reads


def test_nan_is_refused_if_the_model_takes_none():
    firmware = Ranking().load(ranks_of({0: 4}, features=2, refuses_missing=True))
    statuses = [firmware.status(row) for row in ([1, 1], [np.nan, 1], [1, np.nan])]
    assert statuses == [Status.OK, Status.MISSING_VALUE, Status.OK]


@pytest.mark.parametrize(
    ("field", "value"), [("feature", 2), ("edges", 6), ("edges", 0xFFFF_FFFF)], ids=str
)
def test_a_table_that_points_outside_the_row_or_the_section_is_refused(field, value):
    ranks = ranks_of({0: 4, 1: 4}, features=2)
    damaged = ranks.tables.copy()
    damaged[field][1] = value
    section = bytes(ranks).replace(ranks.tables.tobytes(), damaged.tobytes())
    assert Ranking().load(ranks, section).status([1, 1]) == Status.IMAGE_MALFORMED
