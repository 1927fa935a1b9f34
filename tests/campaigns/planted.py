"""Plant faults one at a time in a copy of the tree, to show that proofs and tests can fail."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from campaigns.faults import FAULTS

_ROOT = Path(__file__).parents[2]
_SOURCES = ("host", "hw", "fw")


def _passes(tree, tests):
    path = os.pathsep.join(str(tree / folder) for folder in _SOURCES)
    command = [sys.executable, "-m", "pytest", "-qx", "--tb=line", *shlex.split(tests)]
    environment = {**os.environ, "PYTHONPATH": path}
    result = subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True)
    # A fault that only keeps the code from being built or imported shows nothing.
    # One that trips a sanitizer ends pytest with a signal, which is a negative code.
    is_verdict = result.returncode <= pytest.ExitCode.TESTS_FAILED
    assert is_verdict and "could not build" not in result.stdout, result.stdout
    return result.returncode == pytest.ExitCode.OK


def campaign(faults=FAULTS):
    caught, survivors, sound = 0, [], set()
    with TemporaryDirectory() as folder:
        tree = Path(folder)
        for part in (*_SOURCES, "tests"):
            shutil.copytree(_ROOT / part, tree / part)
        shutil.copy(_ROOT / "pyproject.toml", tree)
        for name, (tests, *changes) in faults.items():
            assert tests in sound or _passes(tree, tests), f"{tests} fails with no fault planted"
            sound.add(tests)
            source = (tree / name).read_text()
            for old, new in changes:
                assert source.count(old) == 1, f"{name} does not hold {old!r} exactly once"
                (tree / name).write_text(source.replace(old, new))
                survives, fault = _passes(tree, tests), f"{name}: {old} -> {new}"
                print("SURVIVED" if survives else "caught", fault, file=sys.stderr, flush=True)
                caught += not survives
                survivors += [fault] * survives
            (tree / name).write_text(source)
    assert not survivors, "\n".join(survivors)
    return {"caught": caught}
