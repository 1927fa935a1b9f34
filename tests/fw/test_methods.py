"""Damaged plans, into the firmware compiled for this machine, where undefined behaviour traps."""

import random
import struct
import zlib

import pytest
from campaigns.mutations import mutated
from fw.native_link import Firmware, message
from poses import skeletons
from sklearn.datasets import load_iris

import woodlot
from woodlot_hw.format.image import Section
from woodlot_hw.format.link import Command, Mode, Status

IRIS = load_iris(return_X_y=True)
MODELS = [
    (woodlot.PathNodeForestRegressor(2, k=1, max_depth=2, random_state=0), IRIS),
    (woodlot.DeepForestClassifier(1, cv=2, windows=[3], scan_estimators=1, random_state=0), IRIS),
    (woodlot.PoseSVM(), skeletons(8)),
]


@pytest.mark.parametrize(("model", "data"), MODELS, ids=["path nodes", "deep forest", "pose svm"])
def test_a_damaged_plan_is_run_or_refused_but_does_no_harm(model, data):
    image, chance, firmware = woodlot.compile(model.fit(*data)), random.Random(0), Firmware()
    plan, statuses = image.header.sections[Section.METHOD], set()
    end = plan.offset + plan.length
    for _ in range(60):
        span = chance.choice([(16, 24), (plan.offset, plan.offset + 20), (plan.offset, end)])
        raw = mutated(chance, bytes(image), *span)
        raw = raw[:4] + struct.pack("<I", zlib.crc32(raw[8:])) + raw[8:]
        firmware.boot(raw)
        request = raw[4:8] + struct.pack("<HBB", 1, 0, Mode.SCORES | Mode.READINGS)
        codes = chance.randbytes(2 * image.header.inputs)
        statuses.add(firmware.serve(message(Command.INFER, request + codes)))
    firmware.assert_unharmed()
    assert statuses >= {Status.OK, Status.IMAGE_MALFORMED}
