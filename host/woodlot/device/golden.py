"""The golden model as a device."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.nodes import WORD_BYTES

from ..image import Image
from ..image.cascades import is_cascade
from .base import Device, Results
from .interpreter import Interpreter, leaders
from .methods import twin_of

#: Rows whose scores stay in the processor's cache until their labels are picked.
_BATCH = 4096


class GoldenDevice(Device):
    """Interprets an image on the host, one tree at a time. It takes models of any size."""

    def predict(self, X: Any) -> NDArray[Any]:
        """The label, or the value, of each recording or row."""
        translator = self._translate()
        if translator.image.outline.aligned:
            return super().predict(X)
        # On a processor, plain trees are quicker to walk than to skip.
        codes = translator.codes(X)
        if translator.is_regressor:
            return translator.values(self._scores(codes))
        batches = np.split(codes, range(_BATCH, len(codes), _BATCH))
        winners = [leaders(self._scores(batch)) for batch in batches]
        return translator.labels[np.concatenate(winners)]

    def close(self) -> None:
        """There is nothing to let go of."""

    def _load(self, image: Image, placement: str, *, overwrite: bool) -> None:
        if is_cascade(image):
            from .golden_detector import GoldenDetector

            self._detector, self.image = GoldenDetector(image), image
            return
        resident = image.directory_words if placement == "flash" else EngineConfig().lane_words
        self._interpreter = (twin_of if image.has_method else Interpreter)(image, resident)
        self.image = image

    def _search(self, frame: NDArray[np.uint8], levels: Any, min_neighbors: int) -> Any:
        return self._detector.search(frame, levels, min_neighbors)

    def _scores(self, codes: NDArray[np.uint16]) -> Any:
        return self._interpreter.scores(codes)

    def _infer(self, codes: NDArray[np.uint16], schedule: Schedule, scores: bool) -> Results:
        outcome = self._interpreter.run(codes, schedule)
        no_clock = np.full(len(codes), np.nan)
        return Results(
            labels=outcome.scores.argmax(axis=1),
            scores=outcome.scores if scores else None,
            cycles=no_clock,
            total_cycles=no_clock,
            walk_cycles=no_clock,
            trees=outcome.trees,
            visits=outcome.visits,
            flash_bytes=outcome.flash_words * WORD_BYTES,
        )
