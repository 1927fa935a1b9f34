"""A layer's logistic regression: fitted in floating point, and kept in a device's integers."""

import warnings
from typing import NamedTuple

import numpy as np
from joblib import delayed
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from woodlot_hw.format.methods import EXPONENT_BITS, TOP_CODE

from ...features.powers import powers, softmax_shares
from .forests import Codes, Floats, Numbers, Trainer

#: The regression is there for variety, and further steps would cost more than the forests do.
_STEPS = 20
#: The logit of a class that a fold has never seen.
_UNSEEN = -20.0
_TOP_WEIGHT, _TOP_SUM = (1 << 15) - 1, 1 << 30


class Regression(NamedTuple):
    """The exponents of two are ``codes @ weights.T + biases >> shift``."""

    weights: Numbers
    biases: Numbers
    shift: int

    def shares(self, rows: Codes) -> Numbers:
        """The softmax, exactly as a device has it."""
        # These sums are exact in floating point too, where BLAS makes them faster.
        sums = (rows @ self.weights.T.astype(np.float64)).astype(np.int64) + self.biases
        return softmax_shares(powers(), sums, self.shift)


def cross_fit_regression(
    trainer: Trainer, rows: Codes, labels: Codes, folds: np.ndarray
) -> tuple[Regression, Floats]:
    """The mean of the folds' regressions, and each row's probabilities from its own fold's."""
    centre = rows.mean(axis=0, dtype=np.float32)
    spread = np.maximum(rows.std(axis=0, dtype=np.float32), 1)
    standard, classes = (rows - centre) / spread, trainer.classes

    def fit(training: np.ndarray) -> tuple[Floats, Floats]:
        weights, biases = np.zeros((classes, rows.shape[1])), np.full(classes, _UNSEEN)
        present = np.unique(labels[training])
        biases[present] = 0
        if len(present) > 1:
            model = LogisticRegression(max_iter=_STEPS).fit(standard[training], labels[training])
            # With two classes there is only the second's logit.
            fitted = present[-len(model.coef_) :]
            weights[fitted] = model.coef_ / spread
            biases[fitted] = model.intercept_ - weights[fitted] @ centre
        return weights, biases

    parts = [folds == fold for fold in range(folds.max() + 1)]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        models = trainer.parallel(delayed(fit)(~held) for held in parts)
    unseen = np.empty((len(rows), classes))
    for held, (weights, biases) in zip(parts, models, strict=True):
        unseen[held] = softmax(rows[held] @ weights.T + biases, axis=1)
    return _rounded(*(np.mean(part, axis=0) for part in zip(*models, strict=True))), unseen


def _rounded(weights: Floats, biases: Floats) -> Regression:
    """As finely as it can be held. One that is too steep to hold at all is made gentler."""
    weights, biases = (part * np.log2(np.e) * (1 << EXPONENT_BITS) for part in (weights, biases))
    reach = np.abs(biases) + np.abs(weights).sum(axis=1) * TOP_CODE
    room = min(_TOP_WEIGHT / max(np.abs(weights).max(), 1), _TOP_SUM / max(reach.max(), 1))
    shift = max(int(np.log2(room)), 0)
    weights, biases = (np.rint(part * min(2**shift, room)) for part in (weights, biases))
    return Regression(weights.astype(np.int64), biases.astype(np.int64), shift)
