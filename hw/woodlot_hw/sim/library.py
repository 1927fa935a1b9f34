"""Build the SoC and its harness into a shared library."""

from importlib.metadata import version
from pathlib import Path

from ..cache import cached
from ..progress import progress
from ..soc.config import SocConfig
from .verilator import find_verilator

_PACKAGE = Path(__file__).parents[1]
#: Folders whose code cannot change the simulated SoC's Verilog, but for ``sim/verilog.py``.
_UNRELATED = ("boards", "core", "sim")
_FIRMWARE_RAM = '`verilator_config\npublic_flat_rd -module "*" -var "ram_bank*"\n'
# The compiler's C++ library is newer than the one that NumPy may already have loaded.
_LINKING = "-shared -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL"
_OPTIONS = ("-O3", "--output-split", "60000", "--output-split-cfuncs", "3000", "-LDFLAGS", _LINKING)
_OPTIMISATION = "-O1"


def build_library(config: SocConfig, *, trace: bool) -> Path:
    """The library's path. It is built again only if the Verilog or the harness has changed."""
    verilator = find_verilator()
    sources = {
        "ram.vlt": _FIRMWARE_RAM,
        **{path.name: path.read_text() for path in sorted(_elaborated(config).glob("*.v"))},
        "harness.cpp": Path(__file__).with_name("harness.cpp").read_text(),
    }
    options = [*_OPTIONS, *["--trace-fst"] * trace]

    def make(folder: Path) -> None:
        with progress("Building the simulated SoC (a minute or two, once)"):
            verilator.build(folder / "soc.so", sources, options=options, optimisation=_OPTIMISATION)

    inputs = [verilator.version, _OPTIMISATION, *options, *sources.values()]
    return cached("soc", inputs, make) / "soc.so"


def _elaborated(config: SocConfig) -> Path:
    """The folder of the SoC's Verilog. Elaborating is slow, so its Python source is the key."""

    def make(folder: Path) -> None:
        from ..soc.system import System
        from .verilog import verilog_sources

        with progress("Generating the SoC's Verilog"):
            # Verilator would mangle a double underscore in the name of a port.
            sources = verilog_sources(System(config, b"", gated=True), separator="_")
            for name, text in sources.items():
                (folder / name).write_text(text)

    unrelated = _UNRELATED if config.engine.features else (*_UNRELATED, "haar")
    files = [path for path in sorted(_PACKAGE.rglob("*.py")) if path.parent.name not in unrelated]
    python = [path.read_bytes() for path in (*files, _PACKAGE / "sim/verilog.py")]
    libraries = [version(name) for name in ("amaranth", "pythondata-cpu-vexriscv")]
    return cached("verilog", [repr(config), *libraries, *python], make)
