"""Size a core, and gather the files of an export."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.core.axi import MODULE, core_verilog
from woodlot_hw.forest.config import MAX_LANE_WORDS, EngineConfig
from woodlot_hw.forest.ports import Schedule, TableWord
from woodlot_hw.format.nodes import MAX_COLUMNS
from woodlot_hw.format.records import join

from ..device.interpreter import Interpreter
from ..errors import ModelError
from ..image import Image
from ..image.capacity import shortfalls
from .c_sources import c_sources
from .rendering import render


def smallest_core(image: Image) -> EngineConfig:
    """The smallest core that holds the whole model, if any does; otherwise the largest."""

    def room(need: int, least: int) -> int:
        return max(least, 1 << (need - 1).bit_length())

    aligned = bool(image.outline.aligned)
    return EngineConfig(
        walkers=1,
        lane_words=min(room(max(map(len, image.lanes)), 16), MAX_LANE_WORDS),
        columns=MAX_COLUMNS if aligned else room(image.outline.inputs, 16),
        outputs=room(image.outline.outputs, 8),
        aligners=int(aligned),
        flash=False,
    )


def load_words(image: Image) -> NDArray[np.uint64]:
    """The packet that loads a model. It is the same for every core that holds the model."""
    section, index, word = np.array(list(image.table_words(MAX_LANE_WORDS)), np.uint64).T
    return join(TableWord, word=word, index=index, section=section)


def bundle(
    config: EngineConfig, image: Image | None = None, codes: NDArray[np.uint16] | None = None
) -> dict[str, bytes]:
    """The files of an export, by name.

    With ``image`` they include its load and its C; with (samples, inputs) ``codes``, a testbench.
    """
    config = replace(config, flash=False)
    files: dict[str, bytes] = {}
    if image is not None:
        if reasons := shortfalls(image, config, flash_bytes=0):
            raise ModelError(f"the model does not fit this core: {'; '.join(reasons)}")
        words = load_words(image)
        files |= {"model.hex": _hex(words), "model.bin": words.astype("<u8").tobytes()}
        files |= c_sources(image, words)
        if codes is not None:
            files |= _testbench(image, codes, len(words))
    return {f"{MODULE}.v": core_verilog(config).encode(), **files}


def _testbench(image: Image, codes: NDArray[np.uint16], model_words: int) -> dict[str, bytes]:
    scores = Interpreter(image, MAX_LANE_WORDS).run(codes, Schedule.ALL).scores
    (samples, inputs), outputs = codes.shape, scores.shape[1]
    return {
        "testbench.v": render(
            "testbench.v", model_words=model_words, samples=samples, inputs=inputs, outputs=outputs
        ),
        "samples.hex": _hex(codes),
        "answers.hex": _hex(np.column_stack([scores.argmax(axis=1), scores])),
    }


def _hex(numbers: NDArray[np.integer]) -> bytes:
    """One number a line, as ``$readmemh`` reads them."""
    digits = 2 * numbers.itemsize
    return "".join(f"{number:0{digits}x}\n" for number in numbers.ravel().tolist()).encode()
