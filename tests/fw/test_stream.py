"""The firmware's cutter and input stage, compiled for this machine, against the golden model."""

import ctypes
import sys
from ctypes import c_bool, c_char_p, c_uint32, c_void_p

import numpy as np
import pytest

from woodlot.features.scaling import Scaling
from woodlot.stream import Listening, Sensor, Trouble
from woodlot.stream.cutter import Cut, Cutter
from woodlot_hw.soc.config import SocConfig
from woodlot_hw.soc.firmware import firmware_files
from woodlot_hw.tools import run_tool

FLASH = """
const char *section;
void flash_port_read(unsigned address, void *to, unsigned length) {
    __builtin_memcpy(to, section + address, length);
}
"""


class Span(ctypes.Structure):
    _fields_ = (("first", c_uint32), ("length", c_uint32))


class CutterState(ctypes.Structure):
    _fields_ = (
        *(("frames", c_uint32), ("fault", c_uint32), ("stirred", c_bool)),
        *(("ready", Span), ("planned", Span)),
    )


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stream")
    (folder / "format").mkdir()
    for name, text in (firmware_files(SocConfig()) | {"section.c": FLASH}).items():
        (folder / name).write_text(text)
    flags = ["-O1", "-shared", "-fPIC", "-fsanitize=undefined", "-fsanitize-trap=undefined", "-I."]
    units = ["cutter.c", "input_stage.c", "workspace.c", "section.c"]
    command = [sys.executable, "-m", "ziglang", "cc", *flags, *units, "-o", "stream.so"]
    run_tool("build the cutter", command, folder=folder)
    library = ctypes.CDLL(str(folder / "stream.so"))
    library.input_stage_average.restype = c_void_p
    return library


def listen(firmware, listening, scaling, frames, faults):
    """Faults as they change, and the frames and codes of each cut."""
    state, settings = CutterState.in_dll(firmware, "cutter"), listening.to_bytes()
    c_char_p.in_dll(firmware, "section").value = section = bytes(scaling)
    inputs = scaling.frames * len(scaling.sources)
    assert firmware.input_stage_open(0, len(section), inputs, listening.longest)
    firmware.input_stage_start()
    firmware.cutter_start(settings, frames.shape[1])
    for frame, fault in zip(frames, faults.tolist(), strict=True):
        before = state.fault
        firmware.input_stage_push(frame.ctypes)
        firmware.cutter_push(frame.ctypes, fault)
        if state.fault != before:
            yield Trouble(state.fault, state.frames)
        if length := state.ready.length:
            codes = ctypes.string_at(firmware.input_stage_average(state.ready), 2 * inputs)
            yield range(state.ready.first, state.ready.first + length), codes
        if state.planned.length:
            firmware.input_stage_average(state.planned)


def random_stream(rng, readings, longest):
    """Rests, movements of every size, and frames that repeat."""
    parts = []
    for size in rng.choice([0, 2, 2, 2, 40, 900, 32768], 60):
        part = rng.integers(-size, size, (rng.integers(1, longest + 9), readings), endpoint=True)
        parts.append(part if size or not parts else part + parts[-1][-1])
    return np.concatenate(parts).clip(max=32767).astype(np.int16)


@pytest.mark.parametrize("seed", range(40))
def test_cuts_faults_and_codes_are_the_golden_models_however_the_stream_is_divided(firmware, seed):
    rng = np.random.default_rng(seed)
    readings, longest = [(1, 5), (3, 120), (20, 40), (96, 23)][seed % 4]
    watched = np.unique(rng.integers(readings, size=readings)).tolist()
    listening = Listening(
        sensor=Sensor.LINK,
        watched=tuple(watched),
        quiet=10 * len(watched),
        loud=int(rng.choice([10, 100])) * len(watched),
        pause=int(rng.integers(2, 6)),
        shortest=int(rng.integers(1, 4)),
        longest=longest,
        absolute=seed % 3 == 0,
        smoothing=int(rng.integers(2)),
        step=int(rng.integers(1, longest + 1)) * (seed % 5 < 2),
        limit=int(rng.choice([0, 30_000, 32_768])),
        frozen=int(rng.choice([0, 7])),
    )
    shifts, offsets = rng.integers(-3, 9, readings), rng.integers(1 << 16, size=readings)
    scaling = Scaling(
        readings, int(rng.integers(1, 21)), rng.permutation(readings), shifts, offsets
    )
    frames = random_stream(rng, readings, longest)
    faults = 4 * (rng.random(len(frames)) < 0.002)

    cutter, golden = Cutter(listening, readings), []
    for rows in np.split(np.arange(len(frames)), np.sort(rng.integers(len(frames), size=30))):
        for event in cutter.feed(frames[rows], faults[rows]):
            if isinstance(event, Cut):
                golden.append((event.frames, scaling.encode([event.recording]).tobytes()))
            elif isinstance(event, Trouble):
                golden.append(event)
    assert golden
    assert list(listen(firmware, listening, scaling, frames, faults)) == golden
