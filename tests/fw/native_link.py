"""The firmware, compiled for this machine.

Undefined behaviour traps, and so does any access past the end of a request or of the reply buffer.
With ``addresses``, it also has AddressSanitizer, whose library must be preloaded.
"""

import ctypes
import functools
import mmap
import struct
import sys
from pathlib import Path

from fw.native_flash import Port, Store

from woodlot_hw.cache import cached
from woodlot_hw.format.cascades import Ending
from woodlot_hw.format.link import REPLY_BYTES
from woodlot_hw.format.nodes import MAX_COLUMNS
from woodlot_hw.haar.preset import with_vision
from woodlot_hw.sim.flash_chip import FlashChip
from woodlot_hw.sim.verilator import find_verilator
from woodlot_hw.soc.config import SocConfig
from woodlot_hw.soc.firmware import firmware_files
from woodlot_hw.tools import run_tool

CONFIG = SocConfig()
VISION = with_vision(CONFIG)
NEED_HARDWARE = {"engine.c", "flash_port.c", "frames.c", "main.c"}
NEED_HARDWARE |= {"accelerometer.c", "panel.c", "sensors.c"}
ROOM = 4 * mmap.PAGESIZE


@functools.cache
def library(config, addresses):
    files = firmware_files(config)
    for name in ("flash_port_native.c", "link_engine_native.c", "sensors_native.c"):
        files[name] = Path(__file__).with_name(name).read_text()
    flags = ["-std=c11", "-O2", "-shared", "-fPIC", "-fno-strict-aliasing", "-I."]
    if addresses:
        flags += ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g"]
    else:
        flags += ["-fsanitize=undefined", "-fsanitize-trap=undefined", "-fstack-protector-all"]

    def make(folder):
        (folder / "format").mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
        units = [name for name in files if name.endswith(".c") and name not in NEED_HARDWARE]
        # A C++ compiler has to be told of each file that it is C.
        arguments = [*flags, *(word for unit in units for word in ("-xc", unit)), "-o", "link.so"]
        if addresses:
            gcc("build the firmware", arguments, folder)
        else:
            zig = [sys.executable, "-m", "ziglang", "cc"]
            run_tool("build the firmware", [*zig, *arguments], folder=folder)

    return ctypes.CDLL(str(cached("native-link", [*flags, *files.values()], make) / "link.so"))


def gcc(purpose, arguments, folder=None):
    """Run the compiler that Verilator builds with: Zig's has no AddressSanitizer."""
    verilator = find_verilator()
    command = [*verilator.compiler, *arguments]
    return run_tool(purpose, command, folder=folder, environment=verilator.environment)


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
    """Its variables are global, so use one of a ``config`` at a time."""

    def __init__(self, config=CONFIG, *, addresses=False):
        self.chip, self.code = FlashChip(quad=True), library(config, addresses)
        self.listens = not config.engine.features
        self.request, self.reply = Guarded(), Guarded()
        self.port = Port.in_dll(self.code, "port")
        self.port.chip, self.port.tick = self.chip.handle, self.chip.tick_address
        self.port.cycles, self.port.cycles_per_microsecond = 0, 100
        self.code.port_reset()
        self.pretend(score=0, hits=0, scatter=1, copies=1, ending=Ending.DONE)

    def pretend(self, **numbers):
        """Set what the engine of link_engine_native.c gives."""
        for name, number in numbers.items():
            ctypes.c_uint32.in_dll(self.code, f"engine_{name}").value = number

    def codes_fed(self):
        """Since ``pretend(code_count=0)``."""
        count = ctypes.c_uint32.in_dll(self.code, "engine_code_count").value
        return (ctypes.c_uint16 * MAX_COLUMNS).in_dll(self.code, "engine_codes")[:count]

    def listen(self):
        if self.listens:
            self.code.listener_poll()

    def boot(self, image):
        self.chip.memory.data[CONFIG.model_start : CONFIG.model_start + len(image)] = image
        self.code.model_boot()
        self.listen()

    def adopt(self, image):
        """Like a second boot, but quicker: the flash is not started, nor the checksum checked."""
        self.chip.memory.data[CONFIG.model_start : CONFIG.model_start + len(image)] = image
        store = Store.in_dll(self.code, "store")
        store.address, store.length = CONFIG.model_start, len(image)
        self.code.model_adopt(0)
        self.listen()

    def serve(self, message):
        """The reply's status, or None if there is no reply."""
        reply = self.reply.holding(bytes(REPLY_BYTES))
        length = self.code.link_serve(self.request.holding(message), len(message), reply)
        assert length <= REPLY_BYTES
        self.listen()
        return ctypes.string_at(reply, length)[3] if length else None

    def assert_unharmed(self):
        assert self.chip.violations == []
        assert (self.chip.memory[: CONFIG.model_start] == 0xFF).all()


def message(command, body=b""):
    return struct.pack("<HBx", 7, command) + body
