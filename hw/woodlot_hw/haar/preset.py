"""The vision preset: an SoC whose block RAM goes to a frame and a cascade."""

from dataclasses import replace

from ..forest.config import EngineConfig
from ..soc.config import VISION_RAM, SocConfig

DETECTOR = EngineConfig(walkers=2, lane_words=512, columns=16, aligners=0, features=9216)


def with_vision(config: SocConfig) -> SocConfig:
    """The same clock, link and flash around a detector."""
    return replace(
        config,
        engine=DETECTOR,
        ram_bytes=VISION_RAM,
        ultrasound=False,
        accelerometer=False,
        display=False,
    )
