"""What a device says about itself."""

from dataclasses import dataclass, fields
from typing import Self

from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.format import link, records

from ..errors import DeviceError
from .refusals import explain


@dataclass(frozen=True, kw_only=True)
class Identity:
    """What a device has, and what it holds."""

    engine: EngineConfig
    clock_hz: int
    #: The flash chip's three JEDEC bytes, and the ``FlashSettings`` that it is read with.
    flash_id: int
    flash_settings: int
    #: Bytes of flash for models; zero if the chip could not be started.
    model_room: int
    #: Zero if a model is ready to run.
    model_status: int
    #: Of the image in flash; both zero if there is no whole one.
    model_checksum: int
    model_length: int

    @classmethod
    def from_reply(cls, reply: bytes) -> Self:
        """Read the reply to ``Command.IDENTIFY``."""
        record = records.unpack(link.Identity, reply)
        if record.protocol != link.PROTOCOL:
            raise DeviceError(
                f"the device speaks link protocol {record.protocol} and this woodlot speaks"
                f" {link.PROTOCOL}: flash the bitstream that this woodlot builds"
            )
        engine = {field.name: record[field.name] for field in fields(EngineConfig)}
        rest = {field.name: record[field.name] for field in fields(cls) if field.name != "engine"}
        return cls(engine=EngineConfig(**engine | {"flash": bool(record.flash)}), **rest)

    @property
    def trouble(self) -> str | None:
        """Why no model is ready, if none is."""
        return explain(self.model_status) if self.model_status else None
