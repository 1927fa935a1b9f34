"""OpenCV's cascade files."""

import math
import os
from array import array
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from woodlot_hw.format.cascades import Shape
from woodlot_hw.format.records import pick

from ..errors import ModelError
from ..features.haar.cascade import Cascade, Node, Stage, check_window
from ..features.haar.shapes import Rectangle, from_rectangles, to_rectangles
from ..image.cascades import fit_within

MAX_SPLITS_A_TREE = 255
_OLD_FORMAT = "opencv-haar-classifier"
#: Stands for a threshold just above zero.
_TINY = float(np.finfo(np.float32).tiny)


def read_cascade(path: str | os.PathLike[str]) -> Cascade:
    """Read a Haar cascade in the format that OpenCV has written since version 2.4."""
    try:
        return _cascade(ElementTree.parse(path).getroot())
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from None
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ModelError(f"{path} is not well-formed XML: {error}") from None


def _cascade(storage: Element) -> Cascade:
    if storage.tag != "opencv_storage" or not len(storage):
        raise ModelError("this is not an OpenCV cascade")
    root = storage[0]
    if root.get("type_id") == _OLD_FORMAT:
        raise ModelError(
            f"this cascade is in OpenCV's old format ({_OLD_FORMAT}): convert it with OpenCV 4's"
            " cv2.CascadeClassifier.convert(old, new)"
        )
    for tag, wanted in (("featureType", "HAAR"), ("stageType", "BOOST")):
        if (kind := (_child(root, tag).text or "").strip(' \t\r\n"')) != wanted:
            raise ModelError(f"its {tag} is {kind[:20]}, and only {wanted} cascades are supported")
    width, height = (_whole(_numbers(_child(root, tag), 1)[0]) for tag in ("width", "height"))
    check_window(width, height)

    features = [_feature(number, item) for number, item in enumerate(_items(root, "features"))]
    inside = fit_within(np.array([shape for shape, _ in features]), width, height)
    if not inside.all():
        raise ModelError(f"feature {inside.argmin()} reaches outside the window")
    stages = tuple(
        Stage(
            _numbers(_child(stage, "stageThreshold"), 1)[0],
            tuple(_tree(tree, features) for tree in _items(stage, "weakClassifiers")),
        )
        for stage in _items(root, "stages")
    )
    return Cascade(width, height, stages)


def _child(parent: Element, tag: str) -> Element:
    if (child := parent.find(tag)) is None:
        raise ModelError(f"a <{tag}> is missing")
    return child


def _items(parent: Element, tag: str) -> list[Element]:
    if not (items := list(_child(parent, tag))):
        raise ModelError(f"a <{tag}> is empty")
    return items


def _numbers(element: Element, count: int | None = None) -> list[float]:
    """The float32s in an element."""
    try:
        numbers = array("f", map(float, (element.text or "").split())).tolist()
    except ValueError:
        numbers = [math.nan]
    if count not in (None, len(numbers)) or not math.isfinite(sum(numbers)):
        raise ModelError(f"a <{element.tag}> does not hold the numbers that it should")
    return numbers


def _whole(number: float) -> int:
    if not number.is_integer():
        raise ModelError(f"{number:g} stands where a whole number should")
    return int(number)


def _feature(number: int, item: Element) -> tuple[int, bool]:
    rectangles = []
    for element in _items(item, "rects"):
        *place, weight = _numbers(element, 5)
        x, y, width, height = map(_whole, place)
        rectangles += [Rectangle(x, y, width, height, weight)] * (weight != 0)
    flag = item.find("tilted")
    tilted = flag is not None and _numbers(flag, 1)[0] != 0
    feature = from_rectangles(rectangles, tilted) if len(rectangles) in (2, 3) else None
    if feature is None:
        raise ModelError(f"feature {number} is of none of the kinds that OpenCV trains")
    return feature


def _tree(item: Element, features: list[tuple[int, bool]]) -> Node:
    numbers, leaves = _numbers(_child(item, "internalNodes")), _numbers(_child(item, "leafValues"))
    if len(numbers) != 4 * (len(leaves) - 1) or not 0 < len(leaves) - 1 <= MAX_SPLITS_A_TREE:
        raise ModelError(
            f"a tree must have 1 to {MAX_SPLITS_A_TREE} nodes of four numbers, and one more leaf"
        )
    unvisited = set(range(len(leaves) - 1))

    def follow(link: int) -> Node | float:
        if link > 0:
            return node(link)
        if -link >= len(leaves):
            raise ModelError("a tree names a leaf that is not there")
        return leaves[-link]

    def node(number: int) -> Node:
        if number not in unvisited:
            raise ModelError("a tree names a node twice, or one that is not there")
        unvisited.remove(number)
        left, right, feature = map(_whole, numbers[4 * number : 4 * number + 3])
        if not 0 <= feature < len(features):
            raise ModelError(f"a tree names feature {feature}, which is not there")
        (shape, negated), threshold = features[feature], numbers[4 * number + 3]
        if negated:
            # -value < threshold is false just where value is below the next float32 up.
            above = float(np.nextafter(np.float32(-threshold), np.float32(math.inf)))
            return Node(shape, above if threshold else _TINY, follow(right), follow(left))
        return Node(shape, threshold, follow(left), follow(right))

    return node(0)


def to_xml(cascade: Cascade, comment: str) -> bytes:
    """The file from which OpenCV loads this cascade."""
    storage = Element("opencv_storage")
    storage.append(ElementTree.Comment(f" {comment} "))
    root = SubElement(storage, "cascade", type_id="opencv-cascade-classifier")
    _fill(root, stageType="BOOST", featureType="HAAR", height=cascade.height, width=cascade.width)
    most = max(len(stage.trees) for stage in cascade.stages)
    _fill(SubElement(root, "stageParams"), maxWeakCount=most)
    _fill(SubElement(root, "featureParams"), maxCatCount=0)
    _fill(root, stageNum=len(cascade.stages))

    stages, features = SubElement(root, "stages"), SubElement(root, "features")
    for stage in cascade.stages:
        item = SubElement(stages, "_")
        _fill(item, maxWeakCount=len(stage.trees), stageThreshold=f"{stage.threshold:.9e}")
        trees = SubElement(item, "weakClassifiers")
        for tree in stage.trees:
            _add_tree(SubElement(trees, "_"), tree, features)
    ElementTree.indent(storage)
    return b'<?xml version="1.0"?>\n' + ElementTree.tostring(storage) + b"\n"


def _fill(parent: Element, **children: object) -> None:
    for tag, text in children.items():
        SubElement(parent, tag).text = str(text)


def _add_tree(item: Element, root: Node, features: Element) -> None:
    nodes, leaves = [root], []

    def links(node: Node) -> Iterator[int]:
        for side in (node.left, node.right):
            if isinstance(side, Node):
                nodes.append(side)
                yield len(nodes) - 1
            else:
                leaves.append(f"{side:.9e}")
                yield 1 - len(leaves)

    words = []
    for node in nodes:
        words += [*map(str, links(node)), str(len(features)), f"{node.threshold:.9e}"]
        feature = SubElement(features, "_")
        rectangles = SubElement(feature, "rects")
        for *place, weight in to_rectangles(node.shape):
            _fill(rectangles, _=f"{' '.join(map(str, place))} {weight}.")
        _fill(feature, tilted=pick(Shape, "tilted", node.shape))
    _fill(item, internalNodes=" ".join(words), leafValues=" ".join(leaves))
