"""Compile a ``PoseSVM``: no trees at all, only the kernel's tables and the chain."""

from collections.abc import Iterator

import numpy as np

from woodlot_hw.format import records
from woodlot_hw.format.image import Section
from woodlot_hw.format.methods import (
    ANGLE_SHIFT,
    BULGE_SHIFT,
    BULGES,
    EXPONENT_BITS,
    LIMB_RADIUS,
    LIMBS,
    SQUARES,
    Machine,
    Method,
    PosePlan,
    PoseTables,
)

from ...errors import ModelError
from ...features.limbs import to_codes
from ...features.powers import powers
from ...image import Image
from ...image.plans import as_dtype, vector_records
from ...learn import PoseSVM
from ...learn.checks import check_size
from ..forest import Forest
from ..packer import pack
from .parts import describe

_TOP_COEFFICIENT = (1 << 15) - 1
_RATE_BITS = 32
#: A narrower kernel's rate overflows. A wider one is so flat that rounding changes its answers.
_NARROWEST, _WIDEST = 0.08, 5
_SQUARED_RADIAN = LIMB_RADIUS**2 / 4
_NO_TREES = Forest(
    inputs=1,
    biases=np.zeros(1, np.int64),
    roots=np.empty(0, np.int32),
    groups=None,
    columns=np.empty(0, np.uint16),
    thresholds=np.empty(0, np.uint16),
    children=np.empty((0, 2), np.int32),
    heat=np.empty(0, np.float32),
    term_starts=np.zeros(1, np.int64),
    term_outputs=np.empty(0, np.uint8),
    term_values=np.empty(0, np.int64),
)


def compile_pose_svm(model: PoseSVM) -> Image:
    """The support vectors are exact; the pose, the kernel and the coefficients are rounded."""
    if model.angle_fault_:
        raise ModelError(f"this PoseSVM was not trained on poses: {model.angle_fault_}")
    classes = len(model.classes_)
    check_size(classes, 0)
    if not _NARROWEST <= model.sigma_ <= _WIDEST:
        raise ModelError(
            f"a device cannot follow a kernel of sigma={model.sigma_:.3g}: set sigma from"
            f" {_NARROWEST} to {_WIDEST}"
        )
    halvings = np.log2(np.e) / (2 * model.sigma_**2 * _SQUARED_RADIAN)
    rate = halvings * 2.0 ** (_RATE_BITS + EXPONENT_BITS - ANGLE_SHIFT)
    rates = [0, *(round(rate * LIMBS / known) for known in range(1, LIMBS + 1))]
    plan = records.pack(PosePlan, method=Method.POSE_SVM, rates=rates)
    return pack(
        _NO_TREES,
        about=describe(model, link="step", pose_values=model.n_features_in_),
        sections={Section.METHOD: plan + _tables() + b"".join(_chain(model))},
        method=(3 * LIMBS, classes),
    )


def _tables() -> bytes:
    tables = np.zeros((), as_dtype(PoseTables))
    differences = np.minimum(np.arange(SQUARES), SQUARES - np.arange(SQUARES))
    tables["squares"] = np.minimum(differences**2 // 4, 0xFFFF)
    chords = (np.arange(BULGES) + 0.5) * (1 << BULGE_SHIFT)
    angles = 2 * np.arcsin(np.minimum(np.sqrt(chords) / LIMB_RADIUS, 1))
    tables["bulges"] = np.rint((angles**2 * _SQUARED_RADIAN - chords) / 2)
    tables["powers"] = powers()
    return tables.tobytes()


def _chain(model: PoseSVM) -> Iterator[bytes]:
    # Only a score's sign matters, so each machine has a scale of its own.
    scales = _TOP_COEFFICIENT / np.abs(model.dual_coef_).max(axis=1)
    vectors = np.zeros(len(model.support_vectors_), vector_records(len(model.classes_)))
    vectors["codes"] = to_codes(model.support_vectors_)
    vectors["coefficients"] = np.rint(model.dual_coef_.T * scales)
    vectors = vectors[vectors["coefficients"].any(axis=1)]
    first_users = (vectors["coefficients"] != 0).argmax(axis=1)
    biases = [*map(round, model.intercept_ * scales * int(powers()[0])), 1]
    for place, (output, bias) in enumerate(zip(model.order_.tolist(), biases, strict=True)):
        own = vectors[first_users == place]
        yield records.pack(Machine, bias=bias, vectors=len(own), output=output) + own.tobytes()
