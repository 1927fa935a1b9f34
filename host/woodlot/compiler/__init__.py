"""Turn a trained model into an image."""

from typing import Any

from ..image import Image


def compile(model: Any, **options: Any) -> Image:
    """Compile one of woodlot's estimators, a scikit-learn, XGBoost or LightGBM model, or its file.

    The same model always gives the same bytes. A pickled model is read only with
    ``allow_pickle=True``, because unpickling runs code from the file.
    """
    # Each route imports libraries that the other has no use for.
    from ..learn import GestureForest
    from .methods import ESTIMATORS, compile_method

    if isinstance(model, GestureForest):
        from .gestures import compile_gestures

        return compile_gestures(model, **options)
    if isinstance(model, ESTIMATORS):
        return compile_method(model, **options)
    from .imported import compile_imported

    return compile_imported(model, **options)
