"""Find or install Verilator, and compile Verilog with it."""

import functools
import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ..cache import cached
from ..errors import ToolError
from ..progress import progress
from ..tools import run_tool

#: The oldest release that cocotb 2 accepts.
OLDEST = "5.036"
#: conda-forge's Verilator brings its own compiler, make and Perl. Waveforms need the other two.
_PACKAGES = (f"verilator>={OLDEST},<6", "zlib", "lz4-c")
_MOST_JOBS = 8
_COMMON_OPTIONS = (
    *("--cc", "--exe", "--prefix", "Vtop", "--top-module", "top", "--timescale", "1ns/1ps"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "--x-assign", "0", "--x-initial", "0"),
    *("-CFLAGS", "-fPIC"),
)


@dataclass(frozen=True)
class Verilator:
    """An installed Verilator, and the environment that puts it and its compiler on the path."""

    version: str
    environment: Mapping[str, str]

    @property
    def compiler(self) -> list[str]:
        """The command of the C++ compiler that this Verilator builds with, in ``environment``."""
        ask = ["verilator", "--getenv", "VERILATOR_ROOT"]
        root = run_tool("start Verilator", ask, environment=self.environment).strip()
        rules = Path(root, "include/verilated.mk").read_text(encoding="utf-8")
        return re.findall(r"^CXX *= *(.*)", rules, re.MULTILINE)[0].split()

    def build(
        self,
        product: Path,
        sources: Mapping[str, str],
        *,
        options: Sequence[str] = (),
        optimisation: str = "-O0",
    ) -> None:
        """Compile and link ``sources``, texts by file name, whose top module is called ``top``."""
        with TemporaryDirectory(prefix="woodlot-") as name:
            folder = Path(name)
            for file, text in sources.items():
                (folder / file).write_text(text, encoding="utf-8")
            files = [file for file in sources if not file.endswith(".h")]
            command = ["verilator", *_COMMON_OPTIONS, *options, "-Mdir", ".", "-o", "product"]
            self._run("translate the design", [*command, *files], folder)

            make = ["make", "-s", f"-j{min(os.cpu_count() or 1, _MOST_JOBS)}", "-f", "Vtop.mk"]
            self._add_runtime(make, options, folder)
            self._run("compile the simulator", [*make, f"OPT_FAST={optimisation}"], folder)
            shutil.copy(folder / "product", product)

    def _add_runtime(self, make: list[str], options: Sequence[str], folder: Path) -> None:
        """Put Verilator's own library in ``folder``. It takes longer than most designs do."""

        def compile_once(store: Path) -> None:
            (folder / "runtime.mk").write_text("runtime: $(VK_GLOBAL_OBJS)\n")
            goal = ["-f", "runtime.mk", "runtime", "OPT_GLOBAL=-O1"]
            self._run("compile Verilator's library", [*make, *goal], folder)
            for path in folder.glob("verilated*.o"):
                shutil.copy(path, store)

        features = [option for option in options if option.startswith(("--vpi", "--trace"))]
        for path in cached("runtime", [self.version, *features], compile_once).glob("*.o"):
            shutil.copy(path, folder)

    def _run(self, purpose: str, command: Sequence[str], folder: Path) -> None:
        run_tool(purpose, command, folder=folder, environment=self.environment)


@functools.cache
def find_verilator() -> Verilator:
    """The Verilator on the path if it is new enough, or else conda-forge's, installed once."""
    if shutil.which("verilator"):
        found = _describe(dict(os.environ))
        release = re.search(r"\d+\.\d+", found.version)
        if release and float(release[0]) >= float(OLDEST):
            return found

    prefix = cached("verilator", _PACKAGES, _install)
    return _describe(
        {name: value for name, value in os.environ.items() if name != "VERILATOR_ROOT"}
        | {
            "PATH": os.pathsep.join([str(prefix / "bin"), *os.get_exec_path()]),
            "CXXFLAGS": f"-I{prefix}/include",
            "LDFLAGS": f"-L{prefix}/lib -Wl,-rpath,{prefix}/lib",
        }
    )


def _describe(environment: Mapping[str, str]) -> Verilator:
    version = run_tool("start Verilator", ["verilator", "--version"], environment=environment)
    return Verilator(version.strip(), environment)


def _install(prefix: Path) -> None:
    if " " in str(prefix):
        raise ToolError(
            f"Verilator cannot work from {prefix.parent}, because make cannot read a path with a"
            " space in it: set WOODLOT_CACHE to another folder"
        )
    with progress("Installing Verilator (about 250 MB, once)"):
        run_tool(
            "install Verilator from conda-forge",
            [sys.executable, "-m", f"{__package__}.conda", prefix, *_PACKAGES],
        )
