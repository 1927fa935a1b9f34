"""What a device's status codes mean, in words."""

from woodlot_hw.format.flash import FlashStatus
from woodlot_hw.format.link import Status

from ..errors import DeviceError

_REASONS: dict[int, str] = {
    FlashStatus.ABSENT: "the flash chip does not answer",
    FlashStatus.STUCK: "the flash chip stays busy: switch the board off and on",
    FlashStatus.TOO_SMALL: "the flash chip ends before the model area begins",
    FlashStatus.PROTECTED: "the flash is write-protected",
    FlashStatus.WRITE_FAILED: "a write to the flash failed",
    FlashStatus.OUT_OF_RANGE: "a write would go past the end of the image",
    FlashStatus.BLANK: "the flash is blank: load a model first",
    FlashStatus.DAMAGED: "the image in flash does not match its checksum: load the model again",
    FlashStatus.TOO_LARGE: "the image is larger than the flash's model area",
    FlashStatus.NO_ROOM_BESIDE: (
        "the new model does not fit in flash beside the old one, so losing power while it is"
        " written would leave neither: pass overwrite=True (--overwrite) to go ahead"
    ),
    FlashStatus.OUT_OF_ORDER: "the update was interrupted; the device keeps the model it had",
    Status.UNKNOWN_COMMAND: "the firmware does not know that request: flash a newer bitstream",
    Status.BAD_REQUEST: "the device found the request malformed",
    Status.OTHER_MODEL: "the device now holds another model: connect again, or load this one",
    Status.IMAGE_VERSION: "the firmware cannot read the image's format: flash a newer bitstream",
    Status.IMAGE_MALFORMED: "the image in flash is malformed: load the model again",
    Status.NO_FRONT_END: "the model needs a front end that the device was built without",
    Status.TOO_MANY_INPUTS: "the model has more inputs than the device takes",
    Status.TOO_MANY_OUTPUTS: "the model has more outputs than the device takes",
    Status.TOO_MANY_NODES: "the model has more trees or nodes than the device holds",
    Status.ENGINE_FAULT: "a walk left the image, so the flash is damaged: load the model again",
    Status.ENGINE_SILENT: "the engine gave no answer: the image is malformed or damaged",
    Status.NO_RANKS: "the model takes recordings, or rows that only the host can encode",
    Status.MISSING_VALUE: "a feature is NaN, and the model takes no missing values",
    Status.NO_SENSOR: "the device was built without that sensor",
    Status.NOT_LISTENING: "the model does not listen to that sensor: train it with --sensor",
    Status.CASCADE_TOO_LARGE: "the cascade is larger than the device holds",
    Status.TOO_MANY_HITS: "the search found more hits than the device has room for",
    Status.NO_PIXELS: "no whole frame came from the pixel stream within a second",
}


def explain(status: int) -> str:
    """The meaning of a status that is not zero."""
    return _REASONS.get(status, f"the device reports status {status}: upgrade woodlot")


class Refusal(DeviceError):
    """The device understood a request, and could not carry it out."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return explain(self.status)
