"""What a user can say about their files, where reading cannot tell or tells wrongly."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import DataError
from ..names import as_names

_CHOICES = {
    "kind": ("recordings", "rows"),
    "decimal": (".", ","),
    "blank_lines": ("split", "ignore", "keep"),
}
_LEAST = {"header": 0, "window": 2, "step": 1, "gap": 1, "channels": 1}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of :func:`woodlot.read`. Each is worked out from the files if not given.

    A column is given by its name or, in a file with no header, by its number from 1.
    """

    #: "recordings" or "rows".
    kind: str | None = None
    #: Where paths name the gesture and the person, such as "{person}/{gesture}_*".
    layout: str | None = None

    label: str | None = None
    person: str | None = None
    #: The columns that together tell one recording from the next.
    recording: Sequence[str] = ()
    #: The frame number of a log with several points a frame.
    frame: str | None = None
    #: The channels or features, in order.
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    #: A model's channels or features, to select. A flaw in another column then does no harm.
    features: Sequence[str] | None = None
    #: Columns to keep as text, exactly as written: ``NA`` is no gap there, and ``01`` no number.
    categories: Sequence[str] = ()

    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    #: The line that names the columns; 0 if none does.
    header: int | None = None

    #: "split" if every blank line ends a recording, "ignore" if none does. In a plain table,
    #: "keep" takes a row of empty cells for a sample, and "ignore" skips it.
    blank_lines: str | None = None
    #: Keep each burst of movement as a recording.
    cut: bool = False
    #: Cut into recordings of this many frames, one every ``step`` or, with ``cut``, one a burst.
    window: int | None = None
    step: int | None = None
    #: A pause of more than this many frames ends a recording.
    gap: int | None = None
    #: Each row is a whole recording, frame after frame, with this many values a frame.
    channels: int | None = None

    def __post_init__(self) -> None:
        for name in ("layout", "encoding", "separator"):
            if not isinstance(value := getattr(self, name), str | None):
                raise DataError(f"{name} is {value!r}, not text")
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise DataError(f"{name} is {value!r}, not {' or '.join(map(repr, choices))}")
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if value is not None and not (hasattr(value, "__index__") and least <= value < 1 << 31):
                raise DataError(f"{name} is {value!r}, not a whole number from {least} to 2**31")
        if self.step and (self.cut or not self.window):
            raise DataError("step needs window, and does not go with cut")
        for name in ("recording", "columns", "ignore", "features", "categories"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, as_names(value, name))
        spelt = {"tab": "\t", "\\t": "\t", "space": " "}.get(self.separator or "", self.separator)
        if spelt is not None and (len(spelt.encode()) != 1 or spelt in '"\r\n'):
            raise DataError(f"separator is {spelt!r}, not one character, 'tab' or 'space'")
        object.__setattr__(self, "separator", spelt)

    @property
    def implies_recordings(self) -> bool:
        """Whether an option was given that makes sense for recordings alone."""
        cutting = self.cut or self.window or self.gap or self.blank_lines == "split"
        return bool(cutting or self.recording or self.frame or self.channels)
