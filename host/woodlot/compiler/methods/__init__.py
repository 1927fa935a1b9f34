"""Compile the estimators that firmware runs as a method; see ``woodlot_hw.format.methods``."""

from collections.abc import Callable
from typing import Any

from ...errors import ModelError
from ...image import Image
from ...learn import DeepForestClassifier, PathNodeForestRegressor, PoseSVM
from .deep_forest import compile_deep_forest
from .path_nodes import compile_path_nodes
from .pose_svm import compile_pose_svm

#: Per estimator, its compiler and an attribute that only a finished fit leaves.
_COMPILERS: dict[type, tuple[Callable[[Any], Image], str]] = {
    PathNodeForestRegressor: (compile_path_nodes, "k_"),
    DeepForestClassifier: (compile_deep_forest, "layers_"),
    PoseSVM: (compile_pose_svm, "dual_coef_"),
}
ESTIMATORS = tuple(_COMPILERS)


def compile_method(model: Any) -> Image:
    """The image of one of ``ESTIMATORS``."""
    compiler, fitted = next(found for kind, found in _COMPILERS.items() if isinstance(model, kind))
    name, limit = type(model).__name__, getattr(model, "max_bytes", None)
    if not hasattr(model, fitted):
        raise ModelError(f"this {name} is not fitted yet: call fit() before compiling it")
    image = compiler(model)
    if limit is not None and len(bytes(image)) > limit:
        raise ModelError(
            f"this {name} takes {len(bytes(image)):,} bytes, over max_bytes={limit:,}: fit it again"
        )
    return image
