"""Write a board's flash over USB, through openFPGALoader."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import ToolError
from ..progress import progress
from ..tools import run_tool
from .board import Board

PROGRAM = "openFPGALoader"
INSTALL = "install it with `apt install openfpgaloader` or `brew install openfpgaloader`"
CABLE_REMEDY = "switch the board on, and use its programming port and a cable that carries data"
USB_REMEDY = (
    "copy openFPGALoader's 99-openfpgaloader.rules to /etc/udev/rules.d, join the plugdev group,"
    " and plug the board in again"
)
#: What to do about it, by a pattern for what openFPGALoader prints.
_REMEDIES = {
    r"device not found": CABLE_REMEDY,
    r"usb_open\(\) failed|inappropriate permissions": USB_REMEDY,
    r"unable to claim": "close any other program that uses the cable, such as Vivado's hw_server",
    r"block protection is set": "add --unprotect to lift the flash's write protection",
    r"Read ID failed": "switch the board off and on, to reset its flash",
}
_IDCODE_MASK = 0x0FFF_FFFF
_BYTES_PER_MEGABIT = 1 << 17


@dataclass(frozen=True)
class Write:
    """One run of openFPGALoader, which writes a file and reads it back."""

    what: str
    command: list[str]


def plan_writes(
    board: Board, bitstream: Path | None, model: tuple[Path, int] | None, *, unprotect: bool = False
) -> list[Write]:
    """The commands that write ``bitstream``, and ``model``, a file and its flash address.

    The model goes first, so that the firmware does not start until all is in place.
    """
    common = [*_command(board), "--write-flash", "--verify", *["--unprotect-flash"] * unprotect]
    writes = []
    if model is not None:
        path, address = model
        options = ["--offset", f"{address:#x}", "--file-type", "bin"]
        if bitstream is not None:
            options.append("--skip-reset")
        writes.append(Write("model", [*common, *options, str(path.absolute())]))
    if bitstream is not None:
        options = ["--file-type", "bit"]
        writes.append(Write("bitstream", [*common, *options, str(bitstream.absolute())]))
    return writes


def perform(write: Write) -> None:
    """Carry out a write. Raises ``ToolError`` unless all of it read back the same."""
    purpose = f"write the {write.what}"
    with progress(f"Writing and verifying the {write.what}"):
        printed = _run(purpose, write.command)
    # On Xilinx boards, release 0.10 exits with success whatever happened.
    _, verifying, outcome = printed.partition("Verifying write")
    if not verifying or "Done" not in outcome or "Fail" in outcome:
        raise _explained(f"could not {purpose}: it was not verified", printed)


def check_fpga(board: Board) -> None:
    """Raise ``ToolError`` unless the cable leads to the board's kind of FPGA."""
    printed = _run("reach the FPGA", [*_command(board), "--detect"])
    found = [int(code, 16) & _IDCODE_MASK for code in re.findall(r"idcode +0x(\w+)", printed)]
    if not found:
        raise _explained(f"no FPGA answers: {CABLE_REMEDY}", printed)
    if board.fpga.idcode not in found:
        raise ToolError(
            f"the FPGA has the id {found[0]:#x}, so it is not the {board.fpga.device} of a"
            f" {board.title}: check the board's name"
        )


def flash_size(board: Board) -> int:
    """The bytes that the board's flash holds. Asking restarts the board."""
    with TemporaryDirectory(prefix="woodlot-") as folder:
        # A chip left in continuous mode takes the first command for an address, so ask twice.
        for _ in range(2):
            command = [*_command(board), "--dump-flash", "--file-size", "1", f"{folder}/byte.bin"]
            printed = _run("identify the flash", command)
            if known := re.search(r"sectors size: (\d+)Mb", printed):
                return int(known[1]) * _BYTES_PER_MEGABIT
            if other := re.search(r"memory capacity +: (1[4-9a-f])", printed):
                return 1 << int(other[1], 16)
    raise _explained("could not identify the flash", printed)


def _command(board: Board) -> list[str]:
    return [PROGRAM, "--board", board.programmer]


def _run(purpose: str, command: list[str]) -> str:
    if not shutil.which(PROGRAM):
        raise ToolError(f"{PROGRAM} is not on the path: {INSTALL}")
    try:
        return run_tool(purpose, command)
    except ToolError as error:
        raise _explained(*str(error).split("\n", 1)) from error


def _explained(failure: str, printed: str = "") -> ToolError:
    """An error with the last of what was printed, and the remedy if one is known."""
    lines = [line for line in printed.splitlines() if line.strip() and "%" not in line]
    remedies = [remedy for symptom, remedy in _REMEDIES.items() if re.search(symptom, printed)]
    advice = [f"Remedy: {remedy}" for remedy in remedies]
    return ToolError("\n".join([failure, *(f"  {line}" for line in lines[-5:]), *advice]))
