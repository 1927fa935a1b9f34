"""Stands in for openFPGALoader 0.10 with a board attached, printing what that release prints.

The folder named by MOCK_BOARD holds the flash's contents, a log of commands, and ``faults``.
"""

import argparse
import os
import sys
from pathlib import Path

folder = Path(os.environ["MOCK_BOARD"])
flash, faults = folder / "flash", (folder / "faults").read_text().split()
with (folder / "log").open("a") as log:
    print(*sys.argv[1:], file=log)

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("--board", choices=["nexys_a7_100", "arty_a7_100t", "ulx3s"], required=True)
for flag in ("detect", "write-flash", "verify", "dump-flash", "skip-reset", "unprotect-flash"):
    parser.add_argument(f"--{flag}", action="store_true")
for number in ("offset", "file-size"):
    parser.add_argument(f"--{number}", type=lambda text: int(text, 0), default=0)
parser.add_argument("--file-type", choices=["bit", "bin"])
parser.add_argument("file", nargs="?", type=Path)
options = parser.parse_args()

if "unplugged" in faults:
    sys.exit("unable to open ftdi device: -3 (device not found)\nJTAG init failed")
if "forbidden" in faults:
    sys.exit("unable to open ftdi device: -4 (usb_open() failed)\nJTAG init failed")
if options.detect:
    print(f"index 0:\n\tidcode {(folder / 'idcode').read_text()}\n\tirlength 6")
    sys.exit()

# From here on, that release exits with success whatever goes wrong.
if "continuous" in faults:
    (folder / "faults").write_text("")
    print("Read ID failed")
    sys.exit()
size = flash.stat().st_size
if "unlisted" in faults:
    print(f"Detail: \nJedec ID          : 01\nmemory capacity   : {size.bit_length() - 1:02x}")
else:
    print(f"Detected: spansion S25FL128S {size >> 16} sectors size: {size >> 17}Mb")
if options.write_flash:
    if "protected" in faults and not options.unprotect_flash:
        print("Error: block protection is set\n       can't unlock without --unprotect-flash")
        sys.exit()
    with flash.open("r+b") as chip:
        chip.seek(options.offset)
        chip.write(options.file.read_bytes())
    print("Writing: [=====] 100.00%\nDone")
    if options.verify:
        print("Verifying write (May take time)\nRead flash : [=====] 100.00%")
        print("Fail\nVerification failed at 4194400" if "worn" in faults else "Done")
