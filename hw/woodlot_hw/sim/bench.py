"""Run cocotb tests against a component under Verilator."""

import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cocotb_tools import config
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from ..cache import cached
from ..errors import Error, ToolError
from ..progress import progress
from .verilator import find_verilator
from .verilog import verilog_sources

# Opening only the top module to cocotb leaves Verilator free to optimise everything below it.
_VISIBLE = '`verilator_config\npublic_flat_rw -module "top" -var "*"\n'


class BenchError(Error):
    """A cocotb test failed, or none ran."""


def run_bench(
    component: Any,
    test_module: str,
    *,
    environment: Mapping[str, str] | None = None,
    testcase: str | None = None,
    waves: Path | None = None,
    optimise: bool = False,
) -> None:
    """Run the cocotb tests of ``test_module``, an importable name. Their log goes to stderr.

    The tests see ``clk``, ``rst`` and the component's ports, named like ``values__valid``; a struct
    is one integer. ``environment`` reaches them as environment variables, and ``waves`` names an
    FST file to write. ``optimise`` trades a slower build for a faster run.
    """
    build = _build(component, trace=waves is not None, optimise=optimise)
    with TemporaryDirectory(prefix="woodlot-") as name:
        folder = Path(name)
        results, log = folder / "results.xml", folder / "log"
        try:
            # The runner reports a failure by exiting, but only sometimes: the results file decides.
            with suppress(SystemExit, RuntimeError):
                get_runner("verilator").test(
                    test_module,
                    "top",
                    hdl_toplevel_lang="verilog",
                    testcase=testcase,
                    seed=0,
                    extra_env=environment or {},
                    waves=waves is not None,
                    build_dir=build,
                    test_dir=folder,
                    results_xml=str(results),
                    log_file=log,
                )
        except ValueError as error:
            library = f"libpython{sysconfig.get_python_version()}"
            raise ToolError(
                f"could not start cocotb: {error} (on Debian and Ubuntu: apt install {library})"
            ) from error
        sys.stderr.write(log.read_text(errors="replace"))
        if waves is not None:
            shutil.copy(folder / "dump.fst", waves)
        ran, failed = get_results(results) if results.exists() else (0, 0)
    if failed:
        raise BenchError(f"{failed} of the {ran} tests in {test_module} failed")
    if not ran:
        raise BenchError(f"no test in {test_module} ran")


def _build(component: Any, *, trace: bool, optimise: bool) -> Path:
    verilator = find_verilator()
    sources = {
        "visible.vlt": _VISIBLE,
        **verilog_sources(component),
        "main.cpp": (config.share_dir / "lib/verilator/verilator.cpp").read_text(),
    }
    cocotb = shlex.quote(str(config.libs_dir))
    libraries = f"-Wl,-rpath,{cocotb} -L{cocotb} -lcocotbvpi_verilator"
    options = ["--vpi", "--output-split", "0", "-LDFLAGS", libraries]
    if trace:
        options.append("--trace-fst")
    optimisation = "-O1" if optimise else "-O0"

    def make(folder: Path) -> None:
        with progress("Building the bench"):
            verilator.build(folder / "top", sources, options=options, optimisation=optimisation)

    return cached("bench", [verilator.version, optimisation, *options, *sources.values()], make)
