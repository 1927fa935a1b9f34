"""Turn a trained model into an image."""

import os
from pathlib import Path
from typing import Any

from ..image import Image


def compile(model: Any, **options: Any) -> Image:
    """Compile one of woodlot's estimators, a scikit-learn, XGBoost or LightGBM model, or its file.

    A file whose name ends in ``.xml`` is one of OpenCV's Haar cascades.
    The same model always gives the same bytes. A pickled model is read only with
    ``allow_pickle=True``, because unpickling runs code from the file.
    """
    # Each route imports libraries that the other has no use for.
    if isinstance(model, str | os.PathLike) and Path(model).suffix.lower() == ".xml":
        from ..data.cascade_xml import read_cascade
        from .cascades import compile_cascade

        return compile_cascade(read_cascade(model))
    from ..learn import GestureForest, HaarCascade
    from .methods import ESTIMATORS, compile_method

    if isinstance(model, GestureForest):
        from .gestures import compile_gestures

        return compile_gestures(model, **options)
    if isinstance(model, HaarCascade):
        from .cascades import compile_cascade

        return compile_cascade(model.fitted_cascade())
    if isinstance(model, ESTIMATORS):
        return compile_method(model, **options)
    from .imported import compile_imported

    return compile_imported(model, **options)
