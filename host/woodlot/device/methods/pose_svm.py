"""The twin of ``pose_svm.c``."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.methods import (
    ANGLE_SHIFT,
    BULGE_SHIFT,
    BULGES,
    LIMBS,
    SQUARES,
    Machine,
    PosePlan,
    PoseTables,
)
from woodlot_hw.format.nodes import MISSING

from ...features.alignment import wide
from ...features.powers import power
from ...image.plans import PlanReader, require, vector_records
from .base import Codes, Cost, Numbers, Pass, Twin

#: Cycles to read the tables, once, to begin a machine, and for a vector's kernel.
_TABLES, _MACHINE, _KERNEL = 56_000, 1500, 1050
#: Cycles for a coefficient, and more if it is not zero.
_COEFFICIENT, _PRODUCT = 15, 62


class PoseChain(Twin):
    """Each machine's score, as far as the first that is above zero. The rest stay zero."""

    def _read(self, reader: PlanReader) -> None:
        header = self.image.header
        require(header.inputs == 3 * LIMBS, "its plan does not match its inputs")
        self._rates = reader.record(PosePlan)["rates"].astype(np.uint64)
        tables = reader.record(PoseTables)
        self._tables = tables["squares"].copy(), tables["bulges"].copy(), tables["powers"].copy()
        self._chain = []
        for _ in range(header.outputs):
            machine = reader.record(Machine)
            require(machine["output"] < header.outputs, "a machine has no output")
            vectors = reader.array(vector_records(header.outputs), machine["vectors"])
            self._chain.append((int(machine["bias"]), int(machine["output"]), vectors))

    def _scores(self, codes: Codes, make_pass: Pass) -> Numbers:
        scores, sums = np.zeros((2, len(codes), len(self._chain)), np.int64)
        rates = self._rates[(codes[:, ::3] != MISSING).sum(axis=1)]
        waiting = np.arange(len(codes))
        for place, (bias, output, vectors) in enumerate(self._chain):
            support, coefficients = (vectors[name].T.copy() for name in ("codes", "coefficients"))
            sums[waiting, :-1] += _weighted_kernels(
                codes[waiting], rates[waiting], support, coefficients, *self._tables
            )
            scores[waiting, output] = sums[waiting, place] + bias
            waiting = waiting[scores[waiting, output] <= 0]
        return scores

    def cost(self) -> Cost:
        """Expects all classes equally often; the worst case is a first pose, of the last class."""
        steps = [
            _MACHINE
            + len(vectors) * _KERNEL
            + vectors["coefficients"][:, place:].size * _COEFFICIENT
            + np.count_nonzero(vectors["coefficients"]) * _PRODUCT
            for place, (_, _, vectors) in enumerate(self._chain)
        ]
        totals = np.cumsum(steps)
        return Cost(round(totals.mean()), _TABLES + int(totals[-1]), [])


@njit(cache=True, nogil=True)
def _weighted_kernels(
    poses: Codes,
    rates: NDArray[np.uint64],
    support: Codes,
    coefficients: NDArray[np.int16],
    squares: Codes,
    bulges: Codes,
    powers: Codes,
) -> Numbers:
    """Per pose and machine, coefficients times kernels. The vectors lie along the last axes."""
    sums = np.zeros((len(poses), len(coefficients)), np.int64)
    angles, kernels = np.empty(support.shape[1], np.int64), np.empty(support.shape[1], np.int64)
    for n in range(len(poses)):
        angles[:] = 0
        for first in range(0, 3 * LIMBS, 3):
            if poses[n, first] == MISSING:
                continue
            for vector in range(len(angles)):
                # Masks wrap the indices, because with % this loop takes over twice as long.
                chord = 0
                for code in range(first, first + 3):
                    chord += squares[(wide(poses[n, code]) - support[code, vector]) & SQUARES - 1]
                angles[vector] += chord + 2 * bulges[chord >> BULGE_SHIFT & BULGES - 1]
        for vector, angle in enumerate(angles):
            exponent = np.uint64(angle << ANGLE_SHIFT) * rates[n] >> np.uint64(32)
            kernels[vector] = power(powers, wide(exponent))
        for machine in range(len(coefficients)):
            for vector in range(len(kernels)):
                sums[n, machine] += coefficients[machine, vector] * kernels[vector]
    return sums
