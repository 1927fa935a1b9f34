"""A small image of every kind, each with input that suits it."""

import functools

import numpy as np
import released
from poses import skeletons
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

import woodlot
from woodlot.compiler.cascades import compile_cascade
from woodlot.features.haar.cascade import Cascade, Node, Stage
from woodlot_hw.format.cascades import Shape
from woodlot_hw.format.records import join


def cascade():
    upright = join(Shape, x=1, y=1, cell_width=2, cell_height=2, across=1, weight=2)
    tilted = join(Shape, x=3, cell_width=1, cell_height=2, across=1, weight=2, tilted=1)
    stump, tree = Node(upright, 0.01, 1.0, -1.0), Node(tilted, 0, Node(upright, 0, 0.5, 1.0), -1.0)
    return compile_cascade(Cascade(8, 8, (Stage(-1.0, (stump, tree)), Stage(0.0, (tree,) * 3))))


@functools.cache
def specimens():
    """By name: the bytes of an image, and input for it."""
    iris, poses = load_iris(return_X_y=True), skeletons(8)
    deep = woodlot.DeepForestClassifier(1, cv=2, windows=[3], scan_estimators=1, random_state=0)
    trained = {
        "forest": (RandomForestClassifier(3, max_depth=3, random_state=0), iris),
        "path nodes": (woodlot.PathNodeForestRegressor(2, k=1, max_depth=2, random_state=0), iris),
        "deep forest": (deep, iris),
        "pose svm": (woodlot.PoseSVM(), poses),
    }
    photo = np.random.default_rng(0).integers(256, size=(10, 11), dtype=np.uint8)
    return {
        **{
            name: (bytes(woodlot.compile(model.fit(X, y))), X[:: len(X) // 3])
            for name, (model, (X, y)) in trained.items()
        },
        **{
            name: (released.path(name).read_bytes(), released.inputs(name)[:3])
            for name in released.NAMES
        },
        "cascade": (bytes(cascade()), photo),
    }
