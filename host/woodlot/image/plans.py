"""Read the records of ``Section.METHOD``, which ``woodlot_hw.format.methods`` explains."""

from typing import Any

import numpy as np
from amaranth import Shape
from amaranth.lib import data
from numpy.typing import NDArray

from woodlot_hw.format.methods import LEVELS, LIMBS, PathNode

from .checks import require

#: The firmware sums the levels of a deep forest's layers in 16 bits.
MAX_LAYERS = 0xFFFF // LEVELS


def as_dtype(shape: Any) -> np.dtype[Any]:
    """The NumPy type of a record whose fields are whole bytes."""
    if isinstance(shape, data.ArrayLayout):
        return np.dtype((as_dtype(shape.elem_shape), shape.length))
    if isinstance(shape, type) and issubclass(shape, data.Struct):
        return np.dtype([(name, as_dtype(field.shape)) for name, field in data.Layout.cast(shape)])
    plain = Shape.cast(shape)
    return np.dtype(f"<{'i' if plain.signed else 'u'}{plain.width // 8}")


def path_records(columns: int) -> np.dtype[Any]:
    """A ``PathNode`` with its ``spans``, low then high."""
    return np.dtype([*as_dtype(PathNode).descr, ("spans", "<u2", (columns, 2))])


def regression_records(columns: int) -> np.dtype[Any]:
    """One class of a layer's regression."""
    return np.dtype([("bias", "<i4"), ("weights", "<i2", (columns,))])


def vector_records(machines: int) -> np.dtype[Any]:
    """A support vector."""
    return np.dtype([("codes", "<u2", (3 * LIMBS,)), ("coefficients", "<i2", (machines - 1,))])


class PlanReader:
    """Takes records off the front of the section."""

    def __init__(self, section: bytes) -> None:
        self._rest = memoryview(section)

    def array(self, dtype: Any, count: Any) -> NDArray[Any]:
        """The next ``count`` items."""
        length = np.dtype(dtype).itemsize * int(count)
        require(length <= len(self._rest), "its plan is cut short")
        items, self._rest = np.frombuffer(self._rest[:length], dtype), self._rest[length:]
        return items

    def record(self, layout: Any) -> Any:
        """The next record. Its fields are items of the result."""
        return self.array(as_dtype(layout), 1)[0]
