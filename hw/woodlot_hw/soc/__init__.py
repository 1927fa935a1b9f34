"""The system on chip: a RISC-V CPU that feeds the engine from a serial link and from flash."""

from typing import Any


def __getattr__(name: str) -> Any:
    # Hosts need only the configuration, and should not wait for all the gateware to import.
    if name != "Soc":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .top import Soc

    return Soc
