"""The gesture recogniser: a template and a binary forest for each class."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from woodlot_hw.format.gestures import GestureColumn, Summary, View
from woodlot_hw.format.records import join

from ..features.recordings import gather
from ..features.scaling import Scaling
from ..features.views import column_values, prepare
from .growing import grow_tree
from .guides import fit_aligner
from .trees import join_trees, walk


class GestureForest(ClassifierMixin, BaseEstimator):
    """Recognise gestures with the arithmetic of the hardware."""

    def __init__(
        self,
        n_estimators: int = 50,
        *,
        max_depth: int = 10,
        n_frames: int = 19,
        channel_names: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.n_frames = n_frames
        self.channel_names = channel_names
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Train on recordings and their labels."""
        rng = np.random.default_rng(self.random_state)
        recordings = gather(X)
        self.channel_names_ = None if self.channel_names is None else list(self.channel_names)
        self.classes_, classes = np.unique(y, return_inverse=True)
        self.scaling_ = Scaling.fit(recordings, self.n_frames)
        codes = self.scaling_.apply(recordings)
        self.aligner_ = fit_aligner(
            codes, classes, self.scaling_.zeros, channels=None, band=4, warp_penalty=0.2, rng=rng
        )
        aligned = prepare(codes, self.aligner_)
        count, outputs = codes.shape[2], len(self.classes_)
        view, frame, channel = np.indices((3, self.n_frames, count)).reshape(3, -1)
        statistic, summed = np.indices((len(Summary), count)).reshape(2, -1)
        costs = count + np.arange(outputs)
        columns = np.concatenate(
            [
                join(GestureColumn, view=view, frame=frame, channel=channel),
                join(GestureColumn, view=View.SUMMARY, frame=statistic, channel=summed),
                join(GestureColumn, view=View.SUMMARY, frame=Summary.MEAN, channel=costs),
            ]
        ).astype(np.uint16)
        parts = []
        for k in range(outputs):
            values = column_values(aligned, k, columns)
            for _ in range(self.n_estimators):
                members = np.flatnonzero(classes == k).astype(np.uint32)
                others = np.flatnonzero(classes != k).astype(np.uint32)
                parts.append(
                    grow_tree(
                        values,
                        columns,
                        members,
                        others,
                        group=k,
                        weight=2.0,
                        max_depth=self.max_depth,
                        candidates=2 * int(len(columns) ** 0.5),
                        exact=0,
                        pool=np.arange(len(columns)),
                        alpha=0.0,
                        rng=rng,
                    )
                )
        self.trees_ = join_trees(parts)
        self.biases_ = np.zeros(outputs, np.int64)
        self.heat_ = walk(self.trees_, aligned, outputs)[1] / len(codes)
        return self

    def votes(self, X: Any) -> NDArray[np.int64]:
        """The (recordings, classes) scores, exactly as the hardware sums them."""
        aligned = prepare(self.scaling_.encode(X, self.channel_names_), self.aligner_)
        return walk(self.trees_, aligned, len(self.classes_))[0] + self.biases_

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with most votes; in a tie, the first of them."""
        return self.classes_[self.votes(X).argmax(axis=1)]
