"""Turn a design into the Verilog files that a simulator reads."""

import re
from typing import Any

from amaranth import Const, Value
from amaranth.back import verilog
from amaranth.hdl._ir import PortDirection
from amaranth.lib.wiring import In, Out

_DIRECTIONS = {In: PortDirection.Input, Out: PortDirection.Output}
# Memories start at zero anyway, and spelling that out word by word is most of a large build.
_ZEROED = re.compile(r"  initial begin\n(?: +\S+ ?\[\d+\] = \d+'[hd]0+;\n)++  end\n")


class _Sources:
    """Stands in for a platform, to collect the Verilog that a design brings with it."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}

    def add_file(self, name: str, text: str) -> None:
        self.files[name] = text


def verilog_sources(component: Any, *, separator: str = "__") -> dict[str, str]:
    """Texts by file name. They do not depend on where in the Python source a signal was made."""
    platform = _Sources()
    # A stream that is always ready has a constant for that port, which `convert` would refuse.
    ports = {
        separator.join(map(str, path)): (Value.cast(value), _DIRECTIONS[member.flow])
        for path, member, value in component.signature.flatten(component)
        if not isinstance(value, Const)
    }
    top = verilog.convert(component, name="top", platform=platform, ports=ports, emit_src=False)
    return {**platform.files, "top.v": _ZEROED.sub("", top)}
