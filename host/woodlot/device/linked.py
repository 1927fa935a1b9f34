"""A device at the far end of a link: a board, or the simulated SoC."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.image import Section
from woodlot_hw.format.link import Command, Mode, Status

from ..errors import DeviceError, ModelError
from ..features.ranks import Ranks
from ..features.rows import as_floats
from ..image import Image
from ..image.capacity import shortfalls
from .base import Device, Results
from .batches import READINGS, Answers, infer
from .identity import Identity
from .link import Link, Wire
from .refusals import Refusal
from .transfer import read_image, write_image

if TYPE_CHECKING:
    from .detection import Detections


class LinkedDevice(Device):
    """Speaks the link protocol over ``wire``.

    If asked to predict before anything is loaded, it uses the model that the device already holds.
    """

    def __init__(self, wire: Wire) -> None:
        self.link = Link(wire)
        self._placement = Mode(0)

    def identify(self) -> Identity:
        """What the device has, and what it holds."""
        return Identity.from_reply(self.link.ask(Command.IDENTIFY))

    def verify(self) -> None:
        """Have the device check its flash as it does at boot. Raises if it holds no good model."""
        self.link.ask(Command.VERIFY)

    def read_image(self) -> Image:
        """Fetch the model from the device's flash."""
        identity = self.identify()
        if identity.trouble:
            raise DeviceError(f"the device holds no model: {identity.trouble}")
        return read_image(self.link, identity.model_length)

    def predict(self, X: Any) -> NDArray[Any]:
        """The label, or the value, of each recording or row."""
        return self._predict(self._translate().codes(X), Mode(0))

    def predict_float32(self, X: Any) -> NDArray[Any]:
        """Predict from rows whose values are rounded to float32 and ranked by the device."""
        image = self._translate().image
        if image.header.needs:
            raise Refusal(Status.NO_RANKS)
        ranks, names = Ranks.from_bytes(image.section(Section.RANKS)), image.about.get("features")
        rows = as_floats(X, ranks.conventions, width=ranks.features, names=names, single=True)
        return self._predict(rows, Mode.FLOATS)

    def detect_next(self, width: int, height: int, **options: Any) -> "Detections":
        """Like :meth:`detect`, but on the next frame of the device's pixel stream."""
        from .detection import detect_in_frame, prepare
        from .frames import capture_frame

        window, search = prepare(self._held(), options)
        capture_frame(self.link, width, height)
        return detect_in_frame((width, height), window, search, self._search_frame)

    def interval(self, X: Any) -> float:
        """Cycles an answer with the samples back to back, the firmware's share included."""
        answers = self._answers(self._translate().codes(X), Mode(0))
        return answers.cycles / max(len(answers.labels), 1)

    def close(self) -> None:
        """Let go of the device."""
        self.link.wire.close()

    def _held(self) -> Image:
        if self.image is None:
            self.image = self.read_image()
        return self.image

    def _search(self, frame: NDArray[np.uint8], levels: Any, min_neighbors: int) -> Any:
        from .frames import send_frame

        send_frame(self.link, frame)
        return self._search_frame(levels, min_neighbors)

    def _search_frame(self, levels: Any, min_neighbors: int) -> Any:
        from .frames import search_frame

        return search_frame(self.link, self._held(), levels, min_neighbors)

    def _load(self, image: Image, placement: str, *, overwrite: bool = False) -> None:
        identity = self.identify()
        if not identity.model_room:
            raise Refusal(identity.model_status)
        if reasons := shortfalls(image, identity.engine, identity.model_room):
            raise ModelError("; ".join(reasons))
        if placement == "flash" and not identity.engine.flash:
            raise DeviceError("this device cannot walk trees in flash: use placement='auto'")

        # Whatever becomes of the update, the device will say which model it holds.
        self.image, self._placement = None, Mode(0)
        if not self._holds(image, identity):
            self._install(image, overwrite)
        self.image = image
        self._placement = Mode.FROM_FLASH if placement == "flash" else Mode(0)

    def _holds(self, image: Image, identity: Identity) -> bool:
        if (identity.model_checksum, identity.model_length) != (image.checksum, len(bytes(image))):
            return False
        try:
            self.verify()
        except Refusal:
            return False
        return True

    def _install(self, image: Image, overwrite: bool) -> None:
        write_image(self.link, image, overwrite=overwrite)

    def _infer(self, codes: NDArray[np.uint16], schedule: Schedule, scores: bool) -> Results:
        answers = self._exchange(
            codes, schedule, Mode.READINGS | (Mode.SCORES if scores else Mode(0))
        )
        assert answers.readings is not None and READINGS.names is not None
        effort = {name: answers.readings[name].astype(np.int64) for name in READINGS.names}
        return Results(labels=answers.labels, scores=answers.scores, **effort)

    def _predict(self, samples: NDArray[Any], mode: Mode) -> NDArray[Any]:
        answers, translator = self._answers(samples, mode), self._translate()
        if translator.is_regressor:
            return translator.values(answers.scores)
        return translator.labels[answers.labels]

    def _answers(self, samples: NDArray[Any], mode: Mode) -> Answers:
        """Only what a prediction needs: readings would often outweigh the samples on the wire."""
        if self._translate().is_regressor:
            return self._exchange(samples, Schedule.ALL, mode | Mode.SCORES)
        return self._exchange(samples, Schedule.BEST_FIRST, mode)

    def _exchange(self, samples: NDArray[Any], schedule: Schedule, mode: Mode) -> Answers:
        assert self.image is not None
        return infer(self.link, self.image, samples, schedule, mode | self._placement)
