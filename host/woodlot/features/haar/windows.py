"""Slide a cascade's window over one level of the pyramid.

While many windows are left, each split is worked out for a whole run of them, in loops that the
processor does in vectors. The few that last are then taken through the other stages one by one.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from woodlot_hw.format.cascades import Shape
from woodlot_hw.format.records import pick

from ..alignment import unsigned
from .cascade import END, Quantised
from .integrals import CHECKERED, WEIGHT, fill_values, integrate, norm_at, probes

#: A split's row is its probe and then these. The last two are pairs, left first.
_THRESHOLD, _SHIFT, _CHILDREN, _LOSSES = (CHECKERED + n for n in (1, 2, 3, 5))
#: About so many windows make a run, whose sums stay in the processor's cache.
_RUN = 1024
#: A window taken alone costs about as much as this many in a run.
_ALONE = 24


class Scanner:
    """Searches levels for one cascade."""

    def __init__(self, cascade: Quantised) -> None:
        self._tilted = bool(pick(Shape, "tilted", cascade.shapes).any())
        self._window = cascade.width, cascade.height, cascade.contrast
        columns = cascade.thresholds, cascade.shifts, cascade.children, cascade.losses
        splits = np.column_stack([probes(cascade.shapes, cascade.width), *columns]).astype(np.int32)
        self._stages = splits, cascade.roots, np.append(0, cascade.ends), cascade.ceilings

    def scan(
        self, level: NDArray[np.uint8], rows: int, step: int, *, skipping: bool = True
    ) -> NDArray[np.int64]:
        """The x and y of each hit in ``rows`` rows of windows, which are ``step`` apart.

        With ``skipping``, a window that fails stage 0 rules out the next.
        """
        sums, squares = integrate(level, self._tilted)
        return _scan(sums, squares, self._window, self._stages, rows, step, skipping)


@njit(cache=True, nogil=True)
def _scan(
    sums: Any, squares: Any, window: Any, stages: Any, rows: int, step: int, skipping: bool
) -> NDArray[np.int64]:
    splits, roots, starts, ceilings = stages
    entries, offsets, pitch = _side_by_side(sums, window, step)
    columns = (sums.shape[2] - 1 - window[0]) // step + 1
    hits, found = np.empty((rows * columns, 2), np.int64), 0
    band = _RUN // pitch + 1
    scratch, pending = np.empty((3, band * pitch), np.int32), np.empty(len(splits) + 1, np.int64)
    for top in range(0, rows, band):
        # A window that is flat, has failed or lies beyond its row has a norm of zero.
        height, run = min(band, rows - top), entries[top * pitch :]
        norms = np.zeros((height - 1) * pitch + columns, np.int32)
        for row in range(height):
            for column in range(columns):
                norm = norm_at(sums, squares, column * step, (top + row) * step, window)
                norms[unsigned(row * pitch + column)] = norm
        # Stay with the whole run while the stages so far say that it is the cheaper way.
        stage, sweeps, left = 0, 0, 0
        while stage < len(ceilings) and left * _ALONE * starts[stage] >= len(norms) * sweeps:
            trees, losses = roots[starts[stage] : starts[stage + 1]], scratch[0]
            sweeps += _walk_run(run, offsets, splits, trees, norms, scratch, pending)
            if skipping and stage == 0:
                for n in range(len(norms) - 1):
                    fails = (norms[n] != 0) & (losses[n] >= ceilings[0])
                    norms[n + 1] *= not fails
            left = 0
            for n in range(len(norms)):
                norms[n] *= losses[n] < ceilings[stage]
                left += norms[n] != 0
            stage += 1
        for n in range(len(norms)):
            if norms[n] and _passes(run, offsets, stages, stage, n, norms[n]):
                hits[found, 0], hits[found, 1] = n % pitch * step, (top + n // pitch) * step
                found += 1
    return hits[:found].copy()


@njit(cache=True, nogil=True)
def _side_by_side(sums: Any, window: Any, step: int) -> tuple[Any, Any, int]:
    """Deal the sums into planes in which windows that are ``step`` apart are neighbours.

    Returns the planes, where each corner of the first window is, and the entries in a row.
    """
    height, kinds, width = sums.shape
    # A spare entry ends each row, so that no row's first window comes right after another.
    rows, pitch = -(-height // step), (width - 1) // step + 2
    planes = np.zeros((step, kinds, step, rows, pitch), np.int32)
    offsets = np.zeros((window[1] + 1, 2, window[0] + 1), np.uint64)
    for y in range(height):
        for kind in range(kinds):
            for phase in range(step):
                source, target = sums[y, kind], planes[y % step, kind, phase, y // step]
                start = (((y % step * kinds + kind) * step + phase) * rows + y // step) * pitch
                for n, x in enumerate(range(phase, width, step)):
                    target[unsigned(n)] = source[unsigned(x)]
                if y <= window[1]:
                    for n, x in enumerate(range(phase, window[0] + 1, step)):
                        offsets[y, kind, x] = start + n
    return planes.ravel(), offsets.ravel(), pitch


@njit(cache=True, nogil=True)
def _walk_run(
    run: Any, offsets: Any, splits: Any, trees: Any, norms: Any, scratch: Any, pending: Any
) -> int:
    """Put each window's loss in ``scratch[0]``, and count the splits that were worked out.

    A split below a root is worked out for every window too, but counts only for those at it.
    """
    losses, nexts, values, sweeps = scratch[0], scratch[1], scratch[2, : len(norms)], 0
    losses[:] = 0
    for root in trees:
        pending[0], waiting = root, 1
        while waiting:
            waiting, sweeps = waiting - 1, sweeps + 1
            split = pending[waiting]
            fill_values(run, offsets, splits, split, values)
            threshold, shift = splits[split, _THRESHOLD], splits[split, _SHIFT] & 63
            left, right = splits[split, _CHILDREN], splits[split, _CHILDREN + 1]
            left_loss, right_loss = splits[split, _LOSSES], splits[split, _LOSSES + 1]
            if split == root and left == right == END:
                for n in range(len(norms)):
                    goes_left = values[n] <= np.int32(threshold * norms[n] >> shift)
                    losses[n] += left_loss if goes_left else right_loss
                continue
            reached = False
            for n in range(len(norms)):
                goes_left = values[n] <= np.int32(threshold * norms[n] >> shift)
                is_here = (split == root) | (nexts[n] == split)
                losses[n] += (left_loss if goes_left else right_loss) * is_here
                nexts[n] = (left if goes_left else right) if is_here else nexts[n]
                reached |= is_here
            for child in (left, right):
                if child != END and reached:
                    pending[waiting], waiting = child, waiting + 1
    return sweeps


@njit(cache=True, nogil=True)
def _passes(run: Any, offsets: Any, stages: Any, first: int, at: int, norm: int) -> bool:
    """Whether one window passes every stage from ``first`` on."""
    splits, roots, starts, ceilings = stages

    def corner(row: Any, number: int) -> Any:
        return run[unsigned(at + offsets[unsigned(splits[row, number])])]

    for stage in range(first, len(ceilings)):
        room = ceilings[stage]
        for tree in range(starts[stage], starts[stage + 1]):
            split = roots[unsigned(tree)]
            while split != END:
                row = unsigned(split)
                inner = corner(row, 4) - corner(row, 5) - corner(row, 6) + corner(row, 7)
                if splits[row, CHECKERED]:
                    inner += corner(row, 0) - corner(row, 8) - corner(row, 9) + corner(row, 4)
                outer = corner(row, 0) - corner(row, 1) - corner(row, 2) + corner(row, 3)
                bound = splits[row, _THRESHOLD] * norm >> splits[row, _SHIFT]
                side = unsigned(np.int32(inner * splits[row, WEIGHT] - outer) > bound)
                room -= splits[row, unsigned(_LOSSES) + side]
                split = splits[row, unsigned(_CHILDREN) + side]
        if room <= 0:
            return False
    return True
