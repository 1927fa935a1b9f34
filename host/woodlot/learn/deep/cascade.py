"""A layer of the cascade: four forests, a logistic regression, and a weight for each."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from woodlot_hw.format.methods import LAYER_FORESTS

from .forests import Codes, Floats, Forest, Numbers, Trainer, shares
from .regression import Regression, cross_fit_regression

#: What a layer's weights add up to on a device.
_WHOLE_WEIGHT = 1 << 15


@dataclass(frozen=True, kw_only=True)
class Layer:
    """Its *classifiers* are the forests and then the regression, if it has one."""

    forests: list[Forest]
    regression: Regression | None
    #: Per classifier, its part in the answer.
    weights: Floats
    #: Of the weighted answer, out of fold.
    accuracy: float

    @property
    def whole_weights(self) -> Numbers:
        """The weights that a prediction uses."""
        return np.rint(self.weights * _WHOLE_WEIGHT).astype(np.int64)

    def transform(self, rows: Codes, classes: int) -> Numbers:
        """The (rows, classifiers, classes) shares."""
        found = [shares(forest, rows, classes) for forest in self.forests]
        if self.regression is not None:
            found.append(self.regression.shares(rows))
        return np.stack(found, axis=1)


def fit_layer(
    trainer: Trainer,
    rows: Codes,
    labels: Codes,
    *,
    trees: int,
    cv: int,
    logistic: bool,
    weighted: bool,
) -> tuple[Layer, Floats]:
    """A layer, and its out-of-fold transform."""
    folds, regression = trainer.folds(labels, cv), None
    forests, unseen = trainer.cross_fit(rows, labels, folds, forests=LAYER_FORESTS, trees=trees)
    if logistic:
        regression, probabilities = cross_fit_regression(trainer, rows, labels, folds)
        unseen = np.concatenate([unseen, probabilities[:, np.newaxis]], axis=1)
    accuracies = (unseen.argmax(axis=2) == labels[:, np.newaxis]).mean(axis=0)
    weights = softmax(accuracies) if weighted else np.full(len(accuracies), 1 / len(accuracies))
    accuracy = float(np.mean((weights @ unseen).argmax(axis=1) == labels))
    return Layer(forests=forests, regression=regression, weights=weights, accuracy=accuracy), unseen
