"""The size of an engine."""

from dataclasses import dataclass

from ..errors import Error
from ..format.image import Needs
from ..format.nodes import LANES, MAX_COLUMNS, MAX_OUTPUTS

#: The most words of one lane that a load can address.
MAX_LANE_WORDS = 1 << 16


@dataclass(frozen=True, kw_only=True)
class EngineConfig:
    """What an engine is built with. The defaults are the Nexys4's; sizes are powers of two.

    Parameters
    ----------
    walkers
        Trees advanced in the same cycle. Each serves ``LANES // walkers`` lanes.
    lane_words
        Words of each lane that fit on chip.
    columns
        Room for input codes, shared by the samples in flight.
    outputs
        Room for scores, shared by the samples in flight.
    aligners
        Templates aligned in the same cycle; zero leaves alignment out.
    flash
        Whether words that are not on chip can be fetched from flash.
    features
        Room for Haar features, in any number. Unless it is zero the walkers, two of them, serve a
        detector, which runs cascades and nothing else.
    """

    walkers: int = 16
    lane_words: int = 4096
    columns: int = MAX_COLUMNS
    outputs: int = MAX_OUTPUTS
    aligners: int = 4
    flash: bool = True
    features: int = 0

    def __post_init__(self) -> None:
        for name, value, least, most in (
            ("walkers", self.walkers, 1, LANES),
            ("lane_words", self.lane_words, 16, MAX_LANE_WORDS),
            ("columns", self.columns, MAX_COLUMNS if self.aligners else 16, MAX_COLUMNS),
            ("outputs", self.outputs, 8, MAX_OUTPUTS),
            ("aligners", self.aligners or 1, 1, 8),
        ):
            if not least <= value <= most or value & (value - 1):
                raise Error(f"{name} must be a power of two from {least} to {most}, not {value}")
        if self.features and (self.walkers != 2 or self.aligners or self.features < LANES):
            raise Error(f"a detector has 2 walkers, no aligners and at least {LANES} features")

    @property
    def node_words(self) -> int:
        """Node words on chip, over all lanes."""
        return LANES * self.lane_words

    @property
    def front_ends(self) -> Needs:
        """What this engine offers to an image."""
        if self.features:
            return Needs.HAAR
        return Needs.ALIGNMENT if self.aligners else Needs(0)
