"""``woodlot doctor``: check tools, cable, permissions and board, with a remedy for each."""

import argparse
from dataclasses import asdict

from woodlot_hw.boards import BOARDS

from ..device.diagnosis import diagnose
from .output import add_json_option, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "board", nargs="?", choices=BOARDS, metavar="BOARD", help=f"{', '.join(BOARDS)} (any)"
    )
    parser.add_argument("--port", help="the board's serial port or URL (found by itself)")
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    findings = list(diagnose(BOARDS.get(arguments.board), arguments.port))
    healthy = all(finding.state != "problem" for finding in findings)
    indent = "\n" + " " * (2 + max(len(finding.check) for finding in findings) + len("problem  "))
    lines = {
        finding.check: f"{finding.state:<7}  {finding.detail}".replace("\n", indent)
        + (f"{indent}remedy: {finding.remedy}" if finding.remedy else "")
        for finding in findings
    }
    report(arguments, {"healthy": healthy, "findings": list(map(asdict, findings))}, lines)
    return 0 if healthy else 1
