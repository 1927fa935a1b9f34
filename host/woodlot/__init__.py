"""One bitstream, any forest: compile a tree model into a flash image and run it on an FPGA."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import DataError, DeviceError, Error, ImageError, ModelError, ToolError

if TYPE_CHECKING:
    from .compiler import compile
    from .data import read
    from .device import connect
    from .image import Image
    from .learn import (
        DeepForestClassifier,
        GestureForest,
        HaarCascade,
        PathNodeForestRegressor,
        PoseSVM,
    )

__all__ = [
    "DataError",
    "DeepForestClassifier",
    "DeviceError",
    "Error",
    "GestureForest",
    "HaarCascade",
    "Image",
    "ImageError",
    "ModelError",
    "PathNodeForestRegressor",
    "PoseSVM",
    "ToolError",
    "compile",
    "connect",
    "read",
]

_ROOMS = {
    "DeepForestClassifier": "learn",
    "GestureForest": "learn",
    "HaarCascade": "learn",
    "Image": "image",
    "PathNodeForestRegressor": "learn",
    "PoseSVM": "learn",
    "compile": "compiler",
    "connect": "device",
    "read": "data",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("woodlot")
    # scikit-learn and Numba take a second to import, so each room loads on first use.
    if name not in _ROOMS:
        raise AttributeError(f"module 'woodlot' has no attribute {name!r}")
    return getattr(import_module(f".{_ROOMS[name]}", __name__), name)
