"""``woodlot train --kind``: train, judge and compile the estimators that take rows."""

import argparse
import ast
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier

from woodlot_hw.boards import BOARDS

from ..compiler.methods import compile_method
from ..data import Dataset
from ..errors import DataError, Error, ModelError
from ..features.limbs import fault_in_angles
from ..features.rows import with_names
from ..image.capacity import shortfalls
from ..learn import DeepForestClassifier, PathNodeForestRegressor, PoseSVM
from ..learn.folds import every_third_person
from .output import report
from .reading import read_data
from .samples import frames_as_rows
from .trained import BOARD, image_figures, image_lines

KINDS = {
    "path-node": PathNodeForestRegressor,
    "deep-forest": DeepForestClassifier,
    "pose-svm": PoseSVM,
}
#: By where they are stored, the options of ``train`` that concern only some kinds.
_FLAGS = {
    "n_estimators": "--trees",
    "max_depth": "--depth",
    "n_frames": "--frames",
    "max_bytes": "--max-bytes",
    "report": "--report",
    "leave_one_person_out": "--leave-one-person-out",
    "guides": "--guides",
    "paper": "--paper",
    "reject": "--reject",
    "reject_share": "--reject-share",
    "none_label": "--none-label",
}
_HELD_OUT_SHARE = 5
_CONSTANTS = {"true": "True", "false": "False", "none": "None"}


def train_kind(arguments: argparse.Namespace) -> None:
    """Train on all rows that are not marked as a test, and write the image."""
    model = _model(arguments)
    if isinstance(model, PoseSVM):
        data = frames_as_rows(read_data(arguments))
        rows = np.asarray(data.X)
        if rows.dtype != object and (fault := fault_in_angles(rows)):
            raise DataError(fault)
    else:
        data = read_data(arguments, "rows")
    if data.y is None:
        raise DataError("the rows have nothing to predict: name its column with --label")
    if not is_classifier(model) and data.y.dtype.kind == "U":
        raise DataError(
            f"--kind {arguments.kind} predicts numbers, but the labels are text such as "
            f"{str(data.y[0])!r}: pass --kind deep-forest, or another column with --label"
        )
    X, y = with_names(data.X, data.channels), data.y
    training = np.ones(len(y), bool) if data.split is None else data.split != "test"
    _naming_faults(model.fit, X[training], y[training])
    image, board = compile_method(model), BOARDS[BOARD]
    if reasons := shortfalls(image, board.config.engine, board.model_bytes):
        raise ModelError(f"{'; '.join(reasons)}: pass --max-bytes {board.model_bytes}")
    image.save(arguments.output)

    measure, score = "accuracy" if is_classifier(model) else "r2", None
    test, method = _held_out(data, training)
    if not arguments.no_evaluation and test.sum() > 1:
        rest = training & ~test
        judged = _naming_faults(clone(model).fit, X[rest], y[rest]) if training.all() else model
        score = float(_naming_faults(judged.score, X[test], y[test]))
    figures = {
        measure: score,
        "evaluation": "none" if score is None else method,
        "trained_on": int(training.sum()),
        "tested_on": 0 if score is None else int(test.sum()),
        **image_figures(image),
        "notes": data.notes,
    }
    lines = {
        "trained on": f"{training.sum():,} rows",
        measure: "not measured" if score is None else f"{score:.3f} on {method}",
        **image_lines(arguments.output, figures),
    }
    report(arguments, figures, lines)


def _model(arguments: argparse.Namespace) -> Any:
    model = KINDS[arguments.kind]()
    known = model.get_params()
    usual = {"n_jobs": arguments.jobs, "random_state": arguments.random_state or 0}
    settings = {name: value for name, value in usual.items() if name in known}
    for name, flag in _FLAGS.items():
        if (value := getattr(arguments, name)) is not None and value is not False:
            if name not in known:
                raise Error(f"{flag} does not apply to --kind {arguments.kind}")
            settings[name] = value
    for name, _, text in (setting.partition("=") for setting in arguments.settings):
        if name not in known:
            raise Error(f"{type(model).__name__} has no {name!r}; it has {', '.join(known)}")
        try:
            settings[name] = ast.literal_eval(_CONSTANTS.get(text.lower(), text))
        except (ValueError, SyntaxError):
            settings[name] = text
    return model.set_params(**settings)


def _naming_faults(function: Any, X: Any, y: NDArray[Any]) -> Any:
    """The estimators refuse bad rows and settings as scikit-learn's do, with a ``ValueError``."""
    try:
        return function(X, y)
    except ValueError as error:
        raise DataError(str(error).splitlines()[0]) from error


def _held_out(data: Dataset, training: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], str]:
    if not training.all():
        return ~training, "the test split"
    if data.subjects is not None and (people := every_third_person(data.subjects)).any():
        return people, "unseen people"
    drawn = np.random.default_rng(0).permutation(len(training)) % _HELD_OUT_SHARE == 0
    return drawn, "a random fifth of the rows, which flatters if neighbours are alike"
