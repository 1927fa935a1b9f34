from fw.native_link import fuzz_images, fuzz_messages

from woodlot_hw.format.flash import FlashStatus
from woodlot_hw.format.link import Status


def test_mutated_messages_cause_no_crash_and_no_stray_write():
    reached = set(fuzz_messages(1500))
    assert reached >= {None, Status.OK, Status.BAD_REQUEST, Status.UNKNOWN_COMMAND}
    assert reached >= {Status.OTHER_MODEL, FlashStatus.OUT_OF_ORDER, FlashStatus.TOO_LARGE}


def test_mutated_images_cause_no_crash_and_no_load_from_outside_them():
    reached = set(fuzz_images(500))
    assert reached >= {Status.OK, Status.IMAGE_MALFORMED, Status.IMAGE_VERSION, Status.NO_RANKS}
