"""What passes between the blocks of the feature side."""

from amaranth.lib import data
from amaranth.utils import ceil_log2

from ..format.gestures import (
    FEATURE_WORDS,
    GUIDE_BITS,
    GUIDES,
    MAX_CHANNELS,
    MAX_FRAMES,
    MAX_TEMPLATES,
)
from ..format.nodes import CODE_BITS

FRAME_BITS = ceil_log2(MAX_FRAMES)
TEMPLATE_BITS = ceil_log2(MAX_TEMPLATES)
CHANNEL_BITS = ceil_log2(MAX_CHANNELS + MAX_TEMPLATES)
ADDRESS_BITS = ceil_log2(FEATURE_WORDS)
TOTAL_BITS = CODE_BITS + FRAME_BITS

Guides = data.ArrayLayout(GUIDE_BITS, GUIDES)


class Reading(data.Struct):
    """One value of a recording, and its place."""

    valid: 1
    code: CODE_BITS
    channel: CHANNEL_BITS
    frame: FRAME_BITS
    #: ``channel * (frames + SUMMARY_ROWS) + frame``
    address: ADDRESS_BITS
    first_channel: 1
    last_channel: 1
    first_frame: 1
    last_frame: 1


class FrameWord(data.Struct):
    """What is kept of a reading."""

    #: The sum of the channel's codes up to and including this one.
    total: TOTAL_BITS
    #: The code without its lowest bit.
    half: CODE_BITS - 1


class CodePair(data.Struct):
    """Two plain columns, or two summaries, in the place of a :class:`FrameWord`."""

    even: CODE_BITS
    odd: CODE_BITS


class FeatureWord(data.Union):
    """A word of a walker's block RAM.

    A channel takes a word for each frame, then its minimum and maximum, then its deviation and RMS.
    """

    frame: FrameWord
    pair: CodePair


class WordWrite(data.Struct):
    """A word on its way to every walker's block RAM."""

    valid: 1
    address: ADDRESS_BITS
    word: FeatureWord


class MeanWrite(data.Struct):
    """A channel's mean, or a template's cost, on its way to every walker."""

    valid: 1
    channel: CHANNEL_BITS
    mean: CODE_BITS


class Span(data.Struct):
    """The frames of the recording that are matched to one frame of a template."""

    first: FRAME_BITS
    last: FRAME_BITS


def span_writes(aligners: int) -> data.StructLayout:
    """A span from each aligner. Aligner u has template ``batch * aligners + u``."""
    return data.StructLayout(
        {
            "valid": 1,
            "frame": FRAME_BITS,
            "batch": range(MAX_TEMPLATES // aligners),
            "spans": data.ArrayLayout(Span, aligners),
        }
    )
