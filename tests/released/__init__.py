"""Images of format version 1, which every later release must read. Never make them again.

Beside each are its inputs and the answers that the trained model itself gave. ``gestures`` is a
GestureForest that listens to the link. ``imported`` is scikit-learn's histogram booster, with a
category column and missing values. ``cascade`` finds discs, with tilted features and trees of depth
two; its frame's hits and boxes are OpenCV's. All were trained on seeded random data.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

NAMES = ("gestures", "imported")


def path(name):
    return Path(__file__).with_name(f"{name}.wlot")


def answers(name):
    return json.loads(path(name).with_suffix(".json").read_text())


def inputs(name):
    X = answers(name)["inputs"]
    if name == "gestures":
        return [np.array(recording) for recording in X]
    return pd.DataFrame(X).astype({"soil": "category"})
