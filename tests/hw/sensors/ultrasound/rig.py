"""The ultrasonic front end in Verilator, wired to the strict model of its ADCs."""

import ctypes
import functools
import weakref
from collections import namedtuple
from ctypes import c_int64, c_void_p
from pathlib import Path

import numpy as np

from woodlot_hw.cache import cached
from woodlot_hw.format.records import pick
from woodlot_hw.format.ultrasound import COARSE_CELLS
from woodlot_hw.sensors.ultrasound import Ultrasound
from woodlot_hw.sensors.ultrasound.ports import Feature
from woodlot_hw.sim.adc_chips import AdcChips
from woodlot_hw.sim.verilator import find_verilator
from woodlot_hw.sim.verilog import verilog_sources

Seen = namedtuple("Seen", "valid feature health level idle pins pin_changes cycles sampled_at")
Frame = namedtuple("Frame", "features health coarse_map ready_at latency")


class Rig:
    def __init__(self, clock_hz, *, hurry):
        self.clock_hz, self.enable = clock_hz, True
        self.chips = AdcChips(clock_hz=clock_hz, timed=not hurry)
        self._library = _library(clock_hz)
        chips = c_void_p(self.chips.handle), c_void_p(self.chips.tick_address)
        self._rig = c_void_p(self._library.rig_open(*chips, hurry))
        weakref.finalize(self, self._library.rig_close, self._rig)

    def run(self, cycles, *, until_valid=False, ready=False, address=0):
        self._library.rig_run(self._rig, c_int64(cycles), until_valid, self.enable, ready, address)
        assert self.chips.violations == []
        seen = (c_int64 * len(Seen._fields))()
        self._library.rig_look(self._rig, seen)
        return Seen(*seen)

    def next_frame(self):
        first = seen = self.run(self.clock_hz // 5, until_valid=True)
        coarse_map = [self.run(2, address=cell).level for cell in range(COARSE_CELLS)]
        values = []
        while True:
            assert seen.valid
            assert seen.health == first.health
            values.append(pick(Feature, "value", seen.feature))
            self.run(1, ready=True)
            if pick(Feature, "last", seen.feature):
                break
            seen = self.run(4, until_valid=True)
        features = np.array(values, np.uint16).view(np.int16)
        latency = seen.cycles - first.sampled_at - 2 * COARSE_CELLS
        return Frame(features, first.health, coarse_map, first.cycles, latency)


@functools.cache
def _library(clock_hz):
    verilator = find_verilator()
    sources = {
        **verilog_sources(Ultrasound(clock_hz), separator="_"),
        "rig.cpp": Path(__file__).with_suffix(".cpp").read_text(),
    }

    def make(folder):
        options = ["-O3", "-LDFLAGS", "-shared -static-libstdc++ -Wl,--exclude-libs,ALL"]
        verilator.build(folder / "rig.so", sources, options=options, optimisation="-O1")

    folder = cached("ultrasound", [verilator.version, *sources.values()], make)
    library = ctypes.CDLL(str(folder / "rig.so"))
    library.rig_open.restype = c_void_p
    return library
