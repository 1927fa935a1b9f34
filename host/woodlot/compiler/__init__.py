"""Turn a trained model into an image."""

import os
from pathlib import Path
from typing import Any

from ..errors import ModelError
from ..image import Image
from ..keywords import checks_keywords
from .files import is_pickle, unpickle


@checks_keywords
def compile(model: Any, *, allow_pickle: bool = False, allow_loose_bound: bool = False) -> Image:
    """Compile one of woodlot's estimators, a scikit-learn, XGBoost or LightGBM model, or its file.

    A file whose name ends in ``.xml`` is one of OpenCV's Haar cascades.
    The same model always gives the same bytes. A pickled model is read only with
    ``allow_pickle=True``, because unpickling runs code from the file. A model whose values
    cannot be held to 1e-5 of their range is taken only with ``allow_loose_bound=True``.
    """
    # Each route imports libraries that the others have no use for.
    if isinstance(model, str | os.PathLike):
        path = Path(model)
        if not is_pickle(path):
            return _compile_file(path, allow_loose_bound)
        model = unpickle(path, allow_pickle=allow_pickle)
    model = _out_of_pipeline(model)
    ours = _our_classes(model)
    if "GestureForest" in ours:
        from .gestures import compile_gestures

        return compile_gestures(model)
    if "HaarCascade" in ours:
        from .cascades import compile_cascade

        return compile_cascade(model.fitted_cascade())
    if ours:
        from .methods import ESTIMATORS, compile_method

        if isinstance(model, ESTIMATORS):
            return compile_method(model)
    from .imported import compile_source, describe

    return compile_source(describe(model), allow_loose_bound=allow_loose_bound)


def _our_classes(model: Any) -> set[str]:
    return {cls.__name__ for cls in type(model).__mro__ if cls.__module__.startswith("woodlot.")}


def _out_of_pipeline(model: Any) -> Any:
    """Our own estimator, if a pipeline holds only that. Any other model stays as it is."""
    if type(model).__module__ != "sklearn.pipeline":
        return model
    from .imported.models import steps_of

    *before, last = steps_of(model) or [None]
    if not _our_classes(last):
        return model
    if before:
        raise ModelError(
            f"the pipeline has a {type(before[0]).__name__}, and no step can be compiled in front "
            f"of a {type(last).__name__}: fit that on the values which a device will be given"
        )
    return last


def _compile_file(path: Path, allow_loose_bound: bool) -> Image:
    if path.suffix.lower() == ".xml":
        from ..data.cascade_xml import read_cascade
        from .cascades import compile_cascade

        return compile_cascade(read_cascade(path))
    from .imported import compile_source, describe_file

    return compile_source(describe_file(path), allow_loose_bound=allow_loose_bound)
