"""Between the user's terms and the engine's: inputs to codes, and scores to predictions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.image import Section

from ..errors import ImageError, ModelError
from ..features.images import flat_images
from ..features.links import LINKS, decode
from ..image import Image
from ..image.cascades import is_cascade
from ..image.rejection import none_output


def _input_stage(image: Image) -> tuple[Any, int]:
    """What makes codes, and the number of channels or features that it takes."""
    # Each of these loads Numba, which those who only look at a device or an image can do without.
    if image.outline.aligned:
        from ..features.scaling import Scaling

        scaling = Scaling.from_bytes(image.section(Section.SCALING))
        return scaling, scaling.readings
    if "pose_values" in image.about:
        from ..features.limbs import Limbs

        return Limbs(image.about["pose_values"]), image.about["pose_values"]
    from ..features.ranks import Ranks

    ranks = Ranks.from_bytes(image.section(Section.RANKS))
    return ranks, ranks.features


class Translator:
    """Translates for one image."""

    def __init__(self, image: Image) -> None:
        if is_cascade(image):
            raise ModelError("the model is a cascade, which searches photographs: use detect")
        self.image = image
        self.is_regressor = image.about["kind"] == "regressor"
        self._encoder, width = _input_stage(image)
        if (names := image.about.get("features")) is not None and len(names) != width:
            raise ImageError(f"the image is malformed: it names {len(names)} of {width} features")
        if image.about.get("link") not in LINKS:
            raise ImageError("the image needs a link that this woodlot does not know: upgrade it")
        #: Per output, the user's label.
        self.labels = np.array(image.about.get("labels") or [], image.about.get("label_type"))

    def codes(self, X: Any) -> NDArray[np.uint16]:
        """The engine's inputs for recordings or rows: (samples, inputs)."""
        if self.image.about.get("source") == "DeepForestClassifier":
            X = flat_images(X)
        codes = self._encoder.encode(X, names=self.image.about.get("features"))
        inputs = self.image.header.inputs
        if codes.size != len(codes) * inputs:
            raise ImageError("the image is malformed: its input stage does not match its trees")
        return np.ascontiguousarray(codes.reshape(len(codes), inputs))

    def values(self, scores: Any) -> NDArray[np.float64]:
        """Probabilities, or a regressor's values, from (samples, outputs) scores."""
        if self.image.about["kind"] == "gestures" and 0 < none_output(self.image) < scores.shape[1]:
            # "None" is no class.
            return decode({"link": "share"}, scores[:, :-1])
        return decode(self.image.about, scores)
