"""The golden model of each method: the firmware's twin, with integers only."""

from woodlot_hw.format.image import Section
from woodlot_hw.format.methods import Method

from ...errors import ImageError
from ...image import Image
from .base import Twin
from .deep_forest import DeepForest
from .path_nodes import PathNodes
from .pose_svm import PoseChain

_TWINS: dict[int, type[Twin]] = {
    Method.PATH_NODES: PathNodes,
    Method.DEEP_FOREST: DeepForest,
    Method.POSE_SVM: PoseChain,
}


def twin_of(image: Image, resident: int) -> Twin:
    """What runs an image that has a method, in place of the ``Interpreter`` alone."""
    method = int.from_bytes(image.section(Section.METHOD)[:4], "little")
    if method not in _TWINS:
        raise ImageError("the image needs a method that this woodlot does not know: upgrade it")
    return _TWINS[method](image, resident)
