"""C headers for the firmware, one for each module of this package.

=================  ==========================================================================
in ``image.py``    in ``format/image.h``
=================  ==========================================================================
``MAGIC``          ``IMAGE_MAGIC``
``Section.NODES``  ``SECTION_NODES``
``Header``         ``struct header``, if every field is a naturally aligned C integer
``Outline``        otherwise ``OUTLINE_INPUTS_SHIFT``, ``OUTLINE_INPUTS_MASK`` (unshifted), ...
=================  ==========================================================================
"""

import enum
import pkgutil
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from amaranth import Shape
from amaranth.lib import data

from .records import position


def c_headers() -> dict[str, str]:
    """The text of every header, by the name under which it is included."""
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    return {
        f"format/{name}.h": c_header(import_module(f"{__package__}.{name}"))
        for name in sorted(set(names) - {"c_header", "records"})
    }


def write_c_headers(folder: Path) -> None:
    """Write every header under ``folder``, which is then the one to give to ``-I``."""
    (folder / "format").mkdir(parents=True, exist_ok=True)
    for name, text in c_headers().items():
        (folder / name).write_text(text)


def c_header(module: ModuleType) -> str:
    """Declare in C the integer constants, enumerations and records of ``module``."""
    prefix = module.__name__.rpartition(".")[2].upper()
    lines = [f"/* Generated from {module.__name__}. */", "#pragma once", "#include <stdint.h>"]
    for name, value in vars(module).items():
        if name.startswith("_"):
            continue
        if isinstance(value, int):
            lines.append(_define(f"{prefix}_{name}", value))
        elif isinstance(value, type) and value.__module__ == module.__name__:
            if issubclass(value, enum.Enum):
                for member, item in value.__members__.items():
                    lines.append(_define(f"{_snake(name).upper()}_{member}", item.value))
            elif issubclass(value, data.Struct):
                lines += _struct(value) if _alignment(value) else _bit_fields(value)
    return "\n".join(lines) + "\n"


def _snake(name: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower()


def _define(name: str, value: int) -> str:
    return f"#define {name} ({value:d})" if value < 0 else f"#define {name} {value:d}u"


def _alignment(shape: Any) -> int:
    """The alignment in bits of the C type that is laid out like ``shape``; zero if none is."""
    if isinstance(shape, data.ArrayLayout):
        return _alignment(shape.elem_shape)
    if isinstance(shape, type) and issubclass(shape, data.Struct):
        layout = data.Layout.cast(shape)
        needs = [(field.offset, _alignment(field.shape)) for _, field in layout]
        if not all(need and offset % need == 0 for offset, need in needs):
            return 0
        widest = max(need for _, need in needs)
        return 0 if layout.size % widest else widest
    width = Shape.cast(shape).width
    return width if width in (8, 16, 32, 64) else 0


def _member(name: str, shape: Any) -> str:
    if isinstance(shape, data.ArrayLayout):
        return _member(f"{name}[{shape.length}]", shape.elem_shape)
    if isinstance(shape, type) and issubclass(shape, data.Struct):
        return f"struct {_snake(shape.__name__)} {name}"
    plain = Shape.cast(shape)
    return f"{'' if plain.signed else 'u'}int{plain.width}_t {name}"


def _struct(record: Any) -> Iterator[str]:
    name = _snake(record.__name__)
    yield f"struct {name} {{"
    yield from (f"    {_member(key, field.shape)};" for key, field in data.Layout.cast(record))
    yield "};"


def _bit_fields(record: Any) -> Iterator[str]:
    for key, _ in data.Layout.cast(record):
        name = f"{_snake(record.__name__)}_{key}".upper()
        shift, mask = position(record, key)
        yield _define(f"{name}_SHIFT", shift)
        yield _define(f"{name}_MASK", mask)
