"""Mutated messages and images into the firmware, compiled for this machine with sanitizers."""

import math
import random
import struct
from collections import Counter

from campaigns.isolation import isolated, watched
from campaigns.mutations import AWKWARD, Mutator, mutated, sealed
from fw.native_link import CONFIG, VISION, Firmware, gcc, message

from woodlot_hw.format.cascades import FRAME_HEIGHT, FRAME_WIDTH, MAX_HITS, MAX_LEVELS, Ending, Task
from woodlot_hw.format.flash import FlashStatus
from woodlot_hw.format.image import Header, Section
from woodlot_hw.format.link import Command, Mode, Status
from woodlot_hw.format.records import size_of, unpack

_NAMES = {status: status.name for status in [*FlashStatus, *Status]} | {None: "no reply"}
_MODES = [*range(16), *[Mode.SCORES | Mode.READINGS, Mode.FLOATS] * 4]
#: The fields of a ``Job`` that firmware reads: task, level, columns, rows, step and scale.
_JOB = struct.Struct("<5H2xf32x")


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


def _fill(chance):
    width, rows = chance.choice([1, 7, FRAME_WIDTH]), chance.randint(1, 6)
    first_row, from_stream = chance.choice([0, FRAME_HEIGHT - rows]), chance.random() < 0.3
    pixels = b"" if from_stream else chance.randbytes(width * rows + width * rows % 2)
    return message(Command.FILL, struct.pack("<4H", first_row, rows, width, from_stream) + pixels)


def search(raw, levels, min_neighbors):
    """The request for levels that are each columns, rows, a step and a scale."""
    jobs = b"".join(_JOB.pack(Task.SEARCH, number, *level) for number, level in enumerate(levels))
    fields = raw[4:8] + struct.pack("<HH", len(levels), min_neighbors)
    return message(Command.DETECT, fields + jobs + _JOB.pack(Task.FINISH, 0, 0, 0, 0, 0))


def _detect(chance, raw, firmware):
    """A search, for which the stand-in finds from no hits to too many, close together or not."""
    firmware.pretend(
        hits=chance.choice([0, 1, 9, 9, 60, 300, MAX_HITS, MAX_HITS + 1]),
        scatter=chance.choice([2, 30, 1000, 1000]),
        copies=chance.randint(1, 2),
        ending=chance.choice([*[Ending.DONE] * 9, Ending.DONE | Ending.FAULT]),
    )
    levels = []
    for level in range(chance.choice([0, 1, 2, 5, MAX_LEVELS])):
        scale = chance.choice([*[1.1**level] * 9, 0.0, -1.0, 3e38, math.inf, math.nan])
        shape = chance.choice([1, 20, FRAME_WIDTH]), chance.choice([1, 200]), chance.randint(1, 2)
        levels.append((*shape, scale))
    return search(raw, levels, chance.choice([0, 1, 3]))


def _work(chance, raw, firmware):
    """Requests of the sort that this preset is for."""
    if not firmware.listens:
        hits = message(Command.HITS, struct.pack("<II", 4, chance.choice([0, 32, 2052])))
        return [_fill(chance), _detect(chance, raw, firmware), hits]
    batches = [chance.choice([0, 1, 2, 41, 42, 82, 83, 500]) for _ in range(3)]
    if unpack(Header, raw).sections[Section.METHOD].length:
        batches = [1]
    return [
        *(_infer(chance, raw, samples) for samples in batches),
        message(Command.LISTEN, struct.pack("<IBBH", chance.randrange(3), 0, 0, 1)),
        _frames(chance),
    ]


def _conversation(chance, raw, firmware):
    return [
        message(Command.IDENTIFY),
        message(Command.READ, struct.pack("<II", 8, 64)),
        *_work(chance, raw, firmware),
        message(Command.BEGIN, struct.pack("<II", len(raw), 0)),
        message(Command.WRITE, struct.pack("<I", 0) + raw[:256]),
        message(Command.WRITE, struct.pack("<I", 256) + raw[256:]),
        message(Command.COMMIT, raw[4:8]),
    ]


def fuzz_messages(firmware, images, count, seed=0, *, each=8):
    """How often each status came back. Before every good request come ``each`` mutants of it."""
    chance, statuses = random.Random(seed), Counter()
    for turn in watched(count):
        if statuses.total() >= count:
            continue
        raw = images[turn % len(images)]
        firmware.boot(raw)
        for good in _conversation(chance, raw, firmware):
            for _ in range(each):
                bad = mutated(chance, good, end=min(len(good), chance.choice([12, 12, 28, 9999])))
                if chance.random() < 0.2:
                    bad = (bad + bytes(8))[: chance.randrange(len(bad) + 8)]
                statuses[_NAMES[firmware.serve(bad)]] += 1
            firmware.serve(good)
    firmware.assert_unharmed()
    return statuses


def fuzz_images(firmware, images, count, seed=0):
    """How often each status came back from running a mutated image, its checksum mended."""
    chance, statuses, mutators = random.Random(seed), Counter(), list(map(Mutator, images))
    firmware.boot(images[0])
    for number in watched(count):
        raw = sealed(mutators[number % len(mutators)](chance).ljust(size_of(Header), b"\0"))
        firmware.adopt(raw)
        if firmware.listens:
            firmware.pretend(score=chance.choice([1, 2, 3, 6, chance.choice(AWKWARD)]))
            statuses[_NAMES[firmware.serve(_infer(chance, raw, 1))]] += 1
            if firmware.serve(_frames(chance)) == Status.OK:
                statuses["listened"] += 1
        else:
            statuses[_NAMES[firmware.serve(_detect(chance, raw, firmware))]] += 1
    firmware.assert_unharmed()
    return statuses


def images(config):
    """The specimens that this preset runs."""
    from campaigns.specimens import specimens  # The other process has no need of the learners.

    detects = config == VISION
    return [raw for name, (raw, _) in specimens().items() if (name == "cascade") == detects]


def _both(config, images, count, seed):
    firmware = Firmware(config, addresses=True)
    return {
        "messages": fuzz_messages(firmware, images, count, seed, each=20),
        "images": fuzz_images(firmware, images, count, seed),
    }


def campaign(count=100_000, seed=0):
    """So many messages and so many images, into each preset."""
    library = gcc("find AddressSanitizer", ["-print-file-name=libasan.so"]).strip()
    # Python never frees all that it holds.
    preloaded = {"LD_PRELOAD": library, "ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=1"}
    return {
        name: isolated(preloaded, _both, config, images(config), count, seed)
        for name, config in {"default": CONFIG, "vision": VISION}.items()
    }
