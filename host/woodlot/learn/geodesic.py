"""The distance between poses, and how far its kernel is from positive definite."""

import numpy as np
from numba import njit
from numpy.polynomial import Chebyshev, Polynomial
from numpy.typing import NDArray
from scipy.linalg.blas import dsymv
from scipy.sparse.linalg import LinearOperator, eigsh

from woodlot_hw.format.methods import LIMBS

Floats = NDArray[np.float64]

#: A squared angle over its squared chord, as a polynomial in the cosine of half the angle, highest
#: power first. It is good to 2e-10 square radians. Unlike an arcsine, it can be vectorised.
_ARC_OVER_CHORD = tuple(
    Chebyshev.interpolate(lambda cosine: np.arccos(cosine) ** 2 / (1 - cosine**2), 14, (0, 1))
    .convert(kind=Polynomial)
    .coef[::-1]
)
#: The steps of Lanczos's method before it restarts, and the residual that it settles for.
_LANCZOS_STEPS, _RESIDUAL = 100, 0.01


def squared_distances(poses: Floats, others: Floats) -> Floats:
    """For each pair of (9, 3) directions, the squared great-circle angles of its limbs, summed.

    Limbs that are NaN in ``poses`` count as the mean of the rest.
    """
    distances = np.zeros((len(poses), len(others)))
    _add_squared_angles(poses, np.ascontiguousarray(others.transpose(1, 2, 0)), distances)
    return distances


def least_eigenvalue(gram: Floats) -> float:
    """Found by Lanczos's method, whose time grows with the square of the poses, not their cube."""
    # The solver's tolerance is relative, and the eigenvalue may be zero. So it is lifted by one.
    lifted = LinearOperator(gram.shape, lambda vector: dsymv(1, gram.T, vector) + vector, dtype="d")
    start, steps = np.random.default_rng(0).normal(size=len(gram)), min(_LANCZOS_STEPS, len(gram))
    values, _ = eigsh(lifted, 1, which="SA", v0=start, ncv=steps, tol=_RESIDUAL)
    return float(values[0] - 1)


@njit(cache=True, nogil=True)
def _add_squared_angles(poses: Floats, others: Floats, distances: Floats) -> None:
    """``others`` is (limbs, 3, poses), so that the inner loop reads consecutive values."""
    for n in range(len(poses)):
        totals, known = distances[n], 0
        for limb in range(LIMBS):
            x, y, z = poses[n, limb, 0], poses[n, limb, 1], poses[n, limb, 2]
            if np.isnan(x):
                continue
            known += 1
            xs, ys, zs = others[limb, 0], others[limb, 1], others[limb, 2]
            for m in range(len(totals)):
                dx, dy, dz = x - xs[m], y - ys[m], z - zs[m]
                squared_chord = min(dx * dx + dy * dy + dz * dz, 4.0)
                cosine, ratio = np.sqrt(1 - squared_chord / 4), 0.0
                for coefficient in _ARC_OVER_CHORD:
                    ratio = ratio * cosine + coefficient
                totals[m] += squared_chord * ratio
        for m in range(len(totals)):
            totals[m] *= LIMBS / known
