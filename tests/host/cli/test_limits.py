"""Input far past a limit is refused before it is read: in a gibibyte, and in seconds of CPU."""

import resource
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import released

GIB = 1 << 30


def huge_image(path, length):
    raw = released.path("imported").read_bytes()
    with path.open("wb") as file:
        file.write(raw[:8] + struct.pack("<I", length or len(raw)) + raw[12:])
        file.truncate(3 * GIB)


def huge_array(file):
    header = {"descr": "<f8", "fortran_order": False, "shape": (1 << 20, 1 << 10, 8)}
    np.lib.format.write_array_header_1_0(file, header)


def huge_npy(path):
    with path.open("wb") as file:
        huge_array(file)
        file.truncate(file.tell() + 64 * GIB)


def lying_npz(path):
    with zipfile.ZipFile(path, "w") as archive, archive.open("X.npy", "w") as file:
        huge_array(file)


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (GIB, GIB))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize(
    ("command", "name", "make", "message"),
    [
        ("info", "m.wlot", lambda path: huge_image(path, 3 * GIB), "the limit is"),
        ("info", "m.wlot", lambda path: huge_image(path, None), "too long"),
        ("run", "x.npy", huge_npy, "the most that is read"),
        ("run", "x.npz", lying_npz, "too large"),
    ],
    ids=["an image over the limit", "an image with a long tail", "a huge array", "a lying archive"],
)
def test_it_is_refused_under_a_cap_on_memory_and_time(
    tmp_path, monkeypatch, command, name, make, message
):
    # OpenBLAS reserves memory for each core, which on a large machine would pass the cap.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    make(tmp_path / name)
    words = [command, *[released.path("gestures")] * (command == "run"), tmp_path / name]
    result = subprocess.run(
        [sys.executable, "-m", "woodlot", *words], capture_output=True, text=True, preexec_fn=cap
    )
    (tmp_path / name).unlink()
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("woodlot: ") and message in result.stderr
