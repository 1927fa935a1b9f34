"""Install from a wheel and from a git URL, each with an empty cache, and use it from elsewhere."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import released

from woodlot_hw.tools import run_tool

_ROOT = Path(__file__).parents[2]
_CLIENT = """
import json, sys, woodlot
with woodlot.connect(sys.argv[1]) as device:
    device.load(sys.argv[2])
    print(json.dumps(device.predict(json.load(open(sys.argv[3]))["inputs"]).tolist()))
"""


class User:
    """Someone with a new environment, an empty cache and an empty folder."""

    def __init__(self, home):
        self.folder, self._programs = home / "work", home / "venv" / "bin"
        self.folder.mkdir(parents=True)
        run_tool("make an environment", [sys.executable, "-m", "venv", home / "venv"])
        ours = ("PYTHONPATH", "VIRTUAL_ENV", "NUMBA_CACHE_DIR")
        self._environment = {name: value for name, value in os.environ.items() if name not in ours}
        path = [entry for entry in os.get_exec_path() if not entry.startswith(sys.prefix)]
        self._environment["PATH"] = os.pathsep.join(path)
        self._environment["WOODLOT_CACHE"] = str(home / "cache")

    def start(self, program, *words):
        command = [self._programs / program, *words]
        print(program, *words[:2], file=sys.stderr, flush=True)
        return subprocess.Popen(
            command, cwd=self.folder, env=self._environment, stdout=subprocess.PIPE, text=True
        )

    def run(self, program, *words):
        with self.start(program, *words) as process:
            output = process.stdout.read()
        assert process.returncode == 0, output
        return output


def export_and_demonstrate(user):
    assert "yowasp" not in user.run("pip", "freeze")
    user.run("woodlot", "export", released.path("imported"), "--smallest")
    assert "module woodlot_core" in (user.folder / "build/core/woodlot_core.v").read_text()
    assert json.loads(user.run("woodlot", "demo", "--json"))["mismatches"] == 0


def serve(user):
    image = released.path("gestures")
    with user.start("woodlot", "serve") as server:
        try:
            port = server.stdout.readline().strip()
            labels = user.run("python", "-c", _CLIENT, port, image, image.with_suffix(".json"))
        finally:
            server.terminate()
    assert json.loads(labels) == released.answers("gestures")["labels"]


def build(user, board):
    figures = json.loads(user.run("woodlot", "build", board, "--json"))
    assert figures["luts"] > 0
    assert board != "ulx3s" or (user.folder / figures["bitstream"]).is_file()
    return figures


def campaign():
    with TemporaryDirectory() as name:
        folder = Path(name)
        builder = User(folder / "builder")
        builder.run("pip", "wheel", "--no-deps", "--wheel-dir", folder, _ROOT)
        (wheel,) = folder.glob("*.whl")
        # Older pips take a git URL only if it has a host.
        repository = f"git+file://localhost{quote(str(_ROOT))}"
        built = {}
        for kind, url, board in ("wheel", wheel.as_uri(), "ulx3s"), ("git", repository, "nexys4"):
            user = User(folder / kind)
            user.run("pip", "install", f"woodlot @ {url}")
            export_and_demonstrate(user)
            serve(user)
            user.run("pip", "install", f"woodlot[fpga] @ {url}")
            built[f"built after installing from {kind}"] = build(user, board)
    return built
