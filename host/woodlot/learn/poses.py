"""``PoseSVM``."""

import warnings
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, _fit_context
from sklearn.svm import SVC
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from woodlot_hw.format.methods import LIMB_RADIUS
from woodlot_hw.progress import progress

from ..errors import DataError
from ..features.limbs import check_joint_order, directions, fault_in_angles, flattened
from .checks import encode_labels
from .geodesic import Floats, least_eigenvalue, squared_distances

#: Their Gram matrix takes 800 MB.
MAX_POSES = 10_000
#: Poses whose kernel rows are held at once while predicting.
_BATCH = 256
_POSITIVE = Interval(Real, 0, None, closed="neither")


class PoseSVM(ClassifierMixin, BaseEstimator):
    """Lin and others' chain of SVMs over a Gaussian kernel of the angles between limbs.

    A pose is x, y, z of 20 or 25 joints (Kinect) or of 33 (MediaPipe), with y vertical. A row of
    at most 18 values is taken as limbs already: latitude and longitude of each, in radians.
    scikit-learn requires that any small table can be fitted, so one that cannot be such angles
    gets a warning here, and is refused when the model is compiled.

    A joint that is NaN or (0, 0, 0) is missing. Its limbs take their class's mean direction in
    training; in prediction they are left out, and the others count for correspondingly more.

    Parameters
    ----------
    C
        The price of a pose on the wrong side of its margin.
    sigma
        The kernel's width, in radians. ``"scale"`` puts the kernel at 1/e^2 for the mean squared
        distance between training poses.
    indefinite
        The kernel is not always positive definite. ``"shift"`` then lifts the training matrix's
        diagonal until it is, so that each SVM has one optimum; ``"keep"`` takes a local one.

    Attributes
    ----------
    order_
        The chain, as places in ``classes_``. Each SVM parts one class from all that follow it.
        The class whose centre is farthest from any other's, for their radii, goes first.
    support_vectors_, dual_coef_, intercept_
        (vectors, 9, 3) directions, and the SVMs' (classes - 1, vectors) coefficients and biases.
    sigma_, least_eigenvalue_
        The width in use, and the least eigenvalue of the Gram matrix before any shift.
    angle_fault_
        Why the training rows cannot have been angles, or None.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "C": [_POSITIVE],
        "sigma": [_POSITIVE, StrOptions({"scale"})],
        "indefinite": [StrOptions({"shift", "keep"})],
    }

    def __init__(
        self, *, C: float = 10.0, sigma: float | str = "scale", indefinite: str = "shift"
    ) -> None:
        self.C = C
        self.sigma = sigma
        self.indefinite = indefinite

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @_fit_context(prefer_skip_nested_validation=True)
    def fit(self, X: Any, y: Any) -> Self:
        """Learn from (poses, joints, 3) or (poses, values) positions."""
        # A fit that fails must not leave the earlier machines with the new labels.
        self.__dict__.pop("dual_coef_", None)
        form = {"dtype": np.float64, "ensure_all_finite": "allow-nan", "ensure_min_samples": 2}
        X, y = validate_data(self, flattened(X), y, **form)
        check_classification_targets(y)
        check_joint_order(list(getattr(self, "feature_names_in_", [])))
        if len(X) > MAX_POSES:
            raise DataError(
                f"there are {len(X):,} poses, and the limit is {MAX_POSES:,}: take every"
                f" {-(-len(X) // MAX_POSES)} frames"
            )
        self.classes_, labels = encode_labels(y, len(y))
        # Support vectors are stored as codes. Learning from those leaves nothing to round later.
        limbs = np.rint(_filled(directions(X), labels) * LIMB_RADIUS) / LIMB_RADIUS
        self.angle_fault_ = fault_in_angles(X)
        if self.angle_fault_:
            warnings.warn(f"these are not poses: {self.angle_fault_}", stacklevel=3)
        with progress("Training the SVMs"):
            gram = squared_distances(limbs, limbs)
            scale = np.sqrt(gram.mean() / 4) or 1
            self.sigma_ = float(scale if self.sigma == "scale" else self.sigma)
            self._to_kernel(gram)
            self.least_eigenvalue_ = least_eigenvalue(gram)
            self.order_ = _chain_order(gram, labels)
            if self.indefinite == "shift":
                gram[np.diag_indices_from(gram)] -= min(self.least_eigenvalue_, 0)
            self._fit_chain(gram, np.argsort(self.order_)[labels], limbs)
        return self

    def chain_values(self, X: Any) -> Floats:
        """(poses, classes - 1): each SVM's decision value. The first above zero names the class."""
        check_is_fitted(self, "dual_coef_")
        form = {"dtype": np.float64, "ensure_all_finite": "allow-nan", "reset": False}
        X = validate_data(self, flattened(X), **form)
        limbs = directions(X)
        if not self.angle_fault_ and (fault := fault_in_angles(X)):
            raise DataError(fault)
        values = [
            self._to_kernel(squared_distances(part, self.support_vectors_)) @ self.dual_coef_.T
            for part in np.split(limbs, range(_BATCH, len(limbs), _BATCH))
        ]
        return np.concatenate(values) + self.intercept_

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each pose."""
        claims = np.pad(self.chain_values(X) > 0, ((0, 0), (0, 1)), constant_values=True)
        return self.classes_[self.order_[claims.argmax(axis=1)]]

    def _to_kernel(self, distances: Floats) -> Floats:
        distances *= -0.5 / self.sigma_**2
        return np.exp(distances, out=distances)

    def _fit_chain(self, gram: Floats, places: NDArray[np.intp], limbs: Floats) -> None:
        coefficients = np.zeros((len(self.classes_) - 1, len(gram)))
        self.intercept_ = np.zeros(len(coefficients))
        for place, own in enumerate(coefficients):
            left = np.flatnonzero(places >= place)
            machine = SVC(C=self.C, kernel="precomputed")
            machine.fit(gram[np.ix_(left, left)], places[left] == place)
            own[left[machine.support_]] = machine.dual_coef_[0]
            self.intercept_[place] = machine.intercept_[0]
        used = coefficients.any(axis=0)
        self.support_vectors_, self.dual_coef_ = limbs[used], coefficients[:, used]


def _filled(limbs: Floats, labels: NDArray[np.intp]) -> Floats:
    """Unknown limbs as the mean direction in their class, or else in all poses."""
    overall = np.nansum(limbs, axis=0)
    overall[~overall.any(axis=1)] = 1
    for label in np.unique(labels[np.isnan(limbs).any(axis=(1, 2))]):
        own = limbs[labels == label]
        mean = np.nansum(own, axis=0)
        mean = np.where(mean.any(axis=1, keepdims=True), mean, overall)
        mean /= np.linalg.norm(mean, axis=1, keepdims=True)
        limbs[labels == label] = np.where(np.isnan(own), mean, own)
    return limbs


def _chain_order(gram: Floats, labels: NDArray[np.intp]) -> NDArray[np.intp]:
    """The classes, each the best separated of those that are left.

    Separation is the distance between two centres in the kernel's space, over the sum of the two
    radii (the RMS distance from the centre), for the class's nearest neighbour.
    """
    members = np.equal.outer(np.arange(labels.max() + 1), labels) / np.bincount(labels)[:, None]
    likeness = members @ gram @ members.T
    own = np.diag(likeness)
    radii = np.sqrt(np.maximum(1 - own, np.finfo(float).eps))
    apart = np.sqrt(np.maximum(own[:, None] + own - 2 * likeness, 0)) / np.add.outer(radii, radii)
    np.fill_diagonal(apart, np.inf)
    # Symmetric to the last bit, so that rounding never decides between two mutual neighbours.
    apart = np.minimum(apart, apart.T)
    order, left = [], list(range(len(own)))
    while left:
        order.append(left.pop(apart[np.ix_(left, left)].min(axis=1).argmax()))
    return np.array(order)
