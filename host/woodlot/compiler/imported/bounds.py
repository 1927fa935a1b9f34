"""How far an image's probabilities or values can lie from those of the model's own library."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import ModelError
from ...features.links import LINKS
from .source import Source

Floats = NDArray[np.float64]

#: The greatest error allowed, as a share of the output's range.
TOLERANCE = 1e-5
#: Roundings allowed for in computing a link, and in computing a base margin from a base score.
_LINK_ROUNDINGS = 8
BASE_ROUNDINGS = 4
#: Predictions that differ by less than this share of their size are one constant. A leaf is a mean,
#: and float64 means of a million equal targets differ by a tenth of this.
_CONSTANT = 1e-10
#: The library's rounding is taken to stay within this many of its standard deviations.
_DEVIATIONS = 4
#: A probability is sensitive to its margin only while that is at most about this large.
_UNDECIDED = 3.0
#: Links to probabilities: the most that one moves if every margin moves by at most one.
_SLOPES = {"sigmoid": 0.25, "softmax": 0.5, "step": 1.0}


class Spread:
    """The extremes of each tree's leaves, as (trees, columns of a leaf) arrays."""

    def __init__(self, source: Source) -> None:
        trees = source.trees
        self.lows: Floats = np.minimum.reduceat(trees.leaves, trees.first_leaves)
        self.highs: Floats = np.maximum.reduceat(trees.leaves, trees.first_leaves)
        self.leaf_counts = np.diff(trees.first_leaves, append=len(trees.leaves))
        margins: Any = (
            np.arange(len(source.base)) if trees.margins is None else trees.margins[:, None]
        )
        #: The margin that each entry adds to.
        self.margins = np.broadcast_to(margins, self.lows.shape)
        self._count = len(source.base)
        #: Per margin, a size that no partial sum passes.
        self.magnitudes = np.abs(source.base) + self.total(np.maximum(-self.lows, self.highs))

    def total(self, entries: Floats) -> Floats:
        """Per margin, the sum of its trees' entries."""
        return np.asarray(np.bincount(self.margins.ravel(), entries.ravel(), self._count), float)


class Accuracy:
    """Bounds the error of a model's predictions for any choice of scales."""

    def __init__(self, source: Source, spread: Spread) -> None:
        self._source, self._spread = source, spread
        self._voters = source.voters or 1
        self._terms = spread.total(np.ones_like(spread.lows))
        self._least = (source.base + spread.total(spread.lows)) / self._voters
        self._most = (source.base + spread.total(spread.highs)) / self._voters
        self._epsilon = float(np.finfo(source.sums_in).eps) / 2
        if source.labels is not None or source.link == "sigmoid":
            self._sizes = self._ranges = np.ones(len(source.base))
            if source.link == "identity":
                self._sizes = np.maximum(1, np.maximum(-self._least, self._most))
                self._ranges = np.maximum(1, self._most - self._least)
        else:
            if source.link == "exp":
                self._most = np.minimum(self._most, np.log(np.finfo(source.sums_in).max) - 1)
            low, high = LINKS[source.link](np.array([self._least, self._most]))
            self._sizes = np.maximum(-low, high)
            # A constant has no range, so it is held to a share of its own size; zero, to that of 1.
            varies = high - low > _CONSTANT * self._sizes
            self._ranges = np.select([varies, self._sizes > 0], [high - low, self._sizes], 1)

    def is_within(self, share: float, shifts: NDArray[np.int64]) -> bool:
        """Whether rounding the leaves costs at most that share of the range."""
        return bool((self._output_error(self._rounding(shifts)) <= share * self._ranges).all())

    def statement(self, shifts: NDArray[np.int64], allow_loose_bound: bool) -> dict[str, Any]:
        """The bounds, for ``about``. Raises if the model cannot be held to ``TOLERANCE``."""
        name, allowed = self._source.name, TOLERANCE * self._ranges
        ours = self._rounding(shifts)
        worst, likely = self._library_rounding()
        theirs = np.minimum(worst, likely)
        if not self.is_within(TOLERANCE, shifts) and (ours > theirs).any():
            reach = (self._spread.highs - self._spread.lows).max()
            raise ModelError(
                f"{name} has leaves from {self._spread.lows.min():.3g} to "
                f"{self._spread.highs.max():.3g}, up to {reach:.3g} apart in one tree: 40-bit sums "
                f"cannot hold its predictions to {TOLERANCE:g} of their range. Leaves this extreme "
                "usually mean that training diverged: regularise it, or lower the learning rate"
            )
        proved = self._total_error(ours + worst)
        if (self._total_error(ours + theirs) > allowed).any():
            if not allow_loose_bound:
                raise ModelError(
                    f"{name} adds its leaves in {self._source.sums_in.__name__}, whose rounding "
                    f"can move its predictions by more than {TOLERANCE:g} of their range. An image "
                    f"would be within {proved.max():.2g} of them: to accept that, pass "
                    "--allow-loose-bound (in Python, allow_loose_bound=True). Or, if the target is "
                    "far from zero, subtract its mean before training"
                )
            allowed = proved
        about = {"error_bound": float(np.minimum(proved, allowed).max())}
        if (proved > allowed).any():
            about["worst_case_error"] = float(proved.max())
        if self._source.link == "exp":
            relative = np.expm1((ours + worst).max()) + _LINK_ROUNDINGS * self._epsilon
            about["relative_error_bound"] = float(relative)
        return about

    def _rounding(self, shifts: NDArray[np.int64]) -> Floats:
        """Per margin: half a step for each tree and for the base."""
        return np.asarray(np.ldexp(self._terms + 1, -shifts - 1) / self._voters)

    def _library_rounding(self) -> tuple[Floats, Floats]:
        """Per margin, what the library's own sums can be off by: at worst, and as they happen.

        At worst every row reaches the extreme leaves and every addition rounds the same way. As it
        happens, partial sums are of the size seen in training and roundings are independent.
        """
        source, spread, trees = self._source, self._spread, self._source.trees
        if source.sums_in is np.float64:
            worst = 4 * (self._terms + 1) * self._epsilon * spread.magnitudes / self._voters
            return worst, worst
        weights = trees.heat[~trees.is_split, None]
        typical = np.sqrt(np.add.reduceat(weights * trees.leaves**2, trees.first_leaves))
        worst, likely = np.empty((2, len(source.base)))
        for margin, base in enumerate(source.base):
            own = spread.margins == margin
            lows, highs = spread.lows[own], spread.highs[own]
            steps = self._half_step(np.maximum(-base - lows.cumsum(), base + highs.cumsum()))
            sums = abs(base) + typical[own].cumsum()
            if source.link in _SLOPES:
                sums = np.minimum(sums, max(abs(base), _UNDECIDED))
            usual = np.minimum(steps, self._half_step(sums))
            fixed = BASE_ROUNDINGS * self._half_step(abs(base)) * (source.link != "identity")
            if source.weights_leaves:
                weighting = 3 * self._half_step(abs(base) + np.maximum(-lows, highs))
                steps, usual = steps + weighting, np.hypot(usual, weighting / 2)
            if source.residues is not None:
                usual = np.fmin(usual, source.residues.alone[own])
                together = source.residues.together[own]
                steps = np.where(np.isnan(together), steps, together)
            worst[margin] = fixed + steps.sum()
            likely[margin] = fixed + _DEVIATIONS * np.sqrt((usual**2).sum() / 3)
        return worst, likely

    def _half_step(self, sizes: Any) -> Any:
        """The most that rounding moves a number of at most that size."""
        return np.ldexp(self._epsilon * (sizes > 0), np.frexp(sizes)[1] - 1)

    def _total_error(self, errors: Floats) -> Floats:
        if self._source.link != "identity":
            last = _LINK_ROUNDINGS * self._epsilon
        elif self._source.labels is not None:
            last = self._epsilon  # The library takes a probability from one.
        else:
            last = float(np.finfo(float).eps) / 2  # Only our own decoding is left.
        return self._output_error(errors) + last * self._sizes

    def _output_error(self, errors: Floats) -> Floats:
        """What errors in the margins can come to after the link."""
        link = self._source.link
        if link in _SLOPES:
            return np.full_like(errors, _SLOPES[link] * errors.max())
        if link == "share_or_zero":
            # A share is off by about its votes' relative error, which is worst for the least vote.
            leaves = self._source.trees.leaves
            least = leaves.min(where=leaves > 0, initial=1)
            return np.full_like(errors, (errors * self._voters / self._terms).max() / least)
        if link == "exp":
            return np.asarray(self._sizes * np.expm1(np.minimum(errors, 1)))
        if link == "signed_square":
            return np.asarray(errors * (2 * np.sqrt(self._sizes) + errors))
        return errors
