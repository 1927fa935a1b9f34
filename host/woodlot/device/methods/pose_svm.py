"""The twin of ``pose_svm.c``."""

import numpy as np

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

from ...image.plans import PlanReader, require, vector_records
from .base import Codes, Cost, Numbers, Twin, power

#: Cycles to read the tables, to begin a machine, and for a vector's kernel.
_TABLES, _MACHINE, _KERNEL = 56_000, 1500, 1050
#: Cycles for a coefficient, and more if it is not zero.
_COEFFICIENT, _PRODUCT = 15, 62


class PoseChain(Twin):
    """Each machine's score, as far as the first that is above zero. The rest stay zero."""

    def _read(self, reader: PlanReader) -> None:
        header = self.image.header
        require(header.inputs == 3 * LIMBS, "its plan does not match its inputs")
        self._rates = reader.record(PosePlan)["rates"].astype(np.uint64)
        self._tables = reader.record(PoseTables)
        self._chain = []
        for _ in range(header.outputs):
            machine = reader.record(Machine)
            require(machine["output"] < header.outputs, "a machine has no output")
            vectors = reader.array(vector_records(header.outputs), machine["vectors"])
            self._chain.append((int(machine["bias"]), int(machine["output"]), vectors))

    def _scores(self, codes: Codes) -> Numbers:
        scores, sums = np.zeros((2, len(codes), len(self._chain)), np.int64)
        waiting = np.arange(len(codes))
        for place, (bias, output, vectors) in enumerate(self._chain):
            sums[waiting, :-1] += (
                self._kernel(codes[waiting], vectors["codes"]) @ (vectors["coefficients"])
            )
            scores[waiting, output] = sums[waiting, place] + bias
            waiting = waiting[scores[waiting, output] <= 0]
        return scores

    def _kernel(self, poses: Codes, vectors: Codes) -> Numbers:
        squares, bulges = (self._tables[name].astype(np.int64) for name in ("squares", "bulges"))
        known = poses[:, ::3] != MISSING
        angles = np.zeros((len(poses), len(vectors)), np.int64)
        for limb in range(LIMBS):
            chords = sum(
                squares[(poses[:, [code]] - vectors[:, code]) % SQUARES]
                for code in range(3 * limb, 3 * limb + 3)
            )
            angles += (chords + 2 * bulges[(chords >> BULGE_SHIFT) % BULGES]) * known[:, [limb]]
        rates = self._rates[known.sum(axis=1), np.newaxis]
        exponents = ((angles << ANGLE_SHIFT).astype(np.uint64) * rates >> 32).astype(np.int64)
        return power(self._tables["powers"], exponents)

    def cost(self) -> Cost:
        """Expects all classes equally often; the worst case goes to the end of the chain."""
        steps = [
            _MACHINE
            + len(vectors) * _KERNEL
            + vectors["coefficients"][:, place:].size * _COEFFICIENT
            + np.count_nonzero(vectors["coefficients"]) * _PRODUCT
            for place, (_, _, vectors) in enumerate(self._chain)
        ]
        totals = _TABLES + np.cumsum(steps)
        return Cost(round(totals.mean()), int(totals[-1]), [])
