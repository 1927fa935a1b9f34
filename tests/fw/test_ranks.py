"""The firmware's ranking, compiled for this machine, against the host's."""

import ctypes
import sys
from ctypes import CFUNCTYPE, c_bool, c_uint16, c_uint32, c_void_p
from pathlib import Path

import numpy as np
import pytest
from imported import CLASSIFIERS, neighbours, table
from rank_tables import awkward_rows, ranks_of
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import woodlot
import woodlot_fw
from woodlot.features.ranks import Ranks
from woodlot_hw.format.c_header import write_c_headers
from woodlot_hw.format.image import Section
from woodlot_hw.format.ranks import COLUMN_EDGES
from woodlot_hw.tools import run_tool

READ = CFUNCTYPE(None, c_void_p, c_uint32, c_void_p, c_uint32)
EMIT = CFUNCTYPE(None, c_void_p, c_uint16)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    write_c_headers(folder)
    flags = ["-std=c11", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
    source, product = Path(woodlot_fw.__file__).with_name("ranks.c"), folder / "ranks.so"
    command = [sys.executable, "-m", "ziglang", "cc", *flags, "-shared", "-fPIC", f"-I{folder}"]
    run_tool("build the ranking", [*command, source, "-o", product])
    loaded = ctypes.CDLL(str(product))
    loaded.woodlot_ranks_row.restype = c_bool
    return loaded


def rank(library, section, rows):
    """The codes of all rows, whether each row was accepted, and the number of reads."""
    codes, reads = [], []

    @READ
    def read(_, offset, to, length):
        reads.append(offset)
        ctypes.memmove(to, section[offset : offset + length].ljust(length, b"\0"), length)

    emit = EMIT(lambda _, code: codes.append(code))
    state = ctypes.create_string_buffer(b"\xa5" * 256)
    library.woodlot_ranks_open(state, read, emit, None)
    accepted = [library.woodlot_ranks_row(state, row.tobytes()) for row in rows]
    return np.array(codes).reshape(len(rows), -1), accepted, len(reads)


@pytest.mark.parametrize(
    "ranks",
    [
        ranks_of({0: 0}, features=1),
        ranks_of({0: 1, 1: 8, 2: 9, 3: 200}, features=4),
        ranks_of({2: 30, 5: 3}, features=9),
        ranks_of({0: COLUMN_EDGES, 1: 2 * COLUMN_EDGES + 1, 2: 5}, features=3),
        ranks_of({0: 6, 1: 12}, features=2, missing_rank=3),
        ranks_of({1: 12}, features=2, paired=1),
    ],
    ids=["no edges", "short", "unused features", "several columns", "missing rank", "paired"],
)
def test_codes_are_the_hosts(library, ranks):
    rows = awkward_rows(ranks)
    codes, accepted, _ = rank(library, bytes(ranks), rows)
    np.testing.assert_array_equal(codes, ranks.encode(rows))
    assert all(accepted)


def test_a_compiled_pipelines_codes_are_the_hosts(library):
    X, y = table()
    model = make_pipeline(StandardScaler(), CLASSIFIERS["lightgbm"](zero_as_missing=True))
    section = woodlot.compile(model.fit(X, y)).section(Section.RANKS)
    rows = neighbours(X).astype(np.float32)
    codes, _, _ = rank(library, section, rows)
    np.testing.assert_array_equal(codes, Ranks.from_bytes(section).encode(rows))


def test_nan_is_refused_if_the_model_takes_none(library):
    ranks = ranks_of({0: 4}, features=2, refuses_missing=True)
    rows = np.array([[1, 1], [np.nan, 1], [1, np.nan]], np.float32)
    assert rank(library, bytes(ranks), rows)[1] == [True, False, True]


def test_a_feature_with_255_edges_takes_at_most_seven_reads(library):
    ranks = ranks_of({0: 255}, features=1)
    rows = awkward_rows(ranks)
    assert rank(library, bytes(ranks), rows)[2] <= 1 + 7 * len(rows)


def test_a_damaged_table_cannot_emit_more_codes_than_the_header_states(library):
    ranks = ranks_of({0: 4, 1: 4}, features=2)
    section = bytes(ranks)
    damaged = ranks.tables.copy()
    damaged["edges"] = 0xFFFF_FFFF
    section = section.replace(ranks.tables.tobytes(), damaged.tobytes())
    assert rank(library, section, np.ones((3, 2), np.float32))[0].shape == (3, 2)
