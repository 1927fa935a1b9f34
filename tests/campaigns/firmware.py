"""Mutated messages and images into the firmware, compiled for this machine with sanitizers."""

import ctypes
import random
import struct
from collections import Counter

from campaigns.isolation import isolated, watched
from campaigns.mutations import AWKWARD, Mutator, mutated, sealed
from fw.native_link import Firmware, message

from woodlot_hw.format.flash import FlashStatus
from woodlot_hw.format.image import Header, Section
from woodlot_hw.format.link import Command, Mode, Status
from woodlot_hw.format.records import size_of, unpack
from woodlot_hw.tools import run_tool

_NAMES = {status: status.name for status in [*FlashStatus, *Status]} | {None: "no reply"}
_MODES = [*range(16), *[Mode.SCORES | Mode.READINGS, Mode.FLOATS] * 4]


def _infer(chance, raw, samples):
    """A request that suits what the image says of itself."""
    header, mode = unpack(Header, raw), chance.choice(_MODES)
    features = int.from_bytes(raw[header.sections[Section.RANKS].offset :][:2], "little")
    length = samples * (4 * features if mode & Mode.FLOATS else 2 * header.inputs)
    fields = raw[4:8] + struct.pack("<HBB", samples, chance.randrange(3), mode)
    return message(Command.INFER, fields + chance.randbytes(min(length, 8192)))


def _frames(chance, first=0):
    """Three readings a frame: a movement of any length, then rest."""
    moving, resting = chance.randrange(40), chance.randrange(20)
    readings = [chance.randrange(-900, 900) for _ in range(3 * moving)] + [0] * 3 * resting
    run = struct.pack(f"<IHH{len(readings)}h", first, moving + resting, 3, *readings)
    return message(Command.FRAMES, run)


def _conversation(chance, raw):
    batches = [chance.choice([0, 1, 2, 41, 42, 82, 83, 500]) for _ in range(3)]
    if unpack(Header, raw).sections[Section.METHOD].length:
        batches = [1]
    return [
        message(Command.IDENTIFY),
        message(Command.READ, struct.pack("<II", 8, 64)),
        *(_infer(chance, raw, samples) for samples in batches),
        message(Command.LISTEN, struct.pack("<IBBH", chance.randrange(3), 0, 0, 1)),
        _frames(chance),
        message(Command.BEGIN, struct.pack("<II", len(raw), 0)),
        message(Command.WRITE, struct.pack("<I", 0) + raw[:256]),
        message(Command.WRITE, struct.pack("<I", 256) + raw[256:]),
        message(Command.COMMIT, raw[4:8]),
    ]


def fuzz_messages(images, count, seed=0, *, addresses=False, each=3):
    """How often each status came back. Before every good request come ``each`` mutants of it."""
    chance, firmware, statuses = random.Random(seed), Firmware(addresses), Counter()
    for turn in watched(count):
        if statuses.total() >= count:
            continue
        raw = images[turn % len(images)]
        firmware.boot(raw)
        for good in _conversation(chance, raw):
            for _ in range(each):
                bad = mutated(chance, good, end=min(len(good), chance.choice([12, 12, 9999])))
                if chance.random() < 0.2:
                    bad = (bad + bytes(8))[: chance.randrange(len(bad) + 8)]
                statuses[_NAMES[firmware.serve(bad)]] += 1
            firmware.serve(good)
    firmware.assert_unharmed()
    return statuses


def fuzz_images(images, count, seed=0, *, addresses=False):
    """How often each status came back from inferring with a mutated image, its checksum mended."""
    chance, firmware, statuses = random.Random(seed), Firmware(addresses), Counter()
    mutators, score = (
        list(map(Mutator, images)),
        ctypes.c_uint32.in_dll(firmware.code, "engine_score"),
    )
    firmware.boot(images[0])
    for number in watched(count):
        raw = sealed(mutators[number % len(mutators)](chance).ljust(size_of(Header), b"\0"))
        firmware.adopt(raw)
        score.value = chance.choice([1, 2, 3, 6, chance.choice(AWKWARD)])
        statuses[_NAMES[firmware.serve(_infer(chance, raw, 1))]] += 1
        if firmware.serve(_frames(chance)) == Status.OK:
            statuses["listened"] += 1
    score.value = 0
    firmware.assert_unharmed()
    return statuses


def images():
    """The specimens that the default firmware runs."""
    from campaigns.specimens import specimens  # The other process has no need of the learners.

    return [raw for name, (raw, _) in specimens().items() if name != "cascade"]


def _both(images, count, seed):
    return {
        "messages": fuzz_messages(images, count, seed, addresses=True, each=20),
        "images": fuzz_images(images, count, seed, addresses=True),
    }


def campaign(count=100_000, seed=0):
    library = run_tool("find AddressSanitizer", ["cc", "-print-file-name=libasan.so"]).strip()
    # Python never frees all that it holds.
    preloaded = {"LD_PRELOAD": library, "ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=1"}
    return isolated(preloaded, _both, images(), count, seed)
