"""The boards that woodlot runs on, and the tools that build for them and program them."""

from importlib import import_module
from pkgutil import iter_modules

from . import catalogue
from .board import Board

__all__ = ["BOARDS", "Board"]

_MODULES = [
    import_module(f"{catalogue.__name__}.{module.name}")
    for module in iter_modules(catalogue.__path__)
]
#: Every board in ``catalogue``, by name.
BOARDS: dict[str, Board] = {module.BOARD.name: module.BOARD for module in _MODULES}
