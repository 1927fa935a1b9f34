"""The firmware, compiled for this machine.

Undefined behaviour traps, and so does any access past the end of a request or of the reply buffer.
With ``addresses``, the system's compiler adds AddressSanitizer, whose library must be preloaded.
"""

import ctypes
import functools
import mmap
import struct
import sys
from pathlib import Path

from fw.native_flash import Port, Store

from woodlot_hw.cache import cached
from woodlot_hw.format.link import REPLY_BYTES
from woodlot_hw.sim.flash_chip import FlashChip
from woodlot_hw.soc.config import SocConfig
from woodlot_hw.soc.firmware import firmware_files
from woodlot_hw.tools import run_tool

CONFIG = SocConfig()
NEED_HARDWARE = {"engine.c", "flash_port.c", "frames.c", "main.c"}
NEED_HARDWARE |= {"accelerometer.c", "detector.c", "panel.c", "sensors.c"}
ROOM = 4 * mmap.PAGESIZE


@functools.cache
def library(addresses):
    files = firmware_files(CONFIG)
    for name in ("flash_port_native.c", "link_engine_native.c", "sensors_native.c"):
        files[name] = Path(__file__).with_name(name).read_text()
    flags = ["-std=c11", "-O2", "-shared", "-fPIC", "-fno-strict-aliasing", "-I."]
    if addresses:
        flags += ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g"]
    else:
        flags += ["-fsanitize=undefined", "-fsanitize-trap=undefined", "-fstack-protector-all"]
    compiler = ["cc"] if addresses else [sys.executable, "-m", "ziglang", "cc"]

    def make(folder):
        (folder / "format").mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
        units = [name for name in files if name.endswith(".c") and name not in NEED_HARDWARE]
        run_tool("build the firmware", [*compiler, *flags, *units, "-o", "link.so"], folder=folder)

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
    def __init__(self, addresses=False):
        self.chip, self.code = FlashChip(quad=True), library(addresses)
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
        self.code.listener_poll()

    def adopt(self, image):
        """Like a second boot, but quicker: the flash is not started, nor the checksum checked."""
        self.chip.memory.data[CONFIG.model_start : CONFIG.model_start + len(image)] = image
        store = Store.in_dll(self.code, "store")
        store.address, store.length = CONFIG.model_start, len(image)
        self.code.model_adopt(0)
        self.code.listener_poll()

    def serve(self, message):
        """The reply's status, or None if there is no reply."""
        reply = self.reply.holding(bytes(REPLY_BYTES))
        length = self.code.link_serve(self.request.holding(message), len(message), reply)
        assert length <= REPLY_BYTES
        self.code.listener_poll()
        return ctypes.string_at(reply, length)[3] if length else None

    def assert_unharmed(self):
        assert self.chip.violations == []
        assert (self.chip.memory[: CONFIG.model_start] == 0xFF).all()


def message(command, body=b""):
    return struct.pack("<HBx", 7, command) + body
