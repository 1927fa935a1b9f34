"""A layer of the cascade: four forests, a logistic regression, and a weight for each."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from joblib import delayed
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from woodlot_hw.format.methods import LAYER_FORESTS

from .forests import Codes, Floats, Forest, Trainer, probabilities

#: The regression is there for variety, and further steps would cost more than the forests do.
_STEPS = 20
#: The logit of a class that a fold has never seen.
_UNSEEN = -20.0


class Regression(NamedTuple):
    """Logits are ``codes @ weights.T + biases``."""

    weights: Floats
    biases: Floats

    def probabilities(self, rows: Codes) -> Floats:
        """The softmax of the logits."""
        return softmax(rows @ self.weights.T + self.biases, axis=1)


@dataclass(frozen=True, kw_only=True)
class Layer:
    """Its *classifiers* are the forests and then the regression, if it has one."""

    forests: list[Forest]
    regression: Regression | None
    #: Per classifier, its part in the answer.
    weights: Floats
    #: Of the weighted answer, out of fold.
    accuracy: float

    def transform(self, rows: Codes, classes: int) -> Floats:
        """The (rows, classifiers, classes) probabilities."""
        shares = [probabilities(forest, rows, classes) for forest in self.forests]
        if self.regression is not None:
            shares.append(self.regression.probabilities(rows))
        return np.stack(shares, axis=1)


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
        regression, shares = _cross_fit_regression(trainer, rows, labels, folds)
        unseen = np.concatenate([unseen, shares[:, np.newaxis]], axis=1)
    accuracies = (unseen.argmax(axis=2) == labels[:, np.newaxis]).mean(axis=0)
    weights = softmax(accuracies) if weighted else np.full(len(accuracies), 1 / len(accuracies))
    accuracy = float(np.mean((weights @ unseen).argmax(axis=1) == labels))
    return Layer(forests=forests, regression=regression, weights=weights, accuracy=accuracy), unseen


def _cross_fit_regression(
    trainer: Trainer, rows: Codes, labels: Codes, folds: np.ndarray
) -> tuple[Regression, Floats]:
    """The mean of the folds' regressions, and each row's probabilities from its own fold's."""
    centre = rows.mean(axis=0, dtype=np.float32)
    spread = np.maximum(rows.std(axis=0, dtype=np.float32), 1)
    standard, classes = (rows - centre) / spread, trainer.classes

    def fit(training: np.ndarray) -> Regression:
        weights, biases = np.zeros((classes, rows.shape[1])), np.full(classes, _UNSEEN)
        present = np.unique(labels[training])
        biases[present] = 0
        if len(present) > 1:
            model = LogisticRegression(max_iter=_STEPS).fit(standard[training], labels[training])
            # With two classes there is only the second's logit.
            fitted = present[-len(model.coef_) :]
            weights[fitted] = model.coef_ / spread
            biases[fitted] = model.intercept_ - weights[fitted] @ centre
        return Regression(weights, biases)

    parts = [folds == fold for fold in range(folds.max() + 1)]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        models = trainer.parallel(delayed(fit)(~held) for held in parts)
    unseen = np.empty((len(rows), classes))
    for held, model in zip(parts, models, strict=True):
        unseen[held] = model.probabilities(rows[held])
    return Regression(*(np.mean(part, axis=0) for part in zip(*models, strict=True))), unseen
