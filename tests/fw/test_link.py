import struct

import released
from campaigns.firmware import fuzz_images, fuzz_messages, images, search
from campaigns.mutations import sealed, with_section
from fw.native_link import CONFIG, VISION, Firmware, message

from woodlot_hw.format.image import Section
from woodlot_hw.format.link import Command, Status


def test_mutated_messages_cause_no_crash_and_no_stray_write():
    reached = set(fuzz_messages(Firmware(), images(CONFIG), 1500))
    assert reached >= {"no reply", "OK", "BAD_REQUEST", "UNKNOWN_COMMAND"}
    assert reached >= {"OTHER_MODEL", "OUT_OF_ORDER", "TOO_LARGE", "NOT_LISTENING"}


def test_mutated_images_cause_no_crash_and_no_load_from_outside_them():
    reached = set(fuzz_images(Firmware(), images(CONFIG), 1500))
    assert reached >= {"OK", "IMAGE_MALFORMED", "IMAGE_VERSION", "NO_RANKS", "listened"}


def test_mutated_messages_cause_no_crash_and_no_stray_write_in_a_detector():
    reached = set(fuzz_messages(Firmware(VISION), images(VISION), 3000))
    assert reached >= {"OK", "BAD_REQUEST", "OTHER_MODEL", "TOO_MANY_HITS", "ENGINE_FAULT"}


def test_mutated_cascades_cause_no_crash_and_no_load_from_outside_them():
    reached = set(fuzz_images(Firmware(VISION), images(VISION), 1000))
    assert reached >= {"OK", "IMAGE_MALFORMED", "NO_FRONT_END", "CASCADE_TOO_LARGE"}


def test_a_search_with_more_boxes_than_a_reply_holds_is_refused():
    firmware, (raw,) = Firmware(VISION), images(VISION)
    firmware.boot(raw)
    for pairs, status in ((204, Status.OK), (384, Status.TOO_MANY_HITS)):
        firmware.pretend(hits=2 * pairs, copies=2, scatter=1000)
        assert firmware.serve(search(raw, [(600, 200, 2, 1.0)], 1)) == status


def test_a_read_ends_within_the_image_and_within_a_reply():
    firmware, raw = Firmware(), released.path("imported").read_bytes()
    firmware.boot(raw)
    for offset, longest in ((len(raw) - 8, 8), (len(raw), 0), (0, 2052)):
        for length, status in ((longest, Status.OK), (longest + 1, Status.BAD_REQUEST)):
            assert (
                firmware.serve(message(Command.READ, struct.pack("<II", offset, length))) == status
            )


def test_a_section_ends_within_the_image():
    firmware, raw = Firmware(), released.path("imported").read_bytes()
    whole = with_section(raw, Section.ABOUT, b"{  }")
    for image, status in ((whole, Status.OK), (whole[:-1], Status.IMAGE_MALFORMED)):
        firmware.boot(sealed(image))
        assert firmware.serve(message(Command.VERIFY)) == status
