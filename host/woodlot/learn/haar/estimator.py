"""The cascade that users train."""

import os
import sys
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from woodlot_hw.progress import progress

from ...data.cascade_xml import read_cascade, to_xml
from ...errors import DataError, ModelError
from ...features.haar.cascade import Cascade, Quantised, quantise
from ...files import write_whole
from .boosting import Boosted, Booster, Targets
from .checkpoint import Checkpoint
from .examples import Backgrounds, gather_backgrounds, to_patches, with_jitter
from .mining import mine, survivors
from .patches import Patches
from .settings import candidates, check_settings, stage_settings, window_misfit

#: A stage keeps a byte for each feature and patch.
_MOST_BYTES = 1 << 32
#: Fewer negatives than this would only be learnt by heart.
_LEAST_NEGATIVES = 20
_REMEDY = "raise max_trees, or lower min_hit_rate"


class HaarCascade(BaseEstimator):
    """A cascade of boosted Haar features, which woodlot and OpenCV both run.

    Parameters
    ----------
    n_stages
        The most stages. There are fewer if the backgrounds run out of false alarms, if their
        share falls to ``final_false_alarm``, or if a stage can reject none of them.
    min_hit_rate, max_false_alarm
        Each stage keeps this share of its positives, and grows until it passes at most that share
        of its negatives or has ``max_trees``.
    boost
        ``"gentle"`` or ``"discrete"`` AdaBoost, over trees of ``max_depth``.
    window
        A width and a height. By default it has the positives' proportions, at most about 576
        pixels, and a size that the detector takes.
    kinds
        The names of the kinds of feature, from ``woodlot.features.haar.shapes.KINDS``; all 14 if
        None. Each stage draws ``n_features`` of them afresh.
    n_negatives
        Per stage.
    n_jittered
        Copies of each positive, slightly moved, scaled and turned, that count as positives too.
    checkpoint
        An XML file that is rewritten after every stage, and from which ``fit`` resumes.
    verbose
        Describe each stage on standard error.

    Attributes
    ----------
    cascade_
        The stages.
    false_alarm_
        The share of the backgrounds' windows that pass them all.
    """

    def __init__(
        self,
        *,
        n_stages: int = 20,
        min_hit_rate: float = 0.995,
        max_false_alarm: float = 0.5,
        final_false_alarm: float = 0.0,
        max_trees: int = 100,
        max_depth: int = 1,
        boost: str = "gentle",
        window: tuple[int, int] | None = None,
        kinds: tuple[str, ...] | None = None,
        n_features: int = 32768,
        n_negatives: int = 3000,
        n_jittered: int = 1,
        checkpoint: str | os.PathLike[str] | None = None,
        random_state: int = 0,
        n_jobs: int = -1,
        verbose: bool = False,
    ) -> None:
        self.n_stages, self.max_trees, self.max_depth = n_stages, max_trees, max_depth
        self.min_hit_rate, self.max_false_alarm = min_hit_rate, max_false_alarm
        self.final_false_alarm, self.boost, self.window = final_false_alarm, boost, window
        self.kinds, self.n_features, self.n_negatives = kinds, n_features, n_negatives
        self.n_jittered, self.checkpoint, self.random_state = n_jittered, checkpoint, random_state
        self.n_jobs, self.verbose = n_jobs, verbose

    @classmethod
    def load_xml(cls, path: str | os.PathLike[str]) -> Self:
        """The cascade in one of OpenCV's files."""
        cascade = read_cascade(path)
        model = cls(n_stages=len(cascade.stages), window=(cascade.width, cascade.height))
        model.cascade_ = cascade
        return model

    def save_xml(self, path: str | os.PathLike[str]) -> None:
        """Write a file for ``cv2.CascadeClassifier``."""
        write_whole(path, to_xml(self.fitted_cascade(), "Written by woodlot."))

    def fitted_cascade(self) -> Cascade:
        """``cascade_``, or a ``ModelError`` if there is none yet."""
        if not hasattr(self, "cascade_"):
            raise ModelError("this HaarCascade is not fitted yet: call fit first")
        return self.cascade_

    def predict(self, X: Any) -> NDArray[np.bool_]:
        """Whether each patch, scaled to the window, passes every stage."""
        cascade = self.fitted_cascade()
        return survivors(quantise(cascade), to_patches(X, (cascade.width, cascade.height)))

    def fit(self, positives: Any, backgrounds: Any) -> Self:
        """Train on patches that each show the object, and on photographs that do not.

        Either may be a folder, a file that lists photographs, or a sequence of paths or uint8
        arrays; the positives may also be a .vec file. Backgrounds of just the window's size make
        up half of each stage's negatives, for as long as they pass.
        """
        check_settings(settings := self.get_params())
        objects = to_patches(positives, self.window)
        objects = with_jitter(objects, self.n_jittered, self.random_state)
        height, width = objects.shape[1:]
        shapes = candidates(self.kinds, width, height)
        if misfit := window_misfit(shapes, height):
            self._say(f"note: {misfit}")
        scenery = gather_backgrounds(backgrounds, width, height)
        cascade, checkpoint = Cascade(width, height, ()), None
        if self.checkpoint:
            training = objects, scenery.digest, shapes, stage_settings(settings)
            checkpoint = Checkpoint(self.checkpoint, training)
            if saved := checkpoint.load(self.n_stages):
                cascade = saved
                self._say(f"resuming after stage {len(saved.stages)} from {self.checkpoint}")

        with ThreadPoolExecutor(effective_n_jobs(self.n_jobs)) as threads:
            while len(cascade.stages) < self.n_stages:
                number, so_far = len(cascade.stages) + 1, quantise(cascade)
                # A generator for each stage makes a resumed training end as an unbroken one does.
                random = np.random.default_rng([self.random_state, number])
                with progress(f"Stage {number} of {self.n_stages}", 1) as advance:
                    negatives = self._negatives(so_far, scenery, random, threads)
                    if not len(negatives):
                        break
                    drawn = random.permutation(shapes)[: self.n_features]
                    kept = objects[survivors(so_far, objects)]
                    boosted = self._booster(kept, negatives, drawn, threads).boost(advance)
                if boosted.false_alarm == 1:
                    useless = f"stage {number} rejects none of its negatives: {_REMEDY}"
                    if not cascade.stages:
                        raise ModelError(useless)
                    self._say(f"stopping: {useless}")
                    break
                cascade = Cascade(width, height, (*cascade.stages, boosted.stage))
                if checkpoint:
                    checkpoint.save(cascade)
                self._describe(number, boosted, len(kept), len(negatives))
            self.false_alarm_ = self._false_alarm(quantise(cascade), scenery, threads)
        self.cascade_ = cascade
        return self

    def _false_alarm(
        self, cascade: Quantised, backgrounds: Backgrounds, threads: Executor
    ) -> float:
        random = np.random.default_rng(self.random_state)
        mined = mine(cascade, backgrounds.photos, _LEAST_NEGATIVES, random, threads)
        passes = survivors(cascade, backgrounds.patches)
        return float((mined.hits + passes.sum()) / (mined.windows + len(passes)))

    def _negatives(
        self,
        so_far: Quantised,
        backgrounds: Backgrounds,
        random: np.random.Generator,
        threads: Executor,
    ) -> NDArray[np.uint8]:
        """The next stage's negatives, or none if there is to be no next stage."""
        given = random.permutation(backgrounds.patches[survivors(so_far, backgrounds.patches)])
        mined = mine(so_far, backgrounds.photos, self.n_negatives, random, threads)
        given = given[: max(self.n_negatives // 2, self.n_negatives - len(mined.patches))]
        negatives = np.concatenate([given, mined.patches])[: self.n_negatives]
        is_first = not len(so_far.ends)
        if len(negatives) < min(_LEAST_NEGATIVES, self.n_negatives):
            if is_first:
                raise DataError("the backgrounds are too few, too flat or smaller than the window")
            self._say("stopping: the backgrounds hold too few false alarms for another stage")
            return negatives[:0]
        if not is_first and 0 < mined.hits <= self.final_false_alarm * mined.windows:
            self._say(
                f"stopping: {mined.hits / mined.windows:.2g} of the backgrounds' windows pass"
            )
            return negatives[:0]
        return negatives

    def _booster(
        self,
        objects: NDArray[np.uint8],
        negatives: NDArray[np.uint8],
        shapes: NDArray[np.int64],
        threads: Executor,
    ) -> Booster:
        if not len(objects):
            raise DataError("there are no positives, or all are too flat for a detector to try")
        labels = np.arange(len(objects) + len(negatives)) < len(objects)
        if len(labels) * len(shapes) > _MOST_BYTES:
            most = _MOST_BYTES // len(labels)
            raise ModelError(f"with {len(labels):,} patches, n_features must be at most {most:,}")
        rates = self.min_hit_rate, self.max_false_alarm
        targets = Targets(*rates, self.max_trees, self.max_depth, self.boost == "discrete")
        patches = Patches(np.concatenate([objects, negatives]))
        return Booster(patches, labels, shapes, targets, threads)

    def _describe(self, number: int, boosted: Boosted, objects: int, negatives: int) -> None:
        self._say(
            f"stage {number}: {len(boosted.stage.trees)} trees pass {boosted.hit_rate:.2%} of"
            f" {objects:,} positives and {boosted.false_alarm:.1%} of {negatives:,} negatives"
        )
        if boosted.false_alarm > self.max_false_alarm:
            self._say(f"note: that is above the target of {self.max_false_alarm:.1%}: {_REMEDY}")

    def _say(self, line: str) -> None:
        if self.verbose:
            print(line, file=sys.stderr)
