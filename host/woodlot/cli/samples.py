"""Read DATA the way that a given image needs it."""

import argparse
import sys
from typing import Any

from ..data import Dataset
from ..features.rows import with_names
from ..image import Image
from .reading import read_data


def read_samples(arguments: argparse.Namespace, image: Image) -> tuple[Any, Dataset]:
    """What to hand to a device, and the data set that it came from."""
    is_gestures = image.about["kind"] == "gestures"
    data = read_data(
        arguments, "recordings" if is_gestures else "rows", image.about.get("features")
    )
    for note in data.notes:
        print(note, file=sys.stderr)
    return data.X if is_gestures else with_names(data.X, data.channels), data
