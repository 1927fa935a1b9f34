"""A reader of the manual, with a simulated board on the desk.

Examples run as printed. What is not here has a stand-in: `woodlot build` leaves a bitstream with
nothing in it, openFPGALoader writes to a file, and the board is `woodlot serve` on that file.
"""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from host.cli.mock_board import attach, empty_bitstream
from programs import real, served, wait_patiently
from serial.tools.list_ports_common import ListPortInfo

from woodlot.cli import build, flash, main, parse
from woodlot.device import serial
from woodlot_hw.boards import BOARDS
from woodlot_hw.boards.board import Utilisation
from woodlot_hw.boards.build import platform_for
from woodlot_hw.boards.platform import Outcome
from woodlot_hw.tools import run_tool

_PORT = re.compile(r"/dev/(?:ttyUSB|pts/)\d+")


class Desk:
    """The current folder, and the variables that a page's Python builds up."""

    def __init__(self, monkeypatch, board_folder):
        self.variables = {}
        #: More options for the board's `woodlot serve`.
        self.sensors = []
        #: C that comes before a page's C.
        self.c_preamble = ""
        self._board = attach(monkeypatch, board_folder)
        self._powered = ExitStack()
        monkeypatch.setattr(build, "build", _build)
        monkeypatch.setattr(flash, "run", self._with_its_fpga(flash.run))
        monkeypatch.setattr(serial, "comports", self._ports)
        wait_patiently(monkeypatch)

    def follow(self, language, code):
        if language == "sh":
            for line in code.splitlines():
                self._type(line)
        elif language == "python":
            with self._powered:
                exec(self._on_our_port(code), self.variables)
        else:
            self._run_c(code)

    def _type(self, line):
        with self._powered:
            match shlex.split(self._on_our_port(line), comments=True):
                case ["woodlot", "serve", *options]:
                    with served(*options) as port:
                        assert port
                case ["woodlot", "record", *words] if "port" in words:
                    # A served board has nothing on its sensor port.
                    parse(["record", *words])
                case ["woodlot", *words]:
                    assert main(words) == 0, line
                case ["cd", folder]:
                    os.chdir(folder)
                case ["iverilog", *_]:
                    path = f"{real('iverilog').parent}{os.pathsep}{os.environ['PATH']}"
                    print(run_tool(line, ["sh", "-c", line], environment={"PATH": path}))
                case words:
                    # Benchmarks need data that is not shipped, and the scripts run these tests.
                    assert re.match(r"scripts/|python bench/", " ".join(words)), line

    def _run_c(self, code):
        includes = "".join(re.findall(r"#include.*\n", code))
        body = re.sub(r"#include.*\n", "", code)
        Path("example.c").write_text(f"{includes}{self.c_preamble}\nint main(void) {{\n{body}}}\n")
        compiler = [sys.executable, "-m", "ziglang", "cc", "-std=c11", "-I."]
        run_tool("compile the example", [*compiler, *Path().glob("*.c"), "-o", "example"])
        print(subprocess.check_output("./example", text=True))

    def _with_its_fpga(self, run):
        def flash_that_board(arguments):
            (self._board / "idcode").write_text(hex(BOARDS[arguments.board].fpga.idcode))
            return run(arguments)

        return flash_that_board

    def _switch_on(self):
        return self._powered.enter_context(served("--flash", self._board / "flash", *self.sensors))

    def _on_our_port(self, code):
        """A port that an example opens by name is never the real one."""
        if not _PORT.search(re.sub(r"#.*", "", code)):
            return code
        return _PORT.sub(self._switch_on(), code)

    def _ports(self):
        port = ListPortInfo(self._switch_on())
        port.vid, port.pid = BOARDS["nexys4"].usb_id
        return [port]


def _build(board, folder, **options):
    folder.mkdir(parents=True, exist_ok=True)
    bitstream = platform_for(board).bitstream_in(folder)
    bitstream.write_bytes(empty_bitstream(board))
    nothing = Utilisation(luts=0, flip_flops=0, block_rams=0, dsps=0)
    return Outcome(toolchain="open", utilisation=nothing, bitstream=bitstream, fmax_mhz=0)
