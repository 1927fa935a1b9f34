"""Made-up samples for a testbench, for when the user gives none."""

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.gestures import MIDDLE, Alignment
from woodlot_hw.format.image import Section
from woodlot_hw.format.nodes import MISSING, PlainColumn, Split
from woodlot_hw.format.records import pick, unpack

from ..image import Image
from ..image.words import is_split

_MISSING_SHARE = 0.02
#: Trained channels fill the middle half of the codes; these walks wander over about as much.
_START_SPREAD, _STEP_SPREAD = 4000, 1500


def made_up_codes(image: Image, count: int) -> NDArray[np.uint16]:
    """(count, inputs) codes that send the model's splits both ways. They are always the same."""
    chance = np.random.default_rng(0)
    if image.outline.aligned:
        shape = unpack(Alignment, image.section(Section.ALIGNMENT))
        steps = chance.normal(0, _STEP_SPREAD, (count, shape.frames, shape.channels))
        steps[:, 0] = chance.normal(MIDDLE, _START_SPREAD, (count, shape.channels))
        return steps.cumsum(axis=1).clip(0, MISSING).astype(np.uint16).reshape(count, -1)

    # Each value sits on, or just above, a threshold that some split has for its column.
    splits = image.nodes[is_split(image.nodes)]
    columns = pick(PlainColumn, "index", pick(Split, "column", splits))
    thresholds = pick(Split, "threshold", splits)
    codes = np.zeros((count, image.outline.inputs), np.uint16)
    for column in np.unique(columns):
        chosen = chance.choice(thresholds[columns == column], count)
        codes[:, column] = chosen + chance.integers(2, size=count)
    codes[chance.random(codes.shape) < _MISSING_SHARE] = MISSING
    return codes
