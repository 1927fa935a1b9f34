"""Mutated messages and images, into the firmware compiled for this machine.

Undefined behaviour traps, and so does any access past the end of a request or of the reply buffer.
For a long campaign: ``PYTHONPATH=tests python -m fw.native_link 100000``.
"""

import ctypes
import functools
import mmap
import random
import struct
import sys
import zlib
from collections import Counter
from pathlib import Path

from fw.native_flash import Port
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

import woodlot
from woodlot_hw.cache import cached
from woodlot_hw.format.image import Section
from woodlot_hw.format.link import REPLY_BYTES, Command, Mode
from woodlot_hw.sim.flash_chip import FlashChip
from woodlot_hw.soc.config import SocConfig
from woodlot_hw.soc.firmware import firmware_files
from woodlot_hw.tools import run_tool

CONFIG = SocConfig()
NEED_HARDWARE = {"engine.c", "flash_port.c", "frames.c", "main.c"}
NEED_HARDWARE |= {"accelerometer.c", "detector.c", "panel.c", "sensors.c"}
AWKWARD = (0, 1, 4, 5, 0x7F, 0xFF, 0x800, 0xFFFF, 0xC0_0000, 2**31, 2**32 - 5, 2**32 - 1)
ROOM = 4 * mmap.PAGESIZE


@functools.cache
def library():
    files = firmware_files(CONFIG)
    for name in ("flash_port_native.c", "link_engine_native.c", "sensors_native.c"):
        files[name] = Path(__file__).with_name(name).read_text()
    flags = ["-std=c11", "-O2", "-shared", "-fPIC", "-fno-strict-aliasing", "-I."]
    flags += ["-fsanitize=undefined", "-fsanitize-trap=undefined", "-fstack-protector-all"]

    def make(folder):
        (folder / "format").mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
        units = [name for name in files if name.endswith(".c") and name not in NEED_HARDWARE]
        command = [sys.executable, "-m", "ziglang", "cc", *flags, *units, "-o", "link.so"]
        run_tool("build the firmware", command, folder=folder)

    return ctypes.CDLL(str(cached("native-link", [*flags, *files.values()], make) / "link.so"))


class Guarded:
    """Memory that ends at a page which cannot be touched."""

    def __init__(self):
        self.memory = mmap.mmap(-1, ROOM + mmap.PAGESIZE)
        self.end = ctypes.addressof(ctypes.c_char.from_buffer(self.memory)) + ROOM
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(self.end), mmap.PAGESIZE, 0) == 0

    def holding(self, data):
        start = (self.end - len(data)) & ~3
        ctypes.memmove(start, data, len(data))
        return ctypes.c_void_p(start)


class Firmware:
    def __init__(self):
        self.chip, self.code = FlashChip(quad=True), library()
        self.request, self.reply = Guarded(), Guarded()
        port = Port.in_dll(self.code, "port")
        port.chip, port.tick, port.cycles_per_microsecond = (
            self.chip.handle,
            self.chip.tick_address,
            100,
        )
        self.code.port_reset()

    def boot(self, image):
        self.chip.memory.data[CONFIG.model_start : CONFIG.model_start + len(image)] = image
        self.code.model_boot()

    def serve(self, message):
        """The reply's status, or None if there is no reply."""
        reply = self.reply.holding(bytes(REPLY_BYTES))
        length = self.code.link_serve(self.request.holding(message), len(message), reply)
        assert length <= REPLY_BYTES
        return ctypes.string_at(reply, length)[3] if length else None

    def assert_unharmed(self):
        assert self.chip.violations == []
        assert (self.chip.memory[: CONFIG.model_start] == 0xFF).all()


@functools.cache
def iris():
    return woodlot.compile(
        RandomForestClassifier(2, random_state=0).fit(*load_iris(return_X_y=True))
    )


def mutated(chance, raw, start=0, end=None):
    """With a byte or a number changed somewhere from ``start`` to ``end``."""
    raw, size = bytearray(raw), chance.choice([1, 1, 2, 4])
    at = chance.randrange(start, end or len(raw)) // size * size
    value = chance.choice([*AWKWARD, raw[at] + 1, chance.getrandbits(32)])
    raw[at : at + size] = value.to_bytes(4, "little")[:size]
    return bytes(raw)


def message(command, body=b""):
    return struct.pack("<HBx", 7, command) + body


def infer_message(chance, raw):
    mode, samples = Mode(chance.randrange(16)), chance.choice([0, 1, 2, 41, 42, 82, 83, 500])
    sample_bytes = 16 if Mode.FLOATS in mode else 2 * iris().outline.inputs
    fields = raw[4:8] + struct.pack("<HBB", samples, chance.randrange(3), mode)
    return message(Command.INFER, fields + chance.randbytes(samples * sample_bytes))


def fuzz_messages(count, seed=0):
    """How often each status came back."""
    chance, firmware, raw, statuses = random.Random(seed), Firmware(), bytes(iris()), Counter()
    while statuses.total() < count:
        firmware.boot(raw)
        conversation = [
            message(Command.IDENTIFY),
            message(Command.READ, struct.pack("<II", 8, 64)),
            *(infer_message(chance, raw) for _ in range(4)),
            message(Command.BEGIN, struct.pack("<II", len(raw), 0)),
            message(Command.WRITE, struct.pack("<I", 0) + raw[:256]),
            message(Command.WRITE, struct.pack("<I", 256) + raw[256:]),
            message(Command.COMMIT, raw[4:8]),
        ]
        for good in conversation:
            for _ in range(chance.randrange(4)):
                bad = mutated(chance, good, end=min(len(good), 16))
                if chance.random() < 0.2:
                    bad = (bad + bytes(8))[: chance.randrange(len(bad) + 8)]
                statuses[firmware.serve(bad)] += 1
            firmware.serve(good)
    firmware.assert_unharmed()
    return statuses


def fuzz_images(count, seed=0):
    """How often each status came back from inferring with a mutated image, its checksum mended."""
    chance, firmware, image, statuses = random.Random(seed), Firmware(), iris(), Counter()
    tables, ranks = (image.header.sections[s] for s in (Section.NODES, Section.RANKS))
    for _ in range(count):
        raw = bytes(image)
        for _ in range(chance.randint(1, 3)):
            span = chance.choice([(12, tables.offset), (ranks.offset, ranks.offset + 64)])
            raw = mutated(chance, raw, *span)
        raw = raw[:4] + struct.pack("<I", zlib.crc32(raw[8:])) + raw[8:]
        firmware.boot(raw)
        statuses[firmware.serve(infer_message(chance, raw))] += 1
    firmware.assert_unharmed()
    return statuses


if __name__ == "__main__":
    for campaign in (fuzz_messages, fuzz_images):
        print(campaign.__name__, dict(campaign(int(sys.argv[1]))), flush=True)
