"""OpenCV's cascades and detections, and the photographs that scikit-image and scikit-learn ship."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import skimage.data
import sklearn.datasets

import woodlot
from woodlot.data.photos import read_grey
from woodlot.features.haar.cascade import Cascade, Node, Stage
from woodlot_hw.format.cascades import Cut, Shape
from woodlot_hw.format.records import join

OLD_FORMAT = Path(cv2.data.haarcascades, "haarcascade_license_plate_rus_16stages.xml")
CASCADES = {
    path.stem.removeprefix("haarcascade_"): path
    for path in sorted(Path(cv2.data.haarcascades).glob("*.xml"))
    if path != OLD_FORMAT
}
_FOLDERS = Path(skimage.data.__file__).parent, Path(sklearn.datasets.__file__).parent / "images"
#: None of these shows a face from the front.
BACKGROUNDS = (
    *("coffee.png", "rocket.jpg", "china.jpg", "flower.jpg", "motorcycle_left.png", "coins.png"),
    *("chelsea.png", "brick.png", "gravel.png", "page.png", "hubble_deep_field.jpg", "ihc.png"),
    *("grass.png", "text.png", "moon.png", "clock_motion.png", "retina.jpg", "cell.png"),
)


def path_of(name):
    return next(folder / name for folder in _FOLDERS if (folder / name).exists())


def photo(name, size=None):
    """A grey photograph, resampled if a width and a height are given."""
    grey = read_grey(path_of(name))
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA) if size else grey


def portrait():
    """The astronaut's head, in 90 by 75 pixels."""
    return cv2.resize(photo("astronaut.png")[30:230, 110:350], (90, 75))


def near_miss(value, error):
    """A stump, and one window whose feature has this value, a share `error` off the threshold."""
    grey = np.random.default_rng(0).integers(100, 160, (10, 10), np.uint8)
    grey[0, :2] = max(-value, 0), max(value, 0)
    shape = join(Shape, cell_width=1, cell_height=1, across=int(Cut.HALF), weight=2)
    threshold = np.float32(value / (64 * grey[1:-1, 1:-1].std()) * (1 + error))
    return Cascade(10, 10, (Stage(0.0, (Node(shape, float(threshold), 1.0, -1.0),)),)), grey


@cache
def compiled(name):
    return woodlot.compile(CASCADES[name])


def opencv_boxes(path, grey, scale_factor=1.1, min_neighbors=3, min_size=(0, 0), max_size=(0, 0)):
    """What OpenCV finds, sorted."""
    boxes = cv2.CascadeClassifier(str(path)).detectMultiScale(
        grey, scale_factor, min_neighbors, 0, min_size, max_size
    )
    return sorted(np.reshape(boxes, (-1, 4)).tolist())


def golden(image, picture, **options):
    with woodlot.connect("golden") as device:
        device.load(image)
        return device.detect(picture, **options)
