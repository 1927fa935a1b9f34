"""An array that keeps its channels' names, so that a model can store and match them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..names import match

_JOINING = (np.concatenate, np.stack, np.vstack)
_ELEMENTWISE = (np.copy, np.round, np.around, np.clip, np.nan_to_num, np.where)


class NamedArray(np.ndarray):
    """Rows or recordings whose last axis has names.

    Names follow their channels through indexing, copying, joining, arithmetic, and functions along
    another axis. Whatever might mix the channels gives a result with none.
    """

    channels: list[str] | None = None

    def in_order(self, names: Sequence[str], where: str) -> NDArray[Any]:
        """The channels ``names``, or all of them as they lie if they have no names."""
        if self.channels is None or self.channels == list(names):
            return np.asarray(self)
        return np.asarray(self)[..., match(names, self.channels, where)]

    def __getitem__(self, index: Any) -> Any:
        part = np.asarray(self)[index]
        if self.channels is None or np.ndim(part) < 2 or not part.size:
            return part
        if not isinstance(index, tuple) and np.ndim(index) < 2:
            return with_channels(part, self.channels)
        # Index the channels' numbers in the same way, and see where they land.
        numbers = np.arange(len(self.channels), dtype=np.min_scalar_type(len(self.channels)))
        landed = np.broadcast_to(numbers, self.shape)[index]
        first = landed[(0,) * (part.ndim - 1)]
        if len(set(first)) < len(first) or np.any(landed != first):
            return part
        return with_channels(part, [self.channels[number] for number in first])

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if return_scalar:
            return array[()]
        ufunc, operands, _ = context or (None, (), 0)
        # A ufunc with a signature, such as matmul, does not work element by element.
        return _named_like(array, operands if ufunc and not ufunc.signature else ())

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        sources, axis = args, options.get("axis")
        if function in _JOINING and len(args) == 1 and not axis:
            sources, axis = _in_one_order(args[0]), 0
            args = (sources,)
        result = super().__array_function__(function, types, args, options)
        along_another = isinstance(axis, int) and axis not in (-1, self.ndim - 1)
        keeps_names = along_another or function in _ELEMENTWISE
        return _named_like(result, sources) if keeps_names else result

    def __reduce__(self) -> Any:
        return with_channels, (np.asarray(self), self.channels)

    def __copy__(self) -> Any:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy()

    def copy(self, *args: Any, **options: Any) -> Any:
        return with_channels(np.asarray(self).copy(*args, **options), self.channels)

    def astype(self, *args: Any, **options: Any) -> Any:
        return with_channels(np.asarray(self).astype(*args, **options), self.channels)

    def round(self, *args: Any, **options: Any) -> Any:
        return with_channels(np.asarray(self).round(*args, **options), self.channels)

    def take(self, *args: Any, **options: Any) -> Any:
        part = np.asarray(self).take(*args, **options)
        return _named_like(part, [self]) if options.get("axis") == 0 else part


def with_channels(array: NDArray[Any], channels: list[str] | None) -> NamedArray:
    """A view of ``array`` whose last axis has these names."""
    view = array.view(NamedArray)
    view.channels = channels
    return view


def _names(arrays: Sequence[Any]) -> list[list[str]]:
    return [array.channels for array in arrays if isinstance(array, NamedArray) and array.channels]


def _named_like(result: Any, sources: Sequence[Any]) -> Any:
    """``result`` with the names of ``sources``, if they agree and it has as many channels."""
    if type(result) not in (np.ndarray, NamedArray):
        return result
    first, *others = _names(sources) or [[]]
    fits = result.ndim > 1 and result.shape[-1] == len(first)
    if first and fits and all(names == first for names in others):
        return with_channels(result, first)
    return np.asarray(result)


def _in_one_order(arrays: Sequence[Any]) -> list[Any]:
    """Arrays to be joined, with the same channels put in the same places, as pandas would."""
    first, *_ = _names(arrays) or [[]]

    def is_shuffled(array: Any) -> bool:
        return any(names != first and sorted(names) == sorted(first) for names in _names([array]))

    return [each.in_order(first, "the data") if is_shuffled(each) else each for each in arrays]
