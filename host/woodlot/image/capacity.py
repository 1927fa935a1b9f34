"""Whether an image fits a device, and how much of it stays on chip."""

from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.format.image import Needs

from ..errors import ModelError
from .cascades import detector_needs, is_cascade
from .container import Image


def shortfalls(image: Image, config: EngineConfig, flash_bytes: int) -> list[str]:
    """Why a device with this engine and this much free flash cannot run the image, if it cannot."""
    if is_cascade(image) and not config.features:
        return ["a cascade needs the vision preset: build and flash the bitstream with --vision"]
    if config.features and not is_cascade(image):
        return ["the vision preset runs only cascades: flash the bitstream built without --vision"]
    size, longest = len(bytes(image)), max(map(len, image.lanes))
    needs = [
        ("input columns", image.outline.inputs, config.columns),
        ("outputs", image.outline.outputs, config.outputs),
    ]
    if config.flash:
        needs.append(("bytes of flash", size, flash_bytes))
        if not config.features:
            needs.append(("directory words a lane", image.directory_words, config.lane_words))
    else:
        needs.append(("node words a lane", longest, config.lane_words))
    if config.features:
        needs += detector_needs(image, config)
    reasons = [
        f"the model needs {need:,} {what} and the device has {room:,}"
        for what, need, room in needs
        if need > room
    ]
    if image.header.needs & Needs.ALIGNMENT & ~config.front_ends:
        reasons.append("the model needs alignment and the device was built without it")
    return reasons


def check_engine_suffices(image: Image, command: str) -> None:
    """Raise ``ModelError`` if the image needs firmware, which ``command`` does without."""
    if is_cascade(image):
        raise ModelError(f"a cascade needs the detector, and {command} has only the engine")
    if image.has_method:
        raise ModelError(
            f"a {image.about.get('source')} runs partly in the SoC's firmware, and {command} has"
            " only the engine: run it on the simulated SoC or a board"
        )


def words_on_chip(image: Image, config: EngineConfig) -> int:
    """How many of the image's node words this engine keeps."""
    return sum(min(len(lane), config.lane_words) for lane in image.lanes)
