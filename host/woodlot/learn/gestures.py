"""The gesture recogniser: a template and a binary forest for each class."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from math import ceil
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from woodlot_hw.format.scaling import MAX_READINGS
from woodlot_hw.progress import progress

from ..errors import DataError
from ..features.alignment import Aligner
from ..features.links import decode
from ..features.recordings import gather
from ..features.scaling import Scaling
from ..features.views import prepare
from .channels import channels_of
from .checks import check_settings, check_size, encode_labels, guide_indices
from .columns import choose_channels, offered_columns
from .forests import Planting
from .growing import Growth
from .guides import fit_aligner
from .rejection import calibration_folds, rejection_bias, with_none
from .trees import Trees, count_votes, join_trees, measure_heat
from .variations import ENOUGH, with_variations

#: With one channel as ``guides``, these settings are the recipe of Zheng and Li's paper.
PAPER_RECIPE: dict[str, Any] = {
    "band": 1.0,
    "warp_penalty": 0.0,
    "relative": False,
    "augment": 0.0,
    "balance": 0.0,
    "boost": 0.0,
    "splitter": "best",
}
_UNLIMITED = 1 << 30
_GATES_PER_TREE = 0.75
#: By splitter: the columns that a node tries, in square roots of their number; and its tolerance.
_CANDIDATES = {"random": 6, "best": 1}
_TOLERANCES = {"random": 0.03, "best": 0.0}


class GestureForest(ClassifierMixin, BaseEstimator):
    """Recognise gestures with the very integers that the hardware computes.

    Each class has a template and a forest. A recording is aligned to the template by dynamic time
    warping, and each tree votes for its class or abstains. The class with most votes wins; in a
    tie, the first of them.

    ``X`` is a 3-D array, or a list of (frames, channels) arrays or DataFrames of any lengths.

    Parameters
    ----------
    n_estimators
        Trees for each class.
    max_depth, max_leaf_nodes
        Limits on each tree, or None.
    n_frames
        Every recording is averaged into this many frames.
    guides
        What alignment compares: up to eight channels, by index or name, or ``"auto"`` for the
        mixes of all channels that tell most.
    band
        How far alignment may move a frame, as a share of the recording. Zero turns it off.
    warp_penalty
        The cost of repeating a frame, against the usual distance of a frame from its template.
    relative
        Whether trees also see values less the recording's mean, changes, and alignment costs.
    augment
        Variations in timing, size and level to train on, per recording. A small class gets more,
        a very large one fewer. Zero turns them off.
    balance
        From 0, where all recordings weigh alike, to 1, where a class weighs as much as the rest.
    boost
        How strongly each tree prefers the recordings that earlier trees got wrong.
    splitter
        ``"random"`` chooses a node's feature by random cuts; ``"best"`` is the classic random
        forest, with bootstrap samples and every cut tried.
    reject
        The share of genuine gestures that may be answered ``none_label``, so that other movements
        are too. True stands for the default share; None turns rejection off.
    none_label
        By default "none", or -1 if the labels are numbers.
    channel_names
        Kept in the image, so that columns can be matched by name. DataFrames bring their own,
        less any clocks, labels and ids.
    n_jobs
        Classes trained at once, through joblib. It never changes the result.
    random_state
        The seed. The same seed and data give the same model.
    verbose
        Whether to show a progress bar on a terminal.

    Attributes
    ----------
    classes_
        The sorted labels.
    answers_
        What ``predict`` may answer: ``classes_``, then ``none_label`` if rejection is on.
    channel_names_, scaling_, aligner_, trees_, biases_
        What goes into the image.
    heat_
        Per node, the share of its tree's walks that reach it, on the training recordings.
    """

    def __init__(
        self,
        n_estimators: int = 50,
        *,
        max_depth: int | None = 10,
        max_leaf_nodes: int | None = None,
        n_frames: int = 19,
        guides: str | int | Sequence[str | int] = "auto",
        band: float = 0.3,
        warp_penalty: float = 0.1,
        relative: bool = True,
        augment: float = 2.0,
        balance: float = 0.5,
        boost: float = 20.0,
        splitter: str = "random",
        reject: float | bool | None = None,
        none_label: Any = None,
        channel_names: Sequence[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.n_frames = n_frames
        self.guides = guides
        self.band = band
        self.warp_penalty = warp_penalty
        self.relative = relative
        self.augment = augment
        self.balance = balance
        self.boost = boost
        self.splitter = splitter
        self.reject = reject
        self.none_label = none_label
        self.channel_names = channel_names
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train on recordings and their labels.

        ``groups`` says who made each recording. With it, rejection is calibrated on unseen people.
        """
        check_settings(self.get_params())
        names = channels_of(X) if self.channel_names is None else list(map(str, self.channel_names))
        recordings = gather(X, len(names) if names else None, names)
        labels, classes = encode_labels(y, len(recordings.starts) - 1)
        outputs = with_none(labels, self.none_label) if self.reject else labels
        check_size(len(outputs), len(labels) * (self.n_estimators + self._gates()))
        readings = recordings.readings.shape[1]
        if readings > MAX_READINGS:
            raise DataError(f"there are {readings:,} channels; the limit is {MAX_READINGS:,}")
        guides = guide_indices(self.guides, readings, names)
        tests = calibration_folds(recordings, classes, groups) if self.reject else []
        rng = np.random.default_rng(check_random_state(self.random_state).randint(_UNLIMITED))

        scaling = Scaling.fit(recordings, int(self.n_frames))
        codes = scaling.apply(recordings)
        kept = choose_channels(codes, classes, guides)
        scaling, codes = scaling.keep(kept), codes.take(kept, axis=2)
        guides = np.searchsorted(kept, guides).tolist()
        steps = len(labels) + sum(len(np.unique(classes[rest])) for rest, _ in tests)
        bar = progress("training", steps) if self.verbose else nullcontext(lambda _: None)
        with bar as advance:
            grow = partial(self._grow, zeros=scaling.zeros, guides=guides, rng=rng, advance=advance)
            aligner, trees = grow(codes, classes)
            unseen = [
                count_votes(*grow(codes[rest], classes[rest]), codes[fold], len(labels))
                for rest, fold in tests
            ]
        self.biases_ = np.zeros(len(outputs), np.int64)
        if self.reject:
            self.biases_[-1] = rejection_bias(np.concatenate(unseen), self.reject)
        self.heat_ = measure_heat(aligner, trees, codes, classes)
        self.scaling_, self.aligner_, self.trees_ = scaling, aligner, trees
        self.classes_, self.answers_ = labels, outputs
        self.channel_names_, self.n_features_in_ = names, readings
        return self

    def votes(self, X: Any) -> NDArray[np.int64]:
        """The (recordings, answers) scores, exactly as the hardware sums them."""
        check_is_fitted(self)
        codes = self.scaling_.encode(X, self.channel_names_)
        return count_votes(self.aligner_, self.trees_, codes, len(self.answers_)) + self.biases_

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each recording."""
        winners = self.votes(X).argmax(axis=1)
        return self.answers_[winners]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's share of the votes, or equal shares if no tree voted.

        "None" is no class, and has no column: scikit-learn's scorers need one for each label.
        """
        return decode({"link": "share"}, self.votes(X)[:, : len(self.classes_)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags

    def _gates(self) -> int:
        return ceil(_GATES_PER_TREE * self.n_estimators) if self.reject else 0

    def _grow(
        self,
        codes: NDArray[np.uint16],
        classes: NDArray[np.intp],
        *,
        zeros: NDArray[np.uint16],
        guides: list[int],
        rng: np.random.Generator,
        advance: Callable[[float], None],
    ) -> tuple[Aligner, Trees]:
        """The aligner and the forests of the classes that are present, numbered from zero."""
        present, classes = np.unique(classes, return_inverse=True)
        _, frames, channels = codes.shape
        band = min(ceil(self.band * frames), frames - 1)
        aligner = fit_aligner(
            codes,
            classes,
            zeros,
            channels=guides,
            band=band,
            warp_penalty=self.warp_penalty,
            rng=rng,
        )
        real, is_scarce = len(codes), np.bincount(classes) < ENOUGH
        codes, classes = with_variations(codes, classes, zeros, self.augment, rng)
        columns = offered_columns(frames, channels, len(aligner.templates), self.relative)
        planting = Planting(
            columns=columns,
            trees=self.n_estimators,
            gates=self._gates(),
            # Variations widen a gate, so only a class that is short of recordings uses them.
            gate_rows=(np.arange(len(codes)) < real) | is_scarce[classes],
            growth=Growth(
                max_depth=int(self.max_depth or _UNLIMITED),
                max_leaves=int(self.max_leaf_nodes or _UNLIMITED),
                candidates=int(_CANDIDATES[self.splitter] * len(columns) ** 0.5),
                exhaustive=self.splitter == "best",
                tolerance=_TOLERANCES[self.splitter],
            ),
            balance=self.balance,
            boost=self.boost,
        )
        aligned, forests = prepare(codes, aligner), []
        jobs = (
            delayed(planting.grow_forest)(aligned, classes == k, k, seed)
            for k, seed in enumerate(rng.spawn(len(present)))
        )
        for forest in Parallel(self.n_jobs, prefer="threads", return_as="generator")(jobs):
            forests.append(forest)
            advance(1)
        return aligner, join_trees(forests)
