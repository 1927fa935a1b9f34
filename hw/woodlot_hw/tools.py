"""Run an outside program, and turn its failure into an error that quotes it."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .errors import ToolError

_QUOTED_LINES = 25


def run_tool(
    purpose: str,
    command: Sequence[str | Path],
    *,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> str:
    """Run ``command`` in ``folder`` and return all that it printed.

    ``purpose`` completes the sentence "could not ...".
    """
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
    except OSError as error:
        raise ToolError(f"could not {purpose}: {command[0]}: {error.strerror}") from error
    if result.returncode:
        ending = "\n".join(result.stdout.splitlines()[-_QUOTED_LINES:])
        raise ToolError(f"could not {purpose}:\n{ending}")
    return result.stdout
