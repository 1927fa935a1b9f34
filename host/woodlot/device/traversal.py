"""Set the traversal bench its task: what the golden model does with an image, word by word."""

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.image import Section
from woodlot_hw.sim.traversal import Case, Sample

from ..image import Image
from .interpreter import Interpreter


def expected_traversal(image: Image, codes: NDArray[np.uint16], resident: int) -> Case:
    """Each sample under each schedule, with ``resident`` words of a lane on chip."""
    golden, samples = Interpreter(image, resident), []
    for schedule in Schedule:
        outcome = golden.run(codes, schedule)
        samples += [
            Sample(
                codes=sample.tolist(),
                schedule=schedule,
                words=golden.trace(sample, schedule),
                label=int(outcome.scores[n].argmax()),
                trees=int(outcome.trees[n]),
                visits=int(outcome.visits[n]),
            )
            for n, sample in enumerate(codes)
        ]
    return Case(
        load=list(image.table_words(resident)),
        resident=resident,
        flash=image.section(Section.NODES).hex(),
        samples=samples,
    )
