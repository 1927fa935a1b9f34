"""Damaged plans, into the firmware compiled for this machine, where undefined behaviour traps."""

import random
import struct

import pytest
from campaigns.mutations import mutated, sealed
from campaigns.specimens import specimens
from fw.native_link import Firmware, message

import woodlot
from woodlot_hw.format.image import Section
from woodlot_hw.format.link import Command, Mode, Status


@pytest.mark.parametrize("name", ["path nodes", "deep forest", "pose svm"])
def test_a_damaged_plan_is_run_or_refused_but_does_no_harm(name):
    image, chance, firmware = woodlot.Image(specimens()[name][0]), random.Random(0), Firmware()
    plan, statuses = image.header.sections[Section.METHOD], set()
    end = plan.offset + plan.length
    for _ in range(60):
        span = chance.choice([(16, 24), (plan.offset, plan.offset + 20), (plan.offset, end)])
        raw = sealed(mutated(chance, bytes(image), *span))
        firmware.boot(raw)
        request = raw[4:8] + struct.pack("<HBB", 1, 0, Mode.SCORES | Mode.READINGS)
        codes = chance.randbytes(2 * image.header.inputs)
        statuses.add(firmware.serve(message(Command.INFER, request + codes)))
    firmware.assert_unharmed()
    assert statuses >= {Status.OK, Status.IMAGE_MALFORMED}
