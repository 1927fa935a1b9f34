"""Send samples to a device in batches, and read what comes back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from amaranth.lib.data import Layout
from numpy.typing import NDArray

from woodlot_hw.forest.ports import Readings, Schedule
from woodlot_hw.format import records
from woodlot_hw.format.link import Command, Infer, Inferred, Mode
from woodlot_hw.progress import progress

from ..errors import DataError, DeviceError
from ..image import Image
from .link import LONGEST_BODY, LONGEST_REPLY, OVERLAPPING_BODY, Link

READINGS = np.dtype([(name, "<u4") for name, _ in Layout.cast(Readings)])
_SCORE = np.dtype("<i8")
#: A method can take milliseconds a sample, and no request should be long in coming back.
_METHOD_SAMPLES = 4
_INFER_BYTES, _INFERRED_BYTES = records.size_of(Infer), records.size_of(Inferred)


@dataclass(frozen=True, eq=False)
class Answers:
    """An entry per sample. Scores and readings are None unless the mode asked for them."""

    labels: NDArray[np.int64]
    scores: NDArray[np.int64] | None
    readings: NDArray[Any] | None
    #: Over all batches, from offering the first value to taking the last answer.
    cycles: int


def infer(
    link: Link, image: Image, samples: NDArray[Any], schedule: Schedule, mode: Mode
) -> Answers:
    """Run rows of codes, or of floats if the mode says so, on the device that holds ``image``."""
    samples = np.ascontiguousarray(samples, "<f4" if Mode.FLOATS in mode else "<u2")
    count, sample_bytes = len(samples), samples.shape[1] * samples.itemsize
    if sample_bytes > LONGEST_BODY - _INFER_BYTES:
        most = (LONGEST_BODY - _INFER_BYTES) // samples.itemsize
        raise DataError(f"the link takes rows of up to {most:,} values, not {samples.shape[1]:,}")

    scores = np.empty((count, image.header.outputs if Mode.SCORES in mode else 0), _SCORE)
    readings = np.empty((count, int(Mode.READINGS in mode)), READINGS)
    labels = np.empty((count, 1), np.uint8)
    arrays = scores, readings, labels
    answer_bytes = sum(array.shape[1] * array.itemsize for array in arrays)

    overlapping = (OVERLAPPING_BODY - _INFER_BYTES) // sample_bytes
    size = min(max(overlapping, 1), (LONGEST_REPLY - _INFERRED_BYTES) // answer_bytes)
    if image.has_method:
        size = min(size, _METHOD_SAMPLES)
    batches = [slice(first, first + size) for first in range(0, count, size)]
    fields = {"checksum": image.checksum, "schedule": int(schedule), "mode": int(mode)}
    bodies = (
        records.join(Infer, samples=len(samples[batch]), **fields).to_bytes(_INFER_BYTES, "little")
        + samples[batch].tobytes()
        for batch in batches
    )

    cycles = 0
    with progress("Predicting", count) as advance:
        replies = link.ask_each(Command.INFER, bodies, overlap=overlapping > 0)
        for batch, reply in zip(batches, replies, strict=True):
            if len(reply) != _INFERRED_BYTES + len(labels[batch]) * answer_bytes:
                raise DeviceError("the device's reply does not match the request")
            cycles += records.unpack(Inferred, reply).cycles
            offset = _INFERRED_BYTES
            for part in (array[batch] for array in arrays):
                part[:] = np.frombuffer(reply, part.dtype, part.size, offset).reshape(part.shape)
                offset += part.nbytes
            advance(len(labels[batch]))
    if labels.max(initial=0) >= image.header.outputs:
        raise DeviceError("the device answered with a label that the model does not have")
    return Answers(
        labels=labels[:, 0].astype(np.int64),
        scores=scores if Mode.SCORES in mode else None,
        readings=readings[:, 0] if Mode.READINGS in mode else None,
        cycles=cycles,
    )
