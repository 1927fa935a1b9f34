"""What every device offers, written once over the two things in which they differ."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.forest.ports import Schedule

from ..errors import DeviceError
from ..image import Image
from ..image.cascades import is_cascade
from ..keywords import checks_keywords
from .translator import Translator

if TYPE_CHECKING:
    from ..features.haar.pyramid import Level
    from .detection import Detections, Searched

SCHEDULES = {"best-first": Schedule.BEST_FIRST, "rounds": Schedule.ROUNDS, "all": Schedule.ALL}
PLACEMENTS = ("auto", "flash")


@dataclass(frozen=True, eq=False, kw_only=True)
class Effort:
    """What each sample took. The golden model has no clock, so its cycles are NaN."""

    #: From the last input value entering the engine to the answer, at 100 MHz on the Nexys4.
    cycles: NDArray[Any]
    #: From the first input value to the answer.
    total_cycles: NDArray[Any]
    #: From the first node read to the last vote.
    walk_cycles: NDArray[Any]
    #: Trees started.
    trees: NDArray[np.int64]
    #: Decision nodes visited.
    visits: NDArray[np.int64]
    flash_bytes: NDArray[np.int64]


@dataclass(frozen=True, eq=False, kw_only=True)
class Results(Effort):
    """The engine's own answers."""

    #: Per sample, the output with the highest score.
    labels: NDArray[np.int64]
    #: (samples, outputs), if asked for.
    scores: NDArray[np.int64] | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Report(Effort):
    """Predictions, and what each took."""

    #: The user's own labels, or values.
    predictions: NDArray[Any]


class Device(ABC):
    """Runs an image. Use it in a ``with`` block, or call :meth:`close`."""

    #: The model that the device holds.
    image: Image | None = None
    _translator: Translator | None = None

    @checks_keywords
    def load(
        self,
        image: Image | str | os.PathLike[str],
        placement: str = "auto",
        *,
        overwrite: bool = False,
    ) -> None:
        """Replace the device's model with an image, or the image in a file.

        ``placement="auto"`` keeps as many nodes on chip as fit; ``"flash"`` keeps none.
        ``overwrite`` lets a board take a model that is too large to be written beside its old one.
        """
        if placement not in PLACEMENTS:
            raise DeviceError(f"placement must be one of {PLACEMENTS}, not {placement!r}")
        if isinstance(image, str | os.PathLike):
            image = Image.load(image)
        if not isinstance(image, Image):
            raise DeviceError(
                f"load takes an Image, not {type(image).__name__}: call woodlot.compile first"
            )
        if placement == "flash" and is_cascade(image):
            raise DeviceError("a cascade keeps its features on chip: use placement='auto'")
        self._load(image, placement, overwrite=overwrite)

    def predict(self, X: Any) -> NDArray[Any]:
        """The label, or the value, of each recording or row."""
        return self.run(X).predictions

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each class, in the order of ``image.about["labels"]``."""
        translator = self._translate()
        if translator.is_regressor:
            raise DeviceError("the model is a regressor, which has no probabilities: use predict")
        return translator.values(self._scores(translator.codes(X)))

    @checks_keywords
    def run(self, X: Any, schedule: str = "best-first") -> Report:
        """Predict, and report what each sample took.

        The schedule (``"best-first"``, ``"rounds"`` or ``"all"``) changes the work, never the
        answer. A regressor needs every tree, whatever the schedule.
        """
        if schedule not in SCHEDULES:
            raise DeviceError(f"schedule must be one of {tuple(SCHEDULES)}, not {schedule!r}")
        translator = self._translate()
        if translator.is_regressor:
            results = self._infer(translator.codes(X), Schedule.ALL, True)
            predictions = translator.values(results.scores)
        else:
            results = self._infer(translator.codes(X), SCHEDULES[schedule], False)
            predictions = translator.labels[results.labels]
        effort = {name: getattr(results, name) for name in Effort.__dataclass_fields__}
        return Report(predictions=predictions, **effort)

    def detect(self, photo: Any, **options: Any) -> "Detections":
        """Search a photograph (a file, a PIL image, or a grey or RGB array) with a cascade.

        The options are OpenCV's: ``scale_factor=1.1``, ``min_neighbors=3``, and ``min_size`` and
        ``max_size``, each a width and a height.
        """
        from .detection import detect  # Only cascades need Pillow.

        return detect(photo, self._held(), options, self._search)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _held(self) -> Image:
        """The model to run. A board may hold one that this host never loaded."""
        if self.image is None:
            raise DeviceError("the device holds no model: load an image first")
        return self.image

    def _search(
        self, frame: NDArray[np.uint8], levels: "Sequence[Level]", min_neighbors: int
    ) -> "Searched":
        """Search these levels of a frame with the device's cascade."""
        raise DeviceError("this kind of device cannot search photographs")

    def _translate(self) -> Translator:
        image = self._held()
        if self._translator is None or self._translator.image is not image:
            self._translator = Translator(image)
        return self._translator

    def _scores(self, codes: NDArray[np.uint16]) -> Any:
        """The scores of the full vote."""
        return self._infer(codes, Schedule.ALL, True).scores

    @abstractmethod
    def close(self) -> None:
        """Let go of whatever the device holds open."""

    @abstractmethod
    def _load(self, image: Image, placement: str, *, overwrite: bool) -> None:
        """Take the image, and set ``self.image``."""

    @abstractmethod
    def _infer(self, codes: NDArray[np.uint16], schedule: Schedule, scores: bool) -> Results:
        """Run the engine on (samples, inputs) codes."""
