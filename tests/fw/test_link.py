from campaigns.firmware import fuzz_images, fuzz_messages, images


def test_mutated_messages_cause_no_crash_and_no_stray_write():
    reached = set(fuzz_messages(images(), 1500, each=8))
    assert reached >= {"no reply", "OK", "BAD_REQUEST", "UNKNOWN_COMMAND"}
    assert reached >= {"OTHER_MODEL", "OUT_OF_ORDER", "TOO_LARGE", "NOT_LISTENING"}


def test_mutated_images_cause_no_crash_and_no_load_from_outside_them():
    reached = set(fuzz_images(images(), 1500))
    assert reached >= {"OK", "IMAGE_MALFORMED", "IMAGE_VERSION", "NO_RANKS", "listened"}
