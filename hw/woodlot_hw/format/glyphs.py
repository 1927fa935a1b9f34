"""Text on a 7-segment display."""

import enum

from .stream import DIGITS

POINT = 0x80
#: Each character's lit segments, clockwise from the top; G is the middle one. Some letters can
#: only be hinted at.
_SEGMENTS = {
    "0": "abcdef",
    "1": "bc",
    "2": "abdeg",
    "3": "abcdg",
    "4": "bcfg",
    "5": "acdfg",
    "6": "acdefg",
    "7": "abc",
    "8": "abcdefg",
    "9": "abcdfg",
    "-": "g",
    "_": "d",
    " ": "",
    "a": "abcefg",
    "b": "cdefg",
    "c": "adef",
    "d": "bcdeg",
    "e": "adefg",
    "f": "aefg",
    "g": "acdef",
    "h": "cefg",
    "i": "ef",
    "j": "bcde",
    "k": "acefg",
    "l": "def",
    "m": "ace",
    "n": "ceg",
    "o": "cdeg",
    "p": "abefg",
    "q": "abcfg",
    "r": "eg",
    "s": "acdfg",
    "t": "defg",
    "u": "bcdef",
    "v": "cde",
    "w": "bdf",
    "x": "bcefg",
    "y": "bcdfg",
    "z": "abdeg",
}


def glyphs(text: str) -> bytes:
    """The display's bytes for the start of ``text``. What it has no shape for becomes a dash."""
    lit = bytearray()
    for character in text.lower():
        if character == "." and lit:
            lit[-1] |= POINT
        else:
            lit.append(sum(1 << ord(name) - ord("a") for name in _SEGMENTS.get(character, "g")))
    return bytes(lit[:DIGITS].ljust(DIGITS, b"\0"))


def _word(text: str) -> int:
    return int.from_bytes(glyphs(text), "little")


class FaultWord(enum.IntEnum):
    """What the display shows for each :class:`~.stream.Fault`, the leftmost glyph lowest."""

    ABSENT = _word("absent")
    STUCK = _word("stuck")
    CLIPPING = _word("clipping")
    OVERRUN = _word("lost")
    MISSHAPEN = _word("shape")
    TOO_LONG = _word("too long")
    MODEL = _word("error")
