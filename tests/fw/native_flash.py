"""The firmware's flash driver and model store, compiled for this machine, on the chip model."""

import ctypes
import functools
import random
import sys
import zlib
from ctypes import c_uint32, c_uint64, c_void_p
from pathlib import Path

import woodlot_fw
from woodlot_hw.cache import cached
from woodlot_hw.format.c_header import c_headers, write_c_headers
from woodlot_hw.format.flash import FlashSettings, FlashStatus
from woodlot_hw.format.image import MAGIC
from woodlot_hw.format.store import AREA_LIMIT, DEFAULT_AREA_START, install
from woodlot_hw.sim.flash_chip import FlashChip
from woodlot_hw.tools import run_tool

FIRMWARE = Path(woodlot_fw.__file__).parent


class Port(ctypes.Structure):
    _fields_ = (
        ("chip", c_void_p),
        ("tick", c_void_p),
        ("cycles", c_uint64),
        ("cycles_per_microsecond", c_uint32),
        ("noisy_below", c_uint32),
    )


class Flash(ctypes.Structure):
    _fields_ = tuple(
        (name, c_uint32)
        for name in ("id", "size", "sector", "start", "end", "period", "dummy", "settings")
    )


class Store(ctypes.Structure):
    _fields_ = (("address", c_uint32), ("length", c_uint32))


@functools.cache
def library():
    sources = [FIRMWARE / name for name in ("flash.c", "flash_tuning.c", "store.c")]
    sources.append(Path(__file__).with_name("flash_port_native.c"))
    flags = ["-std=c11", "-O2", "-shared", "-fPIC", "-Wall", "-Wextra", "-Wconversion", "-Werror"]
    flags += ["-fsanitize=undefined", "-fsanitize-trap=undefined"]

    def make(folder):
        write_c_headers(folder)
        command = [sys.executable, "-m", "ziglang", "cc", *flags, f"-I{folder}", f"-I{FIRMWARE}"]
        run_tool("build the driver", [*command, *sources, "-o", folder / "driver.so"])

    texts = [path.read_text() for path in (*sources, *sorted(FIRMWARE.glob("*.h")))]
    folder = cached("native-flash", [*flags, *texts, *c_headers().values()], make)
    return ctypes.CDLL(str(folder / "driver.so"))


def image_of(length, seed=0, *, ending=b""):
    """As much of an image as the store looks at: magic, checksum, length, and then noise."""
    noise = random.Random(seed).randbytes(length - 12 - len(ending))
    checked = length.to_bytes(4, "little") + noise + ending
    return MAGIC.to_bytes(4, "little") + zlib.crc32(checked).to_bytes(4, "little") + checked


class Board:
    """A chip and the firmware. The firmware's variables are global, so use one at a time."""

    def __init__(self, part="S25FL128S", *, start=DEFAULT_AREA_START, clock_hz=10**8, **options):
        self.chip = FlashChip(part, clock_hz=clock_hz, **options)
        self.start, self.clock_hz = start, clock_hz
        self.firmware = library()
        self.flash = Flash.in_dll(self.firmware, "flash")
        self.store = Store.in_dll(self.firmware, "store")
        self.port = Port.in_dll(self.firmware, "port")
        self.port.chip, self.port.tick = self.chip.handle, self.chip.tick_address
        self.port.cycles = self.port.noisy_below = 0
        self.port.cycles_per_microsecond = clock_hz // 10**6

    def call(self, name, *arguments):
        return FlashStatus(getattr(self.firmware, name)(*arguments))

    def boot(self):
        self.firmware.port_reset()
        status = self.call("flash_start", self.start, AREA_LIMIT, self.clock_hz, 25_000_000)
        return status or self.call("store_open")

    def install(self, image):
        """Write an image as a programmer would, erasing the sectors it touches."""
        address = install(image, start=self.start, end=self.chip.part.size)
        padded = image + b"\xff" * (-len(image) % self.chip.part.sector)
        self.chip.memory.data[address : address + len(padded)] = padded

    def write(self, image, *, replace=False, chunk=512):
        status = self.call("store_begin", len(image), replace)
        for offset in range(0, len(image), chunk):
            piece = image[offset : offset + chunk]
            status = status or self.call("store_write", offset, piece, len(piece))
        return status

    def update(self, image, **options):
        return self.write(image, **options) or self.call("store_commit")

    @property
    def model(self):
        """The bytes of the image that the firmware takes to be current."""
        return self.chip.memory[self.store.address :][: self.store.length].tobytes()

    @property
    def reading(self):
        """The read mode, the cycles in a flash clock, and the sample point."""
        settings = FlashSettings.from_bits(self.flash.settings)
        return settings.mode, (settings.high or 8) + (settings.low or 8), settings.sample or 8
