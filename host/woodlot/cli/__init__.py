"""The ``woodlot`` command.

Each subcommand is a module with ``add_arguments(parser)`` and ``run(arguments)``. Only the chosen
one is imported, so that ``woodlot --help`` is instant.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import woodlot

from ..errors import Error

COMMANDS = {
    "demo": "train on the shipped recordings and run them on the simulated SoC",
    "train": "train a gesture recogniser, evaluate it and compile it",
    "compile": "compile a model trained elsewhere",
    "info": "say what an image holds, where it fits and how fast it will be",
    "run": "predict, on the golden model, the simulated SoC or a board",
    "detect": "find faces, or other objects, in a photograph with a Haar cascade",
    "cascade": "train a Haar cascade, for woodlot and for OpenCV",
    "bench": "measure latency and work under every schedule and placement",
    "verify": "check the RTL against the golden model, word by word, on an image",
    "build": "make a board's bitstream",
    "flash": "write a bitstream and a model to a board over USB",
    "doctor": "check the tools, the cable and the board",
    "export": "write the core as Verilog, for a design of your own",
    "record": "prompt for gestures on a board's sensor, and save them for train",
    "live": "show what a board recognises as it happens",
    "serve": "run a simulated board behind a serial port",
}
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _ShortUsage(argparse.HelpFormatter):
    """Leaves the options, of which a command may have dozens, out of its usage line."""

    def __init__(self, prog: str) -> None:
        super().__init__(f"{prog} [options]")

    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: Any = None) -> None:
        needed = [action for action in actions if action.required or not action.option_strings]
        super().add_usage(usage, needed, [], prefix)


def parse(words: Sequence[str]) -> argparse.Namespace:
    """A command line's arguments, with the command itself as ``run``."""
    parser = argparse.ArgumentParser(prog="woodlot", description="One bitstream, any forest.")
    # Looking the version up takes longer than the rest of --help.
    version = woodlot.__version__ if words and words[0].startswith("--v") else ""
    parser.add_argument("--version", action="version", version=f"woodlot {version}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=summary, formatter_class=_ShortUsage
        )
        if name in words[:1]:
            module = import_module(f".{name}", __name__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            # This lets an option stand between two positionals, but it mishandles "--".
            if "--" not in words:
                return command.parse_intermixed_args(words[1:])
    return parser.parse_args(words or ["--help"])


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    sys.stdout = sys.stdout or io.StringIO()  # It is None if the caller closed it.
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label or a file's name may have characters that the output's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        status = arguments.run(arguments) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader, such as head, has had enough. Python would flush once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (Error, OSError) as error:
        print(f"woodlot: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("woodlot: out of memory", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("woodlot: interrupted", file=sys.stderr)
        return _INTERRUPTED
