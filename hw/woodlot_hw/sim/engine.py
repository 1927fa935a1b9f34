"""The engine alone in Verilator: for millions of inferences, and for samples back to back."""

import ctypes
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..cache import cached
from ..errors import Error
from ..forest.config import EngineConfig
from ..forest.engine import Engine
from ..forest.ports import Answer, Options, Readings, Score, TableWord
from ..format.image import Section
from ..format.records import join, pick
from ..progress import progress
from .verilator import find_verilator
from .verilog import verilog_sources

_READINGS = np.dtype([(name, np.uint32) for name in Readings.as_shape().members])


class Run(NamedTuple):
    """What came out of the engine, per sample."""

    labels: NDArray[np.int64]
    faults: NDArray[np.int64]
    #: (samples, outputs), or (samples, 0) if none were asked for.
    scores: NDArray[np.int64]
    #: The cycle in which the answer was taken.
    answered_at: NDArray[np.uint64]
    #: A record with the fields of ``Readings``.
    readings: NDArray[np.void]


class EngineSimulator:
    """An engine whose flash is an ideal memory with the real controller's timing."""

    def __init__(self, config: EngineConfig, optimisation: str = "-O1") -> None:
        self._library = ctypes.CDLL(str(_build(config, optimisation)))
        self._library.engine_open.restype = ctypes.c_void_p
        self._library.engine_run.restype = ctypes.c_bool
        self._bench = ctypes.c_void_p(self._library.engine_open())
        weakref.finalize(self, self._library.engine_close, self._bench)
        self._flash = np.empty(0, np.uint8)

    def load(self, words: Iterable[tuple[Section, int, int]], nodes: bytes) -> None:
        """Load table words into the engine, and put ``Section.NODES`` at flash address zero."""
        load = np.fromiter(
            (join(TableWord, section=s, index=index, word=word) for s, index, word in words),
            np.uint64,
        )
        self._library.engine_load(self._bench, load.ctypes, ctypes.c_uint64(len(load)))
        self._flash = np.frombuffer(nodes, np.uint8)

    def run(
        self,
        codes: NDArray[np.uint16],
        *,
        outputs: int = 0,
        overlap: bool = False,
        stall_percent: int = 0,
        **options: int,
    ) -> Run:
        """Run (samples, inputs) codes under ``Options``, taking ``outputs`` scores from each.

        With ``overlap``, samples follow one another without waiting for answers.
        """
        codes = np.ascontiguousarray(codes, np.uint16)
        count, inputs = codes.shape
        answers, scores = np.zeros(count, np.uint8), np.zeros((count, outputs), np.int64)
        answered_at, readings = np.zeros(count, np.uint64), np.zeros(count, _READINGS)
        job = np.array(
            [
                join(Options, scores=outputs > 0, **options),
                *(self._flash.ctypes.data, len(self._flash), codes.ctypes.data),
                *(count, inputs, outputs, overlap, stall_percent),
                *(array.ctypes.data for array in (answers, scores, answered_at, readings)),
            ],
            np.uint64,
        )
        if not self._library.engine_run(self._bench, job.ctypes):
            raise Error("the engine did not give exactly one answer for each sample")
        labels, faults = (pick(Answer, f, answers.astype(np.int64)) for f in ("label", "fault"))
        return Run(labels, faults, pick(Score, "score", scores), answered_at, readings)


def _build(config: EngineConfig, optimisation: str) -> Path:
    verilator = find_verilator()
    harness = Path(__file__).with_suffix(".cpp").read_text()
    sources = {**verilog_sources(Engine(config)), "engine.cpp": harness}

    def make(folder: Path) -> None:
        with progress("Building the engine's simulator"):
            options = ["-O3", "-LDFLAGS", "-shared -static-libstdc++ -Wl,--exclude-libs,ALL"]
            verilator.build(
                folder / "engine.so", sources, options=options, optimisation=optimisation
            )

    return (
        cached("engine", [verilator.version, optimisation, *sources.values()], make) / "engine.so"
    )
